#include "sim/checkpoint/checkpoint.hpp"

#include "core/dice.hpp"
#include "sim/io/built_ins.hpp"
#include "tests/support/scratch_folder.hpp"
#include "tests/support/worlds.hpp"

namespace loam::test {
namespace {

constexpr const char* version_1 = LOAM_SOURCE_DIR "/tests/data/version-1.loam";

TEST(Checkpoint, EveryBuiltInGoesOnAsIfUnbroken) {
  const ScratchFolder folder;
  for (const BuiltInScenario& scenario : built_in_scenarios()) {
    const Settings settings = load_scenario(std::string(scenario.name));
    const bool is_large = settings.width * settings.height > 1e6;
    World unbroken(settings, {.threads = 1});
    for (const std::uint64_t tick :
         is_large ? std::vector<std::uint64_t>{2} : std::vector<std::uint64_t>{0, 37, 230}) {
      unbroken.run(tick - unbroken.tick());
      unbroken.save(folder / "a.loam");
      World resumed = World::load(folder / "a.loam", {.threads = 3});
      for (int ticks = is_large ? 3 : 30; ticks > 0; --ticks, unbroken.step(), resumed.step()) {
        ASSERT_EQ(resumed.state_hash(), unbroken.state_hash())
            << scenario.name << " at tick " << unbroken.tick();
      }
      EXPECT_EQ(resumed.settings(), unbroken.settings());
      EXPECT_TRUE(Simulation::of(resumed).saved().state == Simulation::of(unbroken).saved().state)
          << scenario.name;
    }
  }
}

TEST(Checkpoint, AFileOfVersion1StillOpensWhole) {
  World world = World::load(version_1);
  EXPECT_EQ(world.tick(), 150U);
  EXPECT_EQ(world.life()->population, 59U);
  EXPECT_EQ(world.events()[0].size(), 8U);
  EXPECT_EQ(world.state_hash(), "1552a03bc9b9214c73b4b94022b8bf3e");
  world.run(100);
  EXPECT_EQ(world.state_hash(), "cc59f9d8b0904805af28defd3c352600");
}

TEST(Checkpoint, AStateThatBreaksAnInvariantNeverRuns) {
  Origin origin = checkpoint::read(version_1);
  origin.state->life->organisms[0].x = 1e9;
  EXPECT_THAT([&] { Simulation::start(checkpoint::from_bytes(checkpoint::to_bytes(origin))); },
              throws_with("positions lie in the world"));
  origin.state->terrain->cells[7] = 200;
  EXPECT_THAT([&] { checkpoint::from_bytes(checkpoint::to_bytes(origin)); },
              throws_with<FieldError>("terrain does not fit"));
}

TEST(Checkpoint, DamageBehindTheChecksumIsRefusedOrHarmless) {
  const std::vector<std::uint8_t> whole = checkpoint::to_bytes(checkpoint::read(version_1));
  const auto first_field = static_cast<int>(4 + scenario_text(checkpoint::read(version_1).settings).size());
  int refused = 0;
  for (int i = 0; i < 200; ++i) {
    std::vector<std::uint8_t> bytes = whole;
    bytes[Dice(i).between(first_field, static_cast<int>(bytes.size()) - 1)] ^=
        static_cast<std::uint8_t>(1 << i % 8);
    try {
      World world = Simulation::start(checkpoint::from_bytes(bytes));
      world.run(3);
      EXPECT_EQ(describe(world.validate()), "");
    } catch (const InputError&) {
      ++refused;
    } catch (const FieldError&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 100);
}

}  // namespace
}  // namespace loam::test
