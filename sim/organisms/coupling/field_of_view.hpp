// What one organism can see from where it stands. Every search among walls goes through it.
//
// A search tries its candidates one by one, and among rocks nearly all are hidden. So once one has been, this
// finds by shadow casting how far the view reaches in each direction, and the search need go no further. It
// spends little more on that than the hidden candidates have cost.

#pragma once

#include <cstddef>

#include "sim/organisms/coupling/habitat.hpp"
#include "sim/organisms/stores/space.hpp"

namespace loam {

class FieldOfView {
 public:
  // The habitat is null in the open.
  FieldOfView(const Habitat* habitat, Point from, double radius)
      : habitat_(habitat), from_(from), radius_(radius) {}

  // Otherwise shadows are not worth their cost. The reference kernels, which have no map, cast none.
  bool casts_shadows() const { return radius_ >= 24 && habitat_ != nullptr && habitat_->map() != nullptr; }
  // Nothing outside it is in view within the radius. It shrinks while the search goes on.
  const Box& bounds() const { return bounds_; }

  bool sees(Point place) {
    return habitat_ == nullptr || (bounds_.contains(place) && note(habitat_->is_clear(from_, place)));
  }
  bool sees(CellCoord cell) {
    return bounds_.contains(Habitat::center_of(cell)) && note(habitat_->is_in_view(from_, cell));
  }
  // For a search that would not end at its first find, and has so many candidates.
  void cast_shadows_for(std::size_t candidates) {
    next_cast_ = candidates;
    cast_shadows();
  }

 private:
  bool note(bool is_in_view) {
    if (!is_in_view && ++hidden_ == next_cast_ && casts_shadows()) cast_shadows();
    return is_in_view;
  }
  void cast_shadows();

  const Habitat* habitat_;
  Point from_;
  double radius_;
  Box bounds_ = Box::everywhere();
  std::size_t hidden_ = 0;
  std::size_t next_cast_ = 1;
};

}  // namespace loam
