#pragma once

#include <optional>

#include "sim/coupling/habitat.hpp"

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

// The rule for one stride through terrain. Stopped by a solid or powder, an organism digs if it can afford
// to, and otherwise bounces.
Arrival stride(const Habitat& habitat, const Walker& walker, Point offset);

}  // namespace loam
