#include <gtest/gtest.h>

#include <cstdlib>

#include "jobs/cores.hpp"

int main(int argc, char** argv) {
  // Property tests are seeded. Set RC_PARAMS to explore further.
  // NOLINTNEXTLINE(concurrency-mt-unsafe): there are no threads yet.
  setenv("RC_PARAMS", "seed=1 max_success=100", /*replace=*/0);
  const loam::jobs::ThreadAllowance allowance(16);
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}
