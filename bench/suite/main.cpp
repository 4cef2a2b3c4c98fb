#include <benchmark/benchmark.h>

#include <vector>

#include "jobs/cores.hpp"
#include "loam/version.hpp"

int main(int argc, char** argv) {
  const loam::jobs::ThreadAllowance allowance(loam::jobs::usable_cores());
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  benchmark::AddCustomContext("loam", std::string(loam::version));
  benchmark::RunSpecifiedBenchmarks();
}
