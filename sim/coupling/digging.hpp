#pragma once

#include <vector>

#include "sim/organisms/ecosystem.hpp"

namespace loam {

struct Dig {
  std::size_t lane;
  CellCoord cell;
};

// Serial. Of several that dig one cell, the lowest id pays. It leaves the list empty.
void settle_digs(Ecosystem& world, OrganismBlock& block, std::vector<Dig>& digs);

}  // namespace loam
