#include "studies/verify.hpp"

#include <bit>

#include "sim/organisms/life.hpp"
#include "sim/particles/terrain.hpp"
#include "sim/settings/check.hpp"
#include "tests/support/worlds.hpp"

namespace loam::studies {
namespace {

// Plants a fault in the fourth way at tick 17.
Verification verify_with_fault(const std::string& name, FunctionRef<void(Simulation&)> plant) {
  const Origin origin{checked(load_scenario(name, {"ticks=30"}))};
  return verify(origin, ways_to_run(origin.settings, std::array{2U, 3U, 8U}), [&](std::span<World> worlds) {
    if (worlds[3].tick() == 17) plant(Simulation::of(worlds[3]));
    return true;
  });
}

const Difference& only_difference(const Verification& result) {
  EXPECT_EQ(result.tick, 17U);
  EXPECT_EQ(result.divergences.size(), 1U);
  EXPECT_EQ(result.divergences.at(0).way, "8 threads");
  EXPECT_EQ(result.divergences.at(0).differences.size(), 1U);
  return result.divergences.at(0).differences.at(0);
}

TEST(Verify, NamesTheTickOrganismAndFieldOfOneWrongBit) {
  const Verification result = verify_with_fault("default", [](Simulation& it) {
    double& heading = it.life->populations[0].organisms.blocks()[0].heading[7];
    heading = std::bit_cast<double>(std::bit_cast<std::uint64_t>(heading) ^ 1);
  });
  EXPECT_THAT(only_difference(result).text(), testing::StartsWith("organism 107, heading: "));
  EXPECT_NE(only_difference(result).one, only_difference(result).other);
}

TEST(Verify, NamesACell) {
  const Verification result =
      verify_with_fault("dam-break", [](Simulation& it) { it.terrain->grid.cells[{200, 130}] ^= 1; });
  EXPECT_EQ(only_difference(result).text(), "cell (200, 130), material: air against oil");
}

TEST(Verify, NamesAStreamAndALedger) {
  EXPECT_EQ(
      only_difference(
          verify_with_fault("default", [](Simulation& it) { it.life->totals.world_stream.words[2] ^= 1; }))
          .field,
      "world_stream");
  EXPECT_EQ(only_difference(
                verify_with_fault("dam-break", [](Simulation& it) { it.terrain->grid.ledger[0].dug ^= 1; }))
                .text(),
            "the ledger of air, dug: none against 1");
}

TEST(Verify, ReportsHowManyThreadsTookPart) {
  const Verification result = verify_with_fault("default", [](Simulation& /*untouched*/) {});
  EXPECT_EQ(result.tick, 30U);
  EXPECT_THAT(result.divergences, testing::IsEmpty());
  EXPECT_EQ(result.threads_used[0], 1U);
  EXPECT_EQ(result.threads_used[4], 1U) << "shuffled jobs run on the calling thread";
  EXPECT_GT(result.threads_used[5], 2U) << "the blocks are small and the jobs delayed";
}

}  // namespace
}  // namespace loam::studies
