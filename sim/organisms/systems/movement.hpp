#pragma once

#include <vector>

#include "core/list.hpp"
#include "sim/organisms/coupling/stride.hpp"
#include "sim/organisms/stores/population.hpp"
#include "sim/settings/kernel_choice.hpp"

// Organisms turn and move.
namespace loam::movement {

// What a block met on its way in this tick.
struct Outcome {
  List<Waypoint> bent;         // The paths that are not straight.
  List<Dig> digs;              // In terrain, the cells that they want to dig,
  List<std::size_t> enclosed;  // the lanes that are buried unless their cell is cleared,
  std::vector<double> harm;    // and the mean harm along each path.
};

// The habitat is null in the open.
using Move = void(const SpeciesBlock& block, const Habitat* habitat, Reads turn, Reads thrust,
                  Outcome& outcome);
Move* move(KernelChoice choice);

}  // namespace loam::movement
