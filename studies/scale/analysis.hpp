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

// The most that a tick, or one phase, can have fetched from memory in the times that were measured.
double fetchable_bytes(const ScaleResult& result, std::string_view phase = {});

// The speed-ups of one kind of row, with their intervals.
Series measured_series(const ScaleResult& result, bool weak, bool as_efficiency);

}  // namespace loam::studies
