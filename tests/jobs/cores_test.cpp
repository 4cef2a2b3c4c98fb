#include "jobs/cores.hpp"

#include <gtest/gtest.h>

#include <thread>

#include "tests/support/scratch_folder.hpp"

namespace loam::jobs {
namespace {

TEST(CpuQuota, IsTheTightestOfAGroupAndItsAncestors) {
  const test::ScratchFolder root;
  root.write("proc/self/cgroup", "0::/batch/job\n");
  root.write("sys/fs/cgroup/cpu.max", "800000 100000\n");
  root.write("sys/fs/cgroup/batch/cpu.max", "150000 100000\n");
  root.write("sys/fs/cgroup/batch/job/cpu.max", "max 100000\n");
  EXPECT_EQ(cpu_quota(root.path()), 1.5);
}

TEST(CpuQuota, IsReadFromVersionOneToo) {
  const test::ScratchFolder root;
  root.write("proc/self/cgroup", "5:memory:/\n4:cpu,cpuacct:/\n");
  root.write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
  root.write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
  EXPECT_EQ(cpu_quota(root.path()), std::nullopt);
  root.write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "300000\n");
  EXPECT_EQ(cpu_quota(root.path()), 3);
}

TEST(UsableCores, AreAtLeastOneAndNoMoreThanTheMachineHas) {
  EXPECT_GE(usable_cores(), 1U);
  EXPECT_LE(usable_cores(), std::thread::hardware_concurrency());
}

}  // namespace
}  // namespace loam::jobs
