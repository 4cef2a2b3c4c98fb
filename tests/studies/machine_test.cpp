#include "studies/machine.hpp"

#include <gtest/gtest.h>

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

}  // namespace
}  // namespace loam::studies
