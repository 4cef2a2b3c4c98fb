#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <cfenv>
#include <limits>

#include "core/dice.hpp"
#include "tests/support/allocations.hpp"
#include "tests/support/scratch_folder.hpp"
#include "tests/support/worlds.hpp"

namespace loam::test {
namespace {

std::string hash_after(const std::string& name, std::uint64_t ticks, const Options& options = {}) {
  World world(load_scenario(name), options);
  world.run(ticks);
  return world.state_hash();
}

TEST(World, SplittingARunAndWatchingItChangeNothing) {
  for (const char* name : {"default", "terrarium"}) {
    World world(load_scenario(name));
    world.run(137);
    world.state_hash();
    world.validate();
    world.organisms_near({100, 100}, 50);
    world.run(163);
    EXPECT_EQ(world.time(), 300 * 0.1);
    EXPECT_EQ(world.state_hash(), hash_after(name, 300));
  }
}

TEST(World, SeveralRunAtOnceInsideAHostsArena) {
  std::vector<std::string> hashes(4);
  tbb::task_arena(3).execute([&] {
    EXPECT_LE(Simulation::of(World(load_scenario("default"))).executor.threads(), 3U);
    tbb::parallel_for(0U, 4U, [&](unsigned threads) {
      hashes[threads] = hash_after("terrarium", 100, {.threads = threads});
    });
  });
  EXPECT_THAT(hashes, testing::Each(hash_after("terrarium", 100)));
}

struct SteadyWorld {
  std::string name;
  std::uint64_t warm_up;
  std::vector<std::string> changes;
};

class ASteadyTick : public testing::TestWithParam<SteadyWorld> {};

TEST_P(ASteadyTick, AllocatesNothing) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "AddressSanitizer has its own operator new";
#endif
  const auto& [name, warm_up, changes] = GetParam();
  // Whether ticks are shared would otherwise depend on how busy the machine is.
  World world = Simulation::start({load_scenario(name, changes)},
                                  {.options = {.threads = 2}, .schedule = jobs::Schedule::eager});
  const std::uint64_t at_start = allocation_count();
  world.run(warm_up);
  const std::uint64_t warm = allocation_count();
  world.run(300);
  EXPECT_GT(warm, at_start);
  EXPECT_EQ(allocation_count(), warm);
  EXPECT_FALSE(world.life() && world.is_extinct());
}

INSTANTIATE_TEST_SUITE_P(Of, ASteadyTick,
                         testing::ValuesIn(std::vector<SteadyWorld>{
                             {"pasture",
                              2000,
                              {"world.width=8000", "world.height=8000", "organisms.initial_count=5000",
                               "resources.initial_count=25000", "resources.max_count=25000"}},
                             {"downpour", 2000},
                             {"foraging", 50'000, {"organisms.max_age=1e9"}},
                             {"default", 20'000, {"reproduction.enabled=true"}},
                             {"wolf-sheep", 2000},
                             {"waterworks", 2000},
                             {"terrarium", 2500}}),
                         [](const auto& world) {
                           return world.param.name == "wolf-sheep" ? "wolf_sheep" : world.param.name;
                         });

TEST(World, ColumnsAreViewsOfTheOrganisms) {
  World world(load_scenario("default", {"organisms.initial_count=700"}));
  world.run(30);
  std::vector<std::pair<EntityId, double>> viewed;
  for (const OrganismColumns& block : world.organisms()) {
    for (std::size_t i = 0; i < block.size(); ++i) viewed.emplace_back(block.id[i], block.energy[i]);
  }
  std::vector<std::pair<EntityId, double>> copied;
  for (const Organism& organism : world.snapshot().organisms)
    copied.emplace_back(organism.id, organism.energy);
  EXPECT_EQ(viewed, copied);
  std::vector<Resource> visited;
  world.for_each_resource([&](const Resource& resource) { visited.push_back(resource); });
  EXPECT_EQ(visited, world.snapshot().resources);
}

template <class Entity>
std::vector<Entity> brute_force(std::vector<Entity> all, Point center, double radius) {
  const auto distance = [&](const Entity& it) {
    return (it.x - center.x) * (it.x - center.x) + (it.y - center.y) * (it.y - center.y);
  };
  std::erase_if(all, [&](const Entity& it) { return distance(it) > radius * radius; });
  std::ranges::stable_sort(all, {}, distance);
  return all;
}

TEST(World, NeighborsAreThoseThatBruteForceFinds) {
  World world(load_scenario("default", {"world.width=2000", "organisms.initial_count=200",
                                        "resources.initial_count=900", "resources.max_count=900"}));
  for (int i = 0; i < 100; ++i) {
    const Dice dice = Dice(4).with(i);
    const Point center{dice.with(0).unit() * 2400 - 200, dice.with(1).unit() * 700 - 100};
    const double radius = i == 0 ? std::numeric_limits<double>::infinity() : 300 * dice.with(2).unit();
    if (i % 2 == 0) world.step();
    if (i % 7 == 0) world.add_organism({100, 100});
    ASSERT_EQ(world.organisms_near(center, radius), brute_force(world.snapshot().organisms, center, radius));
    ASSERT_EQ(world.resources_near(center, radius), brute_force(world.snapshot().resources, center, radius));
  }
}

TEST(World, ABadEditIsRefusedAndChangesNothing) {
  World world(load_scenario("default", {"resources.max_count=100"}));
  const std::string before = world.state_hash();
  EXPECT_THAT([&] { world.add_organism({-1, 5}); }, throws_with("outside the world"));
  EXPECT_THAT([&] { world.add_organism({5, 5}, std::nan("")); }, throws_with("no heading"));
  EXPECT_THAT([&] { world.add_resource({5, 5}); }, throws_with("resources.max_count"));
  EXPECT_THAT([&] { world.paint({.material = "sand"}); }, throws_with("no terrain"));
  EXPECT_THAT([&] { world.material_at(0, 0); }, throws_with("no cell"));
  EXPECT_EQ(world.state_hash(), before);
  EXPECT_THAT([] { World(box(10, 10)).add_resource({1, 1}); }, throws_with("no organism layer"));
}

TEST(World, WithNoLayerItIsRefused) {
  EXPECT_THAT([] { World{Settings{}}; }, throws_with("the world is empty"));
}

TEST(World, AListenerThatThrowsDuringAnEditEndsIt) {
  World world(barren({"resources.max_count=5"}),
              {.on_event = [](const Event& /*event*/) { throw std::runtime_error("deaf"); }});
  EXPECT_THROW(world.add_resource({1, 1}), std::runtime_error);
  EXPECT_THAT([&] { world.step(); }, throws_with<SimulationError>("stopped halfway"));
  EXPECT_THROW(world.state_hash(), SimulationError);
}

TEST(World, AListenerThatThrowsInATickLeavesTheEventsBeforeIt) {
  for (const char* name : {"default", "wolf-sheep"}) {
    const auto fail_in_tick_5 = [](const Event& event) {
      if (event.tick == 5) throw std::runtime_error("deaf");
    };
    World world(load_scenario(name, {"events.detail=verbose", "events.capacity=30"}),
                {.on_event = fail_in_tick_5});
    const auto kept = [&] {
      std::vector<Event> events;
      for (const auto part : world.events()) events.insert(events.end(), part.begin(), part.end());
      return events;
    };
    world.run(4);
    const std::vector<Event> before = kept();
    EXPECT_THROW(world.step(), std::runtime_error);
    EXPECT_EQ(before.size(), 30U);
    EXPECT_EQ(kept(), before) << name;
  }
}

TEST(World, ChunksSeenInAnotherWorldAreAllNew) {
  SeenChunks seen;
  World world(box(128, 64));
  EXPECT_EQ(world.changed_chunks(seen).size(), 2U);
  EXPECT_EQ(world.changed_chunks(seen).size(), 0U);
  world = World(box(128, 64));
  EXPECT_EQ(world.changed_chunks(seen).size(), 2U);
}

TEST(World, AHugeRingOfEventsTakesItsMemoryAsItFills) {
  EXPECT_EQ(World(load_scenario("default", {"events.capacity=1e9"})).events()[0].size(), 120U);
}

TEST(Controller, IsToldTheFoundersTraitsInANeutralRun) {
  const auto probe = [](const Perception& seen, const Random& /*random*/, const Steering& /*steering*/) {
    EXPECT_THAT(std::vector(seen.sight.begin(), seen.sight.end()), testing::Each(60));
  };
  World world(load_scenario("default", {"reproduction.enabled=true", "reproduction.neutral=true",
                                        "reproduction.min_age=0", "organisms.initial_energy=100"}),
              {}, Controller{"probe", probe});
  world.run(3);
  EXPECT_GT(world.census().spread.sight, 0);
}

void zigzag(const Perception& seen, const Random& random, const Steering& steering) {
  for (std::size_t i = 0; i < seen.size(); ++i) {
    steering.turn[i] = seen.food_bearing[i] + random.unit(seen.id[i]) - 0.5;
    steering.thrust[i] = 3 * random.unit(seen.id[i], 1) - 1;
  }
}

TEST(Controller, GivesTheSameBitsOnAnyThreadsAndAfterLoading) {
  const Controller controller{"zigzag", zigzag};
  const Settings settings = load_scenario("terrarium");
  World alone(settings, {.threads = 1, .kernel = Kernel::reference}, controller);
  World shared =
      Simulation::start({settings}, {.options = {.threads = 8}, .controller = controller, .block_size = 100});
  shared.run(40);
  const ScratchFolder folder;
  shared.save(folder / "a.loam");
  shared = World::load(folder / "a.loam", {.threads = 3}, controller);
  shared.run(40);
  alone.run(80);
  EXPECT_EQ(shared.state_hash(), alone.state_hash());
  EXPECT_NE(shared.state_hash(), hash_after("terrarium", 80));
  EXPECT_THAT([&] { World::load(folder / "a.loam"); }, throws_with("needs the controller \"zigzag\""));
  EXPECT_THAT([&] { World::load(folder / "a.loam", {}, Controller{"other", zigzag}); },
              throws_with("not \"other\""));
}

TEST(Controller, SeesDistanceAndBearingAndIsHeldToItsLimits) {
  std::vector<double> told;
  World world(
      barren(), {},
      Controller{"probe", [&](const Perception& seen, const Random& /*random*/, const Steering& steering) {
                   told = {seen.food_distance[0], seen.food_bearing[0], seen.food_distance[1],
                           seen.food_bearing[1]};
                   steering.turn[0] = 1e300;
                   steering.thrust[0] = 7;
                 }});
  world.add_resource({130, 140});
  world.add_organism({100, 100});
  world.add_organism({400, 400});
  world.step();
  EXPECT_THAT(told, testing::ElementsAre(50, testing::DoubleEq(std::atan2(4, 3)),
                                         std::numeric_limits<double>::infinity(), 0));
  const Organism first = world.snapshot().organisms[0];
  EXPECT_DOUBLE_EQ(first.heading, 0.3);
  EXPECT_DOUBLE_EQ(std::hypot(first.vx, first.vy), 20);
  EXPECT_EQ(world.snapshot().organisms[1].x, 400);
}

TEST(Controller, ItsFailureIsAClearErrorAndEndsTheWorld) {
  const Controller sloppy{"sloppy", [](const Perception& /*seen*/, const Random& /*random*/,
                                       const Steering& steering) { steering.thrust[2] = std::nan(""); }};
  World small(load_scenario("default"), {}, sloppy);
  EXPECT_THAT([&] { small.step(); },
              throws_with<SimulationError>(
                  "at tick 1, the controller \"sloppy\" gave organism 102 a turn of 0 and a thrust of nan"));

  const Controller angry{"angry", [](const auto&... /*all*/) { throw std::runtime_error("no"); }};
  World large(load_scenario("terrarium"), {.threads = 2}, angry);
  EXPECT_THAT([&] { large.step(); }, throws_with<SimulationError>("\"angry\" threw: no"));
  EXPECT_THAT([&] { large.step(); }, throws_with<SimulationError>("stopped halfway"));
  EXPECT_THAT([&] { large.save("never.loam"); }, throws_with<SimulationError>("stopped halfway"));
}

TEST(World, AHostsRoundingModeChangesNoBitAndIsKept) {
  const auto hash = [] {
    World world(load_scenario("default", {"organisms.initial_count=5000", "organisms.basal_cost=0.3"}),
                {.threads = 3});
    world.run(20);
    return world.state_hash();
  };
  const std::string usual = hash();
  std::fesetround(FE_UPWARD);
  const std::string in_host = hash();
  EXPECT_EQ(std::fegetround(), FE_UPWARD);
  std::fesetround(FE_TONEAREST);
  EXPECT_EQ(in_host, usual);
}

}  // namespace
}  // namespace loam::test
