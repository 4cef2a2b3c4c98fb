// Whom a hunter catches. Both have moved, so it is judged by their paths.
//
// While any victim is within reach, strikes land at a steady rate: a Poisson process. So a hunter draws how
// long it must wait for one, and catches if its contacts in this tick last so long. That does not depend on
// the timestep.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "sim/organisms/senses/nearest.hpp"
#include "sim/organisms/stores/paths.hpp"

namespace loam {

// A species that is hunted.
struct Prey {
  const PlaceIndex& index;                          // Of where they now stand.
  std::span<const std::span<const Waypoint>> bent;  // For each of its blocks.
  double longest_stride;
};

// When each begins and ends, in shares of the tick.
using Contacts = std::vector<std::pair<double, double>>;

struct Catch {
  const Population* population;
  RowRef victim;
  Point offset;
};

// For the hunters of one block.
class Catching {
 public:
  Catching(const SpeciesBlock& hunters, std::span<const Waypoint> bent, const Habitat* habitat,
           std::uint64_t tick, Kernel kernel);

  // Of the victims that it met, the one who now is nearest. Of several as near, the lowest priority.
  std::optional<Catch> catch_by(std::size_t lane, std::span<const Prey> prey, Contacts& contacts) const;

 private:
  double reach_to(const Prey& prey) const;
  bool add_contacts(const Path& path, const Prey& prey, const IndexEntry& victim, Point shift,
                    Contacts& contacts) const;
  std::optional<Catch> sweep(std::size_t lane, const Path& path, std::span<const Prey> prey,
                             Contacts& contacts) const;

  const SpeciesBlock& hunters_;
  Paths paths_;
  const Habitat* habitat_;
  Dice waits_;
  Dice priorities_;
  Kernel kernel_;
  const double* own_chances_;  // Null unless rules assign them.
  double strikes_per_tick_;
};

}  // namespace loam
