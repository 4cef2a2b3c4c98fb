// What one organism can see from where it stands.
//
// A search tries its candidates one by one, and among rocks nearly all are hidden. So once a few have been,
// this works out how far the view reaches in each direction, and the search need go no further. It spends no
// more on that than the hidden candidates have cost.

#pragma once

#include <cstddef>

#include "sim/organisms/coupling/habitat.hpp"
#include "sim/organisms/stores/space.hpp"

namespace loam {

class Lookout {
 public:
  // The habitat is null in the open.
  Lookout(const Habitat* habitat, Point from, double radius)
      : habitat_(habitat), from_(from), radius_(radius) {}

  // Nothing outside it is in view within the radius. It shrinks while the search goes on.
  const Box& view() const { return view_; }

  bool sees(Point place) {
    return habitat_ == nullptr || (view_.contains(place) && note(habitat_->is_clear(from_, place)));
  }
  bool sees(CellCoord cell) {
    return view_.contains(Habitat::center_of(cell)) && note(habitat_->is_in_view(from_, cell));
  }
  // For a search that would not end at its first find.
  void survey_at_once() {
    if (habitat_ != nullptr && radius_ >= shortest_radius_to_survey) survey();
  }

 private:
  static constexpr double shortest_radius_to_survey = 24;

  bool note(bool is_in_view) {
    if (!is_in_view && ++hidden_ == next_survey_ && radius_ >= shortest_radius_to_survey) survey();
    return is_in_view;
  }
  void survey();

  const Habitat* habitat_;
  Point from_;
  double radius_;
  Box view_ = Box::everywhere();
  std::size_t hidden_ = 0;
  std::size_t next_survey_ = 3;
};

}  // namespace loam
