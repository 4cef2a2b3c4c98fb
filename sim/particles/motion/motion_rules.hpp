// How one particle moves. Both kernels use these rules.
//
// A draw only ever chooses between moves, or adds one to a particle that is about to rise. So a row where
// nothing moved would stay still under any draw, and may sleep.

#pragma once

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <optional>

#include "sim/particles/grid/step.hpp"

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
        self_(context.self()),
        motion_(context.materials.motion(self_)),
        left_(exit_toward(-1)),
        right_(exit_toward(1)) {}

  // Whether the answer depends on cells that do not touch this one.
  bool looks_far() const { return motion_.reach > 0 && (left_ != 0 || right_ != 0); }

  StepAction decide() const {
    if ((left_ == 0 && right_ == 0) || falls(0, 0)) return Stay{};
    const bool rightward = left_ == 0 || (right_ != 0 && context_.dice(side_roll).coin());
    const int exit = rightward ? right_ : left_;
    const int other_exit = rightward ? left_ : right_;
    if (motion_.rises()) return drift(exit, other_exit);

    if (gives_way(exit, -1)) return MoveTo{{exit, -1}, pressed_tail(exit, tail_roll).value_or(0)};
    if (other_exit != 0 && gives_way(other_exit, -1)) return MoveTo{{other_exit, -1}};
    if (const auto tail = pressed_tail(exit, tail_roll)) return MoveTo{{exit, 0}, *tail};
    return run_to_drop(exit, other_exit);
  }

  // A liquid that moves along its row sends a second cell too, or gentle slopes would take twice as long.
  StepAction follow(const MoveTo& leader) const {
    const auto [dx, dy] = leader.target;
    if (dy != 0 || motion_.rises()) return Stay{};
    const int side = side_of(dx);
    if (const auto tail = pressed_tail(dx + side, second_tail_roll)) {
      if (is_open(dx + side) && !gives_way(dx + side, -1)) return MoveTo{{dx + side, 0}, *tail};
    } else if (is_self(-side, 0) && is_open(dx - side)) {
      return MoveTo{{dx - side, 0}, -side};
    }
    return Stay{};
  }

 private:
  enum Roll : std::uint8_t { side_roll, tail_roll, second_tail_roll, waver_roll };

  static constexpr int no_way = std::numeric_limits<int>::max();
  static constexpr int out_of_sight = no_way - 2;

  struct Way {
    int distance = no_way;
    int dx = 0;  // How far this tick's run goes.
  };

  static int side_of(int dx) { return dx > 0 ? 1 : -1; }
  bool is_self(int dx, int dy) const { return context_.at(dx, dy) == self_; }
  bool gives_way(int dx, int dy) const { return motion_.displaces.contains(context_.at(dx, dy)); }
  bool falls(int dx, int dy) const {
    return context_.materials.falls_through(context_.at(dx, dy), context_.at(dx, dy - 1));
  }
  // A hole is filled from above if it can be.
  bool is_open(int dx) const { return gives_way(dx, 0) && !falls(dx, 1); }
  // The gap in a column of this material that is on its way down. The row is whole across it.
  bool is_sinking(int dx) const { return gives_way(dx, 0) && is_self(dx, 1); }

  // The open cell at this end of the particle's row, or 0. Every move goes through it, so not even a
  // diagonal one slips between two corners.
  int exit_toward(int side) const {
    int dx = side;
    while (side * dx < motion_.spill && is_sinking(dx)) dx += side;
    return is_open(dx) ? dx : 0;
  }

  // A light gas wavers as it rises, and under a ceiling runs as an upturned liquid would.
  StepAction drift(int exit, int other_exit) const {
    if (!falls(0, 1)) return run_to_drop(exit, other_exit);
    if (motion_.reach > 0 && context_.dice(waver_roll).coin()) return MoveTo{{exit, 0}};
    return Stay{};
  }

  // Weight squeezes a liquid out at the end of its row. The place left has more liquid on top, so that
  // column sinks. As every exposed row does this, flow grows with slope: a wall slumps and a pool calms.
  //
  //   ~~~~~~....      ~.~~~~....
  //   ~~~~~~~~..  ->  ~~~~~~~~~.
  //
  // The depth is drawn evenly. Favoring deep places is quicker, but raises terraces a reach apart.
  std::optional<int> pressed_tail(int exit, Roll roll) const {
    const int deepest = motion_.reach - std::abs(exit);
    if (deepest < 0) return std::nullopt;
    const int wanted = context_.dice(roll).between(0, deepest);
    std::optional<int> tail;
    for (int depth = 0, dx = 0; depth <= (tail ? wanted : deepest); ++depth, dx -= side_of(exit)) {
      if (is_self(dx, 0)) {
        if (is_self(dx, 1)) tail = dx;
      } else if (!is_sinking(dx)) {
        break;
      }
    }
    return tail;
  }

  // With no weight on it, a liquid moves only toward the nearest drop. That is why pools level and sleep.
  StepAction run_to_drop(int exit, int other_exit) const {
    if (motion_.reach == 0) return Stay{};
    Way way = way_to_drop(side_of(exit));
    if (way.distance == no_way && other_exit == 0) return Stay{};
    if (const Way other = way_to_drop(-side_of(exit)); other.distance < way.distance) {
      // The far end of its own puddle goes that way. If both ends pulled, the puddle would get nowhere.
      if (other_exit == 0) return Stay{};
      way = other;
    }
    if (way.distance == no_way) return Stay{};
    return MoveTo{{way.dx, 0}};
  }

  Way way_to_drop(int side) const {
    const int sight = context_.sight(side);
    int run = 0;
    for (int distance = 1, dx = side; distance <= sight; ++distance, dx += side) {
      if (is_self(dx, 0)) continue;
      if (!gives_way(dx, 0)) return {};
      if (distance <= motion_.reach) run = dx;
      if (gives_way(dx, motion_.down)) return {distance, run};
    }
    if (motion_.rises() || !motion_.displaces.contains(context_.beyond[side_index(side)])) return {};
    return {side == context_.favored_side ? out_of_sight : out_of_sight + 1, run};
  }

  const StepContext& context_;
  Cell self_;
  Motion motion_;
  int left_;
  int right_;
};

}  // namespace loam
