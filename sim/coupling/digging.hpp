#pragma once

#include <vector>

#include "sim/organisms/ecosystem.hpp"

namespace loam {

struct Dig {
  std::size_t lane;
  CellCoord cell;
  double cost = 0;  // Once it has happened.
};

// Serial. Of several that dig one cell, the lowest id does.
void settle_digs(Ecosystem& world, const OrganismBlock& block, std::span<Dig> digs);

// Returns the grains of energy that they paid, and leaves the list empty.
std::uint64_t pay_for_digs(const Rules& rules, std::vector<Dig>& digs, Writes energy);

}  // namespace loam
