#include <benchmark/benchmark.h>

#include "bench/suites.hpp"
#include "core/isa.hpp"
#include "loam/version.hpp"

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  benchmark::AddCustomContext("loam", std::string(loam::version) + ", " + loam::Isa::named("").name());
  loam::bench::add_tick_benchmarks();
  loam::bench::add_species_benchmarks();
  loam::bench::add_state_benchmarks();
  loam::bench::add_comparison_benchmarks();
  benchmark::RunSpecifiedBenchmarks();
}
