#pragma once

#include <string>

#include "sim/state/capture.hpp"

// docs/determinism.md lays out the streams that these hash. Each throws SimulationError for a number that is
// not finite.
namespace loam {

struct StateHashes {
  std::string whole;
  std::string life;  // Empty without that layer, as are the next.
  std::string terrain;
  std::string fields;
};

StateHashes hashes_of(const Layers& layers);
// Of the part of the organism layer that CodeByBryant/Evo also has.
std::string kernel_hash(const Layers& layers);

}  // namespace loam
