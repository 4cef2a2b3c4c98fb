#pragma once

#include <deque>
#include <optional>

#include "loam/world.hpp"
#include "viewer/edits/json_fields.hpp"

namespace loam::viewer {

// The organisms of one world that pages follow, and how they died.
class OrganismTracker {
 public:
  OrganismTracker() = default;
  OrganismTracker(const OrganismTracker&) = delete;
  OrganismTracker& operator=(const OrganismTracker&) = delete;

  // The nearest within the radius. That may hold millions, which World::organisms_near would copy and sort.
  static std::optional<EntityId> nearest(const World& world, Point place, double radius);

  // Its traits and senses, or its death. From the first report on, that cannot be missed.
  Json report(EntityId id, World& world);
  // Also for a world that takes the place of the last. A listener slows the tick, so it has one only while
  // somebody who is followed lives.
  void listen_to(World& world);

 private:
  struct Followed {
    EntityId id;
    std::optional<Event> death;
  };

  std::deque<Followed> followed_;  // The most recent last.
};

}  // namespace loam::viewer
