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
  std::span<const std::uint8_t> species;  ///< Indices into the settings' species. 0 if there are none.

  std::size_t size() const { return id.size(); }
};

/// A vector for each organism, from its own point of view.
struct Polar {
  std::span<const double> length;
  std::span<const double> bearing;  ///< The turn that would face along it, in [-pi, pi]. 0 if there is none.
};

/// The others of its own species that an organism sees. Each vector is a mean over all of them, or else 0.
struct Kin {
  std::span<const double> count;
  Polar center;    ///< Of the offsets to them.
  Polar crowding;  ///< The same, but those that are `flock.separation` or more away count as 0.
  Polar heading;   ///< Of their unit headings.
};

/// How far off something is along three lines: ahead, and 45 degrees to the left and to the right. Infinite
/// if it is out of sight.
struct Whiskers {
  std::span<const double> ahead, left, right;
};

/// The `genes` of a block's organisms.
class Genes {
 public:
  Genes() = default;
  Genes(const std::int16_t* first, std::size_t stride, std::size_t count)
      : first_(first), stride_(stride), count_(count) {}

  /// How many each has.
  std::size_t size() const { return count_; }
  /// In (-1, 1), in steps of 2^-15.
  double operator()(std::size_t row, std::size_t gene) const {
    return first_[gene * stride_ + row] * 0x1p-15;
  }

 private:
  const std::int16_t* first_ = nullptr;
  std::size_t stride_ = 0;
  std::size_t count_ = 0;
};

/// What a controller or an observer asks to be told. Under Model::evo, a controller has only `meal`.
struct Senses {
  bool meal = true;
  bool threat = false;
  bool kin = false;
  bool whiskers = false;

  friend bool operator==(const Senses&, const Senses&) = default;
};

/// What a block of organisms, all of one species, knows at the start of a tick. The traits are those in
/// effect, which under `reproduction.neutral` are the founders'. The columns of a sense that was not asked
/// for are empty.
struct Perception : OrganismColumns {
  std::uint64_t tick = 0;
  double timestep = 0;
  std::span<const double> food_distance;  ///< To the nearest meal in sight. Infinite if there is none.
  std::span<const double> food_bearing;   ///< The turn that would face it, in [-pi, pi]. Otherwise 0.
  Polar threat;                           ///< To the nearest in sight. Infinitely long if there is none.
  Kin kin;
  Whiskers wall;  ///< To a solid, a powder or the world's edge.
  Whiskers harm;  ///< To a harmful cell before any wall.
  Genes genes;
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

/// Steers organisms in place of their behavior.
///
/// `decide` is called for several blocks at once, on different threads. A run is repeatable if each
/// organism's steering depends only on its own row, the tick and `random`: blocks may be cut anywhere.
/// If it throws or writes a number that is not finite, step() throws SimulationError.
struct Controller {
  std::string name;  ///< A checkpoint records it, and opens only with a controller of this name.
  std::function<void(const Perception& seen, const Random& random, const Steering& steering)> decide;
  // NOLINTBEGIN(readability-redundant-member-init): so that leaving them out draws no warning.
  std::string species{};  ///< The one that it steers, while the others keep their behavior. If empty, all.
  Senses senses{};
  // NOLINTEND(readability-redundant-member-init)
};

}  // namespace loam
