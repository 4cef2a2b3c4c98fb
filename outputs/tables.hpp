#pragma once

#include <string>
#include <string_view>

#include "core/function_ref.hpp"
#include "loam/world.hpp"

namespace loam {

// Takes one line, without its end.
using AddRow = FunctionRef<void(std::string_view)>;

// A CSV table that samples a world. Each row opens with the tick, and depends on the state alone.
struct SampledTable {
  std::string_view name;
  std::string (*header)(const World&);
  void (*rows)(const World&, AddRow);
  bool has_one_row = true;  // For a tick.
};

extern const SampledTable metrics_table;    // That of all_figures().
extern const SampledTable hashes_table;     // The hash of the world and of each of its layers.
extern const SampledTable organisms_table;  // A row for each of the living.

// Tick 0, every so many ticks, and the first of a fork. The last of a run is up to the caller.
bool is_sampled(const World& world, std::uint64_t every);

}  // namespace loam
