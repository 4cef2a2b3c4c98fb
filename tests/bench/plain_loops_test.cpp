// A baseline is only fair while it does the same work as Loam.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <numbers>
#include <sstream>

#include "tests/support/shell.hpp"

namespace loam::bench {
namespace {

class PlainLoops : public test::Shell {
 protected:
  nlohmann::json small_flock_at(int tick) const {
    output(
        fmt::format("loam run flock --set world.width=50 --set world.height=50 "
                    "--set species.bird.initial_count=1250 --ticks {} --snapshot birds.json",
                    tick));
    return nlohmann::json::parse(folder.read("birds.json"))["organisms"];
  }
};

TEST_F(PlainLoops, TheOrganismsEndInLoamsKernelHash) {
  for (const char* setting :
       {"seed=7", "organisms.max_age=20", "resources.spawn_rate=0", "events.detail=verbose"}) {
    const std::string hash =
        json(fmt::format("loam run evo --ticks 2000 --json --set {}", setting))["kernel_hash"];
    EXPECT_THAT(output(fmt::format("plain_organisms 2000 {}", setting)), testing::StartsWith(hash))
        << setting;
  }
}

// Hundreds reach the same food, which runs out, or is left over in the corners, or never runs short.
TEST_F(PlainLoops, ACrowdEatsAsIfTheLowestIdChoseFirst) {
  for (const char* food :
       {"resources.spawn_rate=2500", "resources.spawn_rate=5900", "resources.spawn_rate=7000"}) {
    const std::array settings{"organisms.initial_count=600", "organisms.radius=200",
                              "resources.max_count=700", food};
    const std::string hash = json(fmt::format("loam run evo --ticks 12 --json --set {}",
                                              fmt::join(settings, " --set ")))["kernel_hash"];
    EXPECT_THAT(output(fmt::format("plain_organisms 12 {}", fmt::join(settings, " "))),
                testing::StartsWith(hash))
        << food;
  }
}

TEST_F(PlainLoops, GrayScottHasLoamsMean) {
  const double mean =
      json("loam run gray-scott --ticks 200 --set params.noise=0 --json")["measures"]["mean_v"];
  EXPECT_NEAR(std::stod(output("plain_fields react 64 200")) / mean, 1, 1e-5);
}

TEST_F(PlainLoops, TheBirdsTurnAsLoamsDo) {
  std::string birds;
  for (const nlohmann::json& it : small_flock_at(0))
    birds += fmt::format("{} {} {}\n", it["x"].dump(), it["y"].dump(), it["heading"].dump());
  folder.write("birds", birds);
  std::istringstream plain(output("plain_flock 50 5 1 <birds"));
  int agree = 0;
  for (const nlohmann::json& it : small_flock_at(1)) {
    double place = 0;
    double heading = 0;
    ASSERT_TRUE(plain >> place >> place >> heading);
    if (std::abs(std::remainder(heading - it["heading"].get<double>(), 2 * std::numbers::pi)) < 1e-4) ++agree;
  }
  EXPECT_GE(agree, 0.98 * 1250);
}

}  // namespace
}  // namespace loam::bench
