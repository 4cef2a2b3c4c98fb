#pragma once

// Each registers its benchmarks.
namespace loam::bench {

void add_tick_benchmarks();
void add_species_benchmarks();
void add_state_benchmarks();
void add_comparison_benchmarks();

}  // namespace loam::bench
