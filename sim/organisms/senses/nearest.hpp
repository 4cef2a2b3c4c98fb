#pragma once

#include <limits>

#include "core/dice.hpp"
#include "loam/world.hpp"
#include "sim/organisms/coupling/field_of_view.hpp"
#include "sim/organisms/senses/place_index.hpp"

namespace loam {

// Finds the nearest other organism in view, among one or more species. Of several as near, it takes the one
// with the lowest priority.
class NearestOrganism {
 public:
  struct Observer {
    Point at;
    const Population* population;
    RowRef ref;
  };

  // The reference kernel looks at all within the radius. The tuned one closes in with each find.
  NearestOrganism(const Observer& observer, const Habitat* habitat, Dice priorities, Kernel kernel)
      : observer_(observer),
        habitat_(habitat),
        priorities_(priorities),
        closes_in_(kernel == Kernel::tuned) {}

  void look_among(const PlaceIndex& index, double radius);

  // Null if there is none.
  const IndexEntry* found() const { return found_; }
  const Population& population() const { return found_in_->population(); }
  Point offset() const { return found_in_->space().offset(observer_.at, found_->at); }

 private:
  void look_from(Point from);
  void look_along(int number, double x);
  void consider(const IndexEntry& other);
  void take_if_better(const IndexEntry& other, double distance);

  Observer observer_;
  const Habitat* habitat_;
  Dice priorities_;
  bool closes_in_;

  const PlaceIndex* index_ = nullptr;
  FieldOfView view_{nullptr, {}, 0};
  double window_ = 0;
  double farthest_ = 0;  // The greatest squared distance that may still win.

  const PlaceIndex* found_in_ = nullptr;
  const IndexEntry* found_ = nullptr;
  double distance_ = std::numeric_limits<double>::infinity();  // Squared.
};

}  // namespace loam
