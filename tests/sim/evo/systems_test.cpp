#include "core/exact_math.hpp"
#include "tests/support/worlds.hpp"

namespace loam::test {
namespace {

using testing::ElementsAre;
using testing::Field;

class EvoByHand : public testing::TestWithParam<Kernel> {
 protected:
  World make(std::vector<std::string> changes = {}) {
    changes.emplace_back("model=evo");
    Options options = heard.options();
    options.kernel = GetParam();
    return World(barren(changes), options);
  }

  // The heading after one tick of an organism at (100, 100) that can turn at once.
  double heading_toward(const std::vector<Point>& food) {
    World world = make({"organisms.max_turn_rate=100", "organisms.wander_jitter=0"});
    for (const Point position : food) world.add_resource(position);
    world.add_organism({100, 100}, 0);
    world.step();
    return world.snapshot().organisms[0].heading;
  }

  Recording heard;
};

TEST_P(EvoByHand, OfTwoResourcesAtEqualDistanceTheOlderIsTheTarget) {
  EXPECT_EQ(heading_toward({{100, 130}, {100, 70}}), exact::pi / 2);
  EXPECT_EQ(heading_toward({{100, 70}, {100, 130}}), -exact::pi / 2);
}

TEST_P(EvoByHand, AResourceExactlyOnTheRadiusIsSeen) {
  EXPECT_EQ(heading_toward({{136, 148}}), exact::atan2(48, 36));
  EXPECT_EQ(heading_toward({{136, std::nextafter(148.0, 200.0)}}), 0);
}

TEST_P(EvoByHand, FoodOnAnAxisOrUnderfootIsAimedAtExactly) {
  EXPECT_EQ(heading_toward({{60, 100}}), -exact::pi);
  EXPECT_EQ(heading_toward({{100, 100}}), 0);
  EXPECT_EQ(heading_toward({{101, 120}}), exact::atan(20));
  EXPECT_EQ(heading_toward({{132, 100 + 0x1p-35}}), 0x1p-40);
}

TEST_P(EvoByHand, AResourceExactlyInReachIsEaten) {
  World world = make({"organisms.max_speed=0"});
  const EntityId eaten = world.add_resource({108, 100});
  world.add_resource({300, std::nextafter(308.0, 400.0)});
  world.add_organism({100, 100});
  world.add_organism({300, 300});
  world.step();
  EXPECT_THAT(heard.of(EventType::resource_consumed), ElementsAre(Field(&Event::resource, eaten)));
}

TEST_P(EvoByHand, TheLoserOfAContestFallsThroughToItsNextHit) {
  World world = make({"organisms.max_speed=0", "organisms.initial_energy=90"});
  const EntityId far = world.add_resource({106, 100});
  const EntityId near = world.add_resource({101, 100});
  for (int i = 0; i < 3; ++i) world.add_organism({100, 100});
  world.step();
  const std::vector<Event> meals = heard.of(EventType::resource_consumed);
  ASSERT_THAT(meals, ElementsAre(Field(&Event::resource, near), Field(&Event::resource, far)));
  EXPECT_EQ(meals[1], (Event{.type = EventType::resource_consumed,
                             .tick = 1,
                             .organism = 3,
                             .resource = far,
                             .position = {100, 100},
                             .amount = 30,
                             .gained = 10,
                             .wasted = 20}));
  EXPECT_EQ(world.snapshot().organisms[2].energy, 90 - 0.5 * 0.1);
}

TEST_P(EvoByHand, AWallChangesThePositionOnly) {
  World world = make({"organisms.wander_jitter=0"});
  world.add_organism({499.5, 100}, 0);
  world.step();
  EXPECT_EQ(world.snapshot().organisms[0].x, 500);
  EXPECT_EQ(world.snapshot().organisms[0].vx, 10);
}

TEST_P(EvoByHand, VerboseEventsComeInTheModelsOrder) {
  using enum EventType;
  World world = make({"events.detail=verbose", "resources.spawn_rate=10", "organisms.max_age=0.1"});
  world.add_resource({100, 100});
  world.add_organism({100, 100});
  heard.events.clear();
  world.step();
  std::vector<std::pair<EventType, Cause>> kinds;
  kinds.reserve(heard.events.size());
  for (const Event& event : heard.events) kinds.emplace_back(event.type, event.cause);
  EXPECT_EQ(kinds, (decltype(kinds){{resource_spawned, Cause::none},
                                    {organism_moved, Cause::none},
                                    {resource_consumed, Cause::none},
                                    {energy_changed, Cause::consumption},
                                    {energy_changed, Cause::metabolism},
                                    {organism_died, Cause::age}}));
  EXPECT_EQ(heard.events[1].from, (Point{100, 100}));
  EXPECT_EQ(heard.events[1].position, (Point{102, 100}));
  EXPECT_EQ(heard.events[4].previous, 80);
  EXPECT_EQ(heard.events[4].current, 79.75);
  EXPECT_EQ(world.life()->extinction_tick, 1U);
}

INSTANTIATE_TEST_SUITE_P(With, EvoByHand, testing::Values(Kernel::tuned, Kernel::reference),
                         [](const auto& way) { return way.index == 0 ? "Tuned" : "Reference"; });

// On one thread the claims come by ascending id, as in the rule, and nobody loses a meal later.
void expect_the_lowest_id_to_choose_first(const std::string& radius) {
  const Settings crowd = load_scenario(
      "evo", {"world.width=40", "world.height=40", "organisms.initial_count=300", radius,
              "resources.initial_count=200", "resources.spawn_rate=1500", "events.capacity=100"});
  Recording expected;
  World plain =
      Simulation::start({crowd}, {.options = {.threads = 1, .on_event = expected.options().on_event}});
  plain.run(10);
  EXPECT_GT(expected.of(EventType::resource_consumed).size(), 1000U);
  for (const jobs::Schedule schedule : {jobs::Schedule::shuffled, jobs::Schedule::delayed}) {
    World world =
        Simulation::start({crowd}, {.options = {.threads = 4}, .schedule = schedule, .block_size = 7});
    world.run(10);
    EXPECT_EQ(world.state_hash(), plain.state_hash());
    std::vector<Event> kept;
    for (const auto part : world.events()) kept.insert(kept.end(), part.begin(), part.end());
    EXPECT_TRUE(std::ranges::equal(kept, std::span(expected.events).last(100)));
  }
}

TEST(EvoMeals, InACrowdEndAsIfTheLowestIdChoseFirst) {
  expect_the_lowest_id_to_choose_first("organisms.radius=5");
  expect_the_lowest_id_to_choose_first("organisms.radius=19");  // Losers give up.
}

TEST(Evo, RefusesAControllerThatAsksForOtherSenses) {
  const Controller social{"social", [](auto&&... /*unused*/) {}, "", {.kin = true}};
  EXPECT_THAT([&] { World(load_scenario("evo"), {}, social); },
              throws_with("senses no threats, kin or whiskers"));
  EXPECT_NO_THROW(World(load_scenario("default"), {}, social).run(2));
}

}  // namespace
}  // namespace loam::test
