#include "studies/machine.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "bench/caches.hpp"
#include "jobs/cores.hpp"
#include "tests/support/scratch_folder.hpp"

namespace loam::studies {
namespace {

TEST(CpuName, IsFoundOnX86AndArm) {
  const test::ScratchFolder root;
  const auto name_in = [&](std::string_view text) { return cpu_name(root.write("cpuinfo", text)); };
  EXPECT_EQ(name_in("model\t\t: 1\nmodel name\t: AMD EPYC 7R13\n\nmodel name\t: another\n"), "AMD EPYC 7R13");
  EXPECT_EQ(name_in("processor\t: 0\nCPU implementer\t: 0x41\nCPU architecture: 8\nCPU part\t: 0xd40\n"),
            "Arm Neoverse-V1");
  EXPECT_EQ(name_in("CPU implementer\t: 0x46\nCPU part\t: 0x001\n"), "Fujitsu, part 0x001");
  EXPECT_EQ(name_in("CPU implementer\t: 0x99\nCPU part\t: 0xd40\n"), "Arm implementer 0x99, part 0xd40");
  EXPECT_EQ(name_in(""), "unknown");
}

class MachineFacts : public testing::Test {
 protected:
  void add_cache(int cpu, int index, int level, const char* type, const char* size,
                 const std::string& sharers) const {
    const std::string folder = fmt::format("sys/devices/system/cpu/cpu{}/cache/index{}/", cpu, index);
    root.write(folder + "level", std::to_string(level));
    root.write(folder + "type", type);
    root.write(folder + "size", size);
    root.write(folder + "shared_cpu_list", sharers);
  }

  nlohmann::json facts() const {
    return nlohmann::json::parse(to_json({.blocks = {machine_facts(root.path())}}))["machine"];
  }

  test::ScratchFolder root;
};

TEST_F(MachineFacts, AreWhatTheSystemTells) {
  const int cpu = jobs::cpus_in_mask().front();
  root.write("proc/cpuinfo", "cpu family\t: 25\nmodel\t\t: 17\nmodel name\t: AMD EPYC\n");
  add_cache(cpu, 0, 1, "Data", "48K", "0");
  add_cache(cpu, 1, 1, "Instruction", "32K", "0");
  add_cache(cpu, 2, 2, "Unified", "2048K", "0");
  root.write(fmt::format("sys/devices/system/cpu/cpu{}/cpufreq/scaling_governor", cpu), "powersave\n");
  for (const std::string file : {"node0/cpulist", "node2/cpulist", "online"})
    root.write("sys/devices/system/node/" + file, "");
  auto machine = facts();
  EXPECT_EQ(machine["cpu"], "AMD EPYC");
  EXPECT_EQ(machine["cpu_family"], 25);
  EXPECT_EQ(machine["cpu_model"], 17);
  EXPECT_EQ(machine["caches"], "48 KiB L1d, 2 MiB L2");
  EXPECT_EQ(machine["last_level_cache_bytes"], 2 << 20);
  EXPECT_EQ(machine["numa_nodes"], 2);
  EXPECT_EQ(machine["governor"], "powersave");
  EXPECT_GT(machine["memory_gb"], 0.1);
  EXPECT_TRUE(machine["load"].is_number());
  EXPECT_THAT(machine["kernel"].get<std::string>(), testing::StartsWith("Linux "));
  EXPECT_THAT(machine["date"].get<std::string>(), testing::MatchesRegex("20..-..-..T..:..:..Z"));
}

TEST_F(MachineFacts, AreBlankWhereItTellsNothing) {
  const auto machine = facts();
  for (const char* key :
       {"cpu_family", "cpu_model", "caches", "last_level_cache_bytes", "numa_nodes", "governor"})
    EXPECT_EQ(machine.at(key), nullptr) << key;
}

TEST_F(MachineFacts, CountASharedCacheOnce) {
  for (const int cpu : {0, 1, 2}) {
    add_cache(cpu, 0, 2, "Unified", "512K", std::to_string(cpu));
    add_cache(cpu, 1, 3, "Unified", "32768K", cpu < 2 ? "0-1" : "2-3");
  }
  EXPECT_EQ(bench::last_level_bytes(std::vector{0, 1}, root.path()), 32U << 20);
  EXPECT_EQ(bench::last_level_bytes(std::vector{0, 1, 2}, root.path()), 64U << 20);
}

}  // namespace
}  // namespace loam::studies
