#pragma once

#include <optional>
#include <string_view>

#include "studies/scale/scale.hpp"
#include "studies/statistics.hpp"

namespace loam::studies {

// A row beside the one-thread row of its kind.
struct Gain {
  Estimate seconds;
  Estimate speedup;  // For weak scaling, of the whole larger problem.
  double efficiency = 0;
  std::optional<double> serial_fraction;  // Karp and Flatt's.
};

// Of the whole tick, or of one phase. That goes by its name, since a larger world has more phases.
Gain gain_of(const ScaleRow& row, const ScaleResult& result, std::string_view phase = {});

// Reasons to distrust the row, with commas between them.
std::string warnings_for(const ScaleRow& row, const ScaleResult& result, std::uint64_t ticks);

}  // namespace loam::studies
