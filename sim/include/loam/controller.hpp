#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>

#include "loam/events.hpp"

namespace loam {

/// A view of some organisms, by ascending id. Every column has size() entries.
struct OrganismColumns {
  std::span<const EntityId> id;
  std::span<const double> x, y, vx, vy, heading, age, energy;
  std::span<const double> speed, sight, turn_rate, wander;  ///< The traits.
  std::span<const std::uint64_t> generation;

  std::size_t size() const { return id.size(); }
};

/// What a block of organisms knows at the start of a tick. The traits are those in effect, which under
/// `reproduction.neutral` are the founders'.
struct Perception : OrganismColumns {
  std::uint64_t tick = 0;
  double timestep = 0;
  std::span<const double> food_distance;  ///< To the nearest food in sight. Infinite if there is none.
  std::span<const double> food_bearing;   ///< The turn that would face it, in [-pi, pi]. Otherwise 0.
};

/// What each organism of the block does. Both start at 0.
struct Steering {
  std::span<double> turn;    ///< Radians, counterclockwise. Held to pi and to the organism's turn rate.
  std::span<double> thrust;  ///< The share of its top speed. Held to [0, 1].
};

/// Random numbers that depend on the seed, the tick and the arguments alone.
class Random {
 public:
  Random(std::uint32_t seed, std::uint64_t tick);
  /// In [0, 1). Count `draw` up to give one organism several in a tick.
  double unit(EntityId organism, std::uint64_t draw = 0) const;

 private:
  std::uint64_t key_;
};

/// Replaces the Decision system.
///
/// `decide` is called for several blocks at once, on different threads. A run is repeatable if each
/// organism's steering depends only on its own row, the tick and `random`: blocks may be cut anywhere.
/// If it throws or writes a number that is not finite, step() throws SimulationError.
struct Controller {
  std::string name;  ///< A checkpoint records it, and opens only with a controller of this name.
  std::function<void(const Perception& seen, const Random& random, const Steering& steering)> decide;
};

}  // namespace loam
