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
  std::string (*header)(const World&);
  void (*rows)(const World&, AddRow);
  bool has_one_row = true;  // For a tick.
};

extern const SampledTable metrics_table;    // That of all_figures().
extern const SampledTable hashes_table;     // The hash of the world and of each of its layers.
extern const SampledTable organisms_table;  // A row for each of the living.

// Tick 0, every so many ticks, and the first of a fork. The last of a run is up to the caller.
bool is_sampled(const World& world, std::uint64_t every);

// Whether a file's row is the one that was made again. What came through a checkpoint of 0.1.0 has lost its
// ancestry.
bool is_same_row(std::string_view header, const std::string& found, const std::string& made);

// As a field. It is empty for nobody.
std::string id_field(EntityId id);
// For each species by its index. A world without any has one that is empty.
std::vector<std::string> species_fields(const Settings& settings);

}  // namespace loam
