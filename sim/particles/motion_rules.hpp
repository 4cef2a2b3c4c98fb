// How one particle moves. Both kernels use these rules.
//
// A draw only ever chooses between moves, or adds one to a particle that is about to rise. So a row where
// nothing moved would stay still under any draw, and may sleep.

#pragma once

#include <algorithm>
#include <limits>
#include <optional>

#include "sim/particles/step.hpp"

namespace loam {

// Air falls too, through lighter gases, which is how they rise.
inline StepAction fall_rule(const StepContext& context) {
  if (context.materials.falls_through(context.self(), context.at(0, -1))) return MoveTo{{0, -1}};
  return Stay{};
}

// The sideways moves of a particle that has not fallen.
class FlowRule {
 public:
  explicit FlowRule(const StepContext& context)
      : context_(context),
        motion_(context.materials.motion(context.self())),
        open_{is_open(-1), is_open(1)} {}

  // Whether the answer depends on cells that do not touch this one.
  bool looks_far() const { return motion_.reach > 0 && (open_[0] || open_[1]); }

  StepAction decide() const {
    if ((!open_[0] && !open_[1]) || falls(0, 0)) return Stay{};
    const Dice dice = context_.dice();
    // With one open side there is nothing to draw.
    const bool both = open_[0] && open_[1];
    const int side = (both ? dice.coin() : open_[1]) ? 1 : -1;
    if (motion_.rises()) return drift(side, both, dice);

    if (gives_way(side, -1)) return MoveTo{{side, -1}, pressed_tail(side).value_or(0)};
    if (both && gives_way(-side, -1)) return MoveTo{{-side, -1}};
    if (const auto tail = pressed_tail(side)) return MoveTo{{side, 0}, *tail};
    return run_to_drop(side, both);
  }

 private:
  static constexpr int no_way = std::numeric_limits<int>::max();
  static constexpr int out_of_sight = no_way - 2;

  struct Way {
    int distance = no_way;
    int steps = 0;
  };

  bool gives_way(int dx, int dy) const { return motion_.displaces.contains(context_.at(dx, dy)); }
  bool falls(int dx, int dy) const {
    return context_.materials.falls_through(context_.at(dx, dy), context_.at(dx, dy - 1));
  }
  // A hole is filled from above if it can be. Needing the side cell keeps a diagonal from slipping between
  // two corners.
  bool is_open(int side) const { return gives_way(side, 0) && !falls(side, 1); }

  // A light gas wavers as it rises, and under a ceiling runs as an upturned liquid would.
  StepAction drift(int side, bool both, Dice dice) const {
    if (!falls(0, 1)) return run_to_drop(side, both);
    if (motion_.reach > 0 && (dice.bits() & 1) != 0) return MoveTo{{side, 0}};
    return Stay{};
  }

  // Weight squeezes a liquid out at the end of its row. The place left is the furthest one in reach with
  // more liquid on top, so that column sinks. Every exposed row passes on one cell a tick, which makes the
  // flow grow with the slope: a wall of water slumps, and a pool calms.
  //
  //   ~~~~~~....      ~.~~~~....
  //   ~~~~~~~~..  ->  ~~~~~~~~~.
  std::optional<int> pressed_tail(int side) const {
    const Cell self = context_.self();
    std::optional<int> tail;
    for (int depth = 0, dx = 0; depth < motion_.reach; ++depth, dx -= side) {
      const bool pressed = context_.at(dx, 1) == self;
      if (context_.at(dx, 0) == self) {
        if (pressed) tail = dx;
      } else if (!pressed || !gives_way(dx, 0)) {
        break;
      }
    }
    return tail;
  }

  // With no weight on it, a liquid moves only toward the nearest drop. That is why pools level and sleep.
  StepAction run_to_drop(int side, bool both) const {
    if (motion_.reach == 0) return Stay{};
    const Way ahead = way_to_drop(side);
    const Way behind = both ? way_to_drop(-side) : Way{};
    if (behind.distance < ahead.distance) return MoveTo{{-side * behind.steps, 0}};
    if (ahead.distance != no_way) return MoveTo{{side * ahead.steps, 0}};
    return Stay{};
  }

  Way way_to_drop(int side) const {
    const int sight = context_.sight(side);
    for (int distance = 1; distance <= sight; ++distance) {
      if (!gives_way(side * distance, 0)) return {};
      if (gives_way(side * distance, motion_.down)) return {distance, std::min<int>(distance, motion_.reach)};
    }
    if (motion_.rises() || !motion_.displaces.contains(context_.beyond[side_index(side)])) return {};
    return {side == context_.favored_side ? out_of_sight : out_of_sight + 1, motion_.reach};
  }

  const StepContext& context_;
  Motion motion_;
  std::array<bool, 2> open_;
};

}  // namespace loam
