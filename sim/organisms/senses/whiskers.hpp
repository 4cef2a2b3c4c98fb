#pragma once

#include "sim/organisms/coupling/habitat.hpp"
#include "sim/organisms/senses/percepts.hpp"

namespace loam::whiskers {

// How far off the first wall is along each whisker, and the first harm before it. In the open, the only wall
// is the edge of a world that does not wrap.
void feel(const Space& space, const Habitat* habitat, const Positions& positions, const Vectors& ahead,
          Reads sight, WhiskerColumns& wall, WhiskerColumns& harm);

}  // namespace loam::whiskers
