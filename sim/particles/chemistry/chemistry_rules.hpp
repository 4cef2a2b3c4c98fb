#pragma once

#include <array>

#include "sim/particles/grid/step.hpp"

namespace loam {

// A cell answers for the edges to its right and above it, so each touching pair rolls once. Last, for itself.
inline constexpr std::array<Offset, 3> contacts = {{{1, 0}, {0, 1}, {0, 0}}};

// What could happen at one of a cell's contacts.
inline const Transformation& prospect(const StepContext& context, int contact) {
  const auto [dx, dy] = contacts[contact];
  if (dx == 0 && dy == 0) return context.materials.decay(context.self());
  return context.materials.reaction(context.self(), context.at(dx, dy));
}

inline StepAction chemistry_rule(const StepContext& context, int contact) {
  const Transformation& change = prospect(context, contact);
  const Dice dice = context.dice(contact);
  if (!dice.chance(change.chance)) return Stay{};
  const Offset target = contacts[contact];
  if (target.dx == 0 && target.dy == 0) return ConvertTarget{target, change.self};

  // Two cells of one material have equal claims to each product.
  const bool swapped = context.self() == context.at(target.dx, target.dy) && dice.with(0).coin();
  const Cell self = swapped ? change.other : change.self;
  const Cell other = swapped ? change.self : change.other;
  if (self == context.self()) return ConvertTarget{target, other};
  return ReplaceTarget{target, self, other};
}

}  // namespace loam
