#pragma once

#include <optional>

#include "sim/organisms/coupling/habitat.hpp"

namespace loam {

struct Walker {
  Point position;
  double heading;
  double energy;
  double reserve;  // It digs into this only to escape burial.
};

struct Arrival {
  Point position;
  double heading;
  std::optional<CellCoord> digs;
};

// An organism's wish to dig, and its outcome.
struct Dig {
  std::size_t lane;
  CellCoord cell;
  // Once it has happened:
  double cost = 0;
  Cell material = 0;
};

// The rule for one stride through terrain. Stopped by a solid or powder, an organism digs if it can afford
// to, and otherwise bounces.
Arrival stride(const Habitat& habitat, const Walker& walker, Point offset);

}  // namespace loam
