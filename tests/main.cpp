#include <gtest/gtest.h>
#include <oneapi/tbb/global_control.h>

#include <cstdlib>
#include <new>

#include "jobs/cores.hpp"

int main(int argc, char** argv) {
  // Property tests are seeded. Set RC_PARAMS to explore further.
  // NOLINTNEXTLINE(concurrency-mt-unsafe): there are no threads yet.
  setenv("RC_PARAMS", "seed=1 max_success=100", /*replace=*/0);
  const loam::jobs::ThreadAllowance allowance(16);
  testing::InitGoogleTest(&argc, argv);
  tbb::task_scheduler_handle scheduler{tbb::attach()};
  const int status = RUN_ALL_TESTS();
  // The last worker to leave an arena frees it. One that is late at exit looks like a leak to a sanitizer.
  tbb::finalize(scheduler, std::nothrow);
  return status;
}
