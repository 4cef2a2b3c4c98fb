#include "jobs/cores.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sched.h>

#include <algorithm>
#include <thread>

#include "jobs/executor.hpp"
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

TEST(Pinning, TakesPhysicalCoresBeforeTheirSiblings) {
  // Two packages of two cores, whose siblings are numbered next to them.
  const test::ScratchFolder root;
  for (int cpu = 0; cpu < 8; ++cpu) {
    const std::string topology = "sys/devices/system/cpu/cpu" + std::to_string(cpu) + "/topology/";
    root.write(topology + "physical_package_id", std::to_string(cpu / 4));
    root.write(topology + "core_id", std::to_string(cpu / 2 % 2));
  }
  const auto order = [&](const std::vector<int>& mask, Pinning pinning) {
    return pinning_order(topology_of(mask, root.path()), pinning);
  };
  EXPECT_THAT(order({0, 1, 2, 3, 4, 5, 6, 7}, Pinning::compact),
              testing::ElementsAre(0, 2, 4, 6, 1, 3, 5, 7));
  EXPECT_THAT(order({0, 1, 2, 3, 4, 5, 6, 7}, Pinning::spread), testing::ElementsAre(0, 4, 2, 6, 1, 5, 3, 7));
  EXPECT_THAT(order({2, 3, 5}, Pinning::compact), testing::ElementsAre(2, 5, 3));
  EXPECT_THAT(order({2, 3, 5}, Pinning::none), testing::IsEmpty());
}

TEST(Pinning, HoldsEachWorkerToItsCpu) {
  const int cpu = cpus_in_mask().back();
  Executor executor({.threads = 3, .schedule = Schedule::delayed, .cpus = {cpu}});
  std::vector<std::vector<int>> masks(2000);
  executor.for_each(masks.size(), [&](std::size_t job) {
    if (Executor::this_thread() > 0) masks[job] = cpus_in_mask();
  });
  std::erase(masks, std::vector<int>());
  ASSERT_THAT(masks, testing::Not(testing::IsEmpty()));
  EXPECT_THAT(masks, testing::Each(testing::ElementsAre(cpu)));
}

TEST(FairShare, FollowsTheMaskAndWhoElseIsInIt) {
  const std::vector<int> users{3, 3, 3, 3, 3, 3, 1, 1, 1, 1, 0, 0};
  EXPECT_EQ(fair_share(std::vector{0, 1, 2, 3, 4, 5}, users), 2U)
      << "three ranks share six of the host's CPUs";
  EXPECT_EQ(fair_share(std::vector{6, 7, 8, 9}, users), 4U) << "a rank has its own";
  EXPECT_EQ(fair_share(std::vector{0}, users), 1U);
}

}  // namespace

}  // namespace loam::jobs
