#pragma once

#include <cstdint>
#include <string>

#include "loam/world.hpp"

namespace loam {

/// The stretch of a world's life that one World object has run.
struct Stretch {
  std::uint64_t start_tick = 0;
  double seconds = 0;  ///< Spent stepping, without set-up and output.
};

/// What `loam run --json` prints, without a line end. docs/outputs.md describes it.
std::string run_json(const World& world, const Stretch& stretch);

}  // namespace loam
