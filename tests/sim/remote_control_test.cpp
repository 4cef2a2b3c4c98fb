#include <sys/wait.h>
#include <unistd.h>

#include <cmath>

#include "tests/support/worlds.hpp"

namespace loam::test {
namespace {

constexpr Senses every_sense{true, true, true, true};

double turn_for(const Perception& seen, std::size_t i) {
  double turn = seen.food_bearing[i] + 0.01 * seen.energy[i];
  if (!seen.kin.count.empty())
    turn += seen.kin.center.bearing[i] / (1 + seen.kin.count[i]) - seen.threat.bearing[i] +
            1 / (1 + seen.wall.left[i]);
  return turn;
}

double thrust_for(const Perception& seen, std::size_t i) { return 0.2 + 3 / (1 + seen.food_distance[i]); }

void steer_by_orders(World& world, const std::string& species, const Senses& senses) {
  const std::size_t count =
      species.empty() ? world.life()->population : world.species()[world.index_of(species)].population;
  std::vector<double> turn(count, NAN);
  std::vector<double> thrust(count, NAN);
  world.observe(species, senses, [&](const Perception& seen, std::size_t first_row) {
    for (std::size_t i = 0; i < seen.size(); ++i) {
      turn[first_row + i] = turn_for(seen, i);
      thrust[first_row + i] = thrust_for(seen, i);
    }
  });
  world.step_with(std::array{Orders{species, turn, thrust}});
}

// Where no food appears, nothing comes between the end of a tick and the senses of the next.
TEST(Orders, GiveTheBitsOfAControllerWithTheSamePolicy) {
  const auto decide = [](const Perception& seen, const Random& /*random*/, const Steering& steering) {
    for (std::size_t i = 0; i < seen.size(); ++i) {
      steering.turn[i] = turn_for(seen, i);
      steering.thrust[i] = thrust_for(seen, i);
    }
  };
  for (const auto& [name, species, senses] :
       {std::tuple("default", "", Senses{}), {"wolf-sheep", "sheep", every_sense}}) {
    const Settings settings = load_scenario(name, {"resources.spawn_rate=0", "reproduction.enabled=true"});
    World controlled(settings, {}, Controller{"policy", decide, species, senses});
    World ordered = Simulation::start(
        {settings}, {.options = {.threads = 3}, .schedule = jobs::Schedule::eager, .block_size = 7});
    for (int tick = 0; tick < 60; ++tick) {
      controlled.step();
      steer_by_orders(ordered, species, senses);
      ASSERT_EQ(ordered.state_hash(), controlled.state_hash()) << name << tick;
    }
  }
}

TEST(Orders, AgreeAcrossKernelsAndCheckpointsWhenTheyComeAndGo) {
  for (const auto& [name, species] : {std::pair("wildlife.toml", "mole"), {"pond.toml", ""}}) {
    const Settings settings = load_scenario(std::string(LOAM_SOURCE_DIR "/tests/data/") + name);
    World tuned(settings);
    World plain(settings, {.kernel = Kernel::reference});
    for (int tick = 0; tick < 120; ++tick) {
      for (World* it : {&tuned, &plain}) {
        if (tick % 5 < 3) {
          steer_by_orders(*it, species, every_sense);
        } else {
          it->step();
        }
      }
      if (tick % 17 == 0) plain = World::from_bytes(plain.to_bytes(), {.kernel = Kernel::reference});
      ASSERT_EQ(tuned.state_hash(), plain.state_hash()) << name << tick;
    }
    EXPECT_THAT(tuned.validate(), testing::IsEmpty());
  }
}

TEST(Observing, ChangesNoBit) {
  for (const char* name : {"default", "wolf-sheep", "biosphere", "brains"}) {
    World watched(load_scenario(name));
    World alone(load_scenario(name));
    const std::string species = has_species(alone.settings()) ? alone.settings().life->species[0].name : "";
    for (int tick = 0; tick < 40; ++tick) {
      watched.observe(species, tick % 3 == 0 ? Senses{.meal = false} : every_sense, [](auto&&...) {});
      watched.step();
    }
    alone.run(40);
    EXPECT_EQ(watched.state_hash(), alone.state_hash()) << name;
  }
}

TEST(Orders, ThatAreWrongChangeNothing) {
  World world(load_scenario("wolf-sheep"));
  const std::vector<double> zeros(100);
  std::vector<double> spoiled(100);
  spoiled[98] = INFINITY;
  const auto with = [&](std::vector<Orders> orders) {
    return [&world, orders = std::move(orders)] { world.step_with(orders); };
  };
  EXPECT_THAT(with({{"wolf", zeros, zeros}, {"sheep", zeros, zeros}}),
              throws_with("turn has 100 numbers, and there are 1000 organisms of the species sheep"));
  EXPECT_THAT(with({{"wolf", zeros, spoiled}}), throws_with("thrust[98] is inf"));
  EXPECT_THAT(with({{"wolf", zeros, zeros}, {"Wolf", zeros, zeros}}), throws_with("twice"));
  EXPECT_THAT(with({{"", zeros, zeros}}), throws_with("name one: sheep or wolf"));
  World twin(world.settings());
  world.step();
  twin.step();
  EXPECT_EQ(world.state_hash(), twin.state_hash());
}

TEST(AForkedProcess, GoesOnAloneWithAWorldThatWasShared) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "AddressSanitizer's allocator stays locked in a child if a worker was in it at the fork";
#endif
  const auto make = [] {
    return Simulation::start({load_scenario("cascade")},
                             {.options = {.threads = 2}, .schedule = jobs::Schedule::eager});
  };
  World expected = make();
  expected.run(6);
  const std::string hash = expected.state_hash();
  for (int attempt = 0; attempt < 10; ++attempt) {
    std::optional<World> world = make();
    world->run(3);
    const pid_t child = fork();
    if (child == 0) {
      alarm(60);
      world->run(3);
      const bool agrees = world->state_hash() == hash;
      world = make();
      world->run(6);
      _exit(agrees && world->state_hash() == hash ? 0 : 1);
    }
    int status = 0;
    waitpid(child, &status, 0);
    ASSERT_EQ(status, 0);
  }
}

}  // namespace
}  // namespace loam::test
