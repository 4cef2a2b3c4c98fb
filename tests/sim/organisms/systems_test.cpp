#include "core/exact_math.hpp"
#include "tests/support/worlds.hpp"

namespace loam::test {
namespace {

using testing::ElementsAre;
using testing::Field;

class Placed : public testing::TestWithParam<Kernel> {
 protected:
  World make(const std::vector<std::string>& changes = {}) {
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

TEST_P(Placed, OfTwoResourcesAtEqualDistanceTheOlderIsTheTarget) {
  EXPECT_EQ(heading_toward({{100, 130}, {100, 70}}), exact::pi / 2);
  EXPECT_EQ(heading_toward({{100, 70}, {100, 130}}), -exact::pi / 2);
}

TEST_P(Placed, AResourceExactlyOnTheRadiusIsSeen) {
  EXPECT_EQ(heading_toward({{136, 148}}), exact::atan2(48, 36));
  EXPECT_EQ(heading_toward({{136, std::nextafter(148.0, 200.0)}}), 0);
}

TEST_P(Placed, FoodOnAnAxisOrUnderfootIsAimedAtExactly) {
  EXPECT_EQ(heading_toward({{60, 100}}), -exact::pi);
  EXPECT_EQ(heading_toward({{100, 100}}), 0);
  EXPECT_EQ(heading_toward({{101, 120}}), exact::atan(20));
  EXPECT_EQ(heading_toward({{132, 100 + 0x1p-35}}), 0x1p-40);
}

TEST_P(Placed, AResourceExactlyInReachIsEaten) {
  World world = make({"organisms.max_speed=0"});
  const EntityId eaten = world.add_resource({108, 100});
  world.add_resource({300, std::nextafter(308.0, 400.0)});
  world.add_organism({100, 100});
  world.add_organism({300, 300});
  world.step();
  EXPECT_THAT(heard.of(EventType::resource_consumed), ElementsAre(Field(&Event::resource, eaten)));
}

TEST_P(Placed, TheLoserOfAContestFallsThroughToItsNextHit) {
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

TEST_P(Placed, AWallChangesThePositionOnly) {
  World world = make({"organisms.wander_jitter=0"});
  world.add_organism({499.5, 100}, 0);
  world.step();
  EXPECT_EQ(world.snapshot().organisms[0].x, 500);
  EXPECT_EQ(world.snapshot().organisms[0].vx, 10);
}

TEST_P(Placed, VerboseEventsComeInTheModelsOrder) {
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

INSTANTIATE_TEST_SUITE_P(With, Placed, testing::Values(Kernel::tuned, Kernel::reference),
                         [](const auto& way) { return way.index == 0 ? "Tuned" : "Reference"; });

TEST(EventRing, HoldsTheLastEventsWhetherOrNotAnybodyListens) {
  for (const auto& [capacity, detail] : {std::pair{0, "essential"},
                                         {1, "essential"},
                                         {37, "essential"},
                                         {1000, "essential"},
                                         {1, "verbose"},
                                         {37, "verbose"},
                                         {1000, "verbose"}}) {
    const Settings settings = load_scenario(
        "default", {"organisms.initial_count=300", "resources.spawn_rate=900",
                    "events.capacity=" + std::to_string(capacity), std::string("events.detail=") + detail});
    Recording all;
    World heard(settings, all.options());
    World unheard(settings);
    for (; unheard.tick() < 20; heard.step(), unheard.step()) {
      const auto [older, newer] = unheard.events();
      std::vector<Event> kept(older.begin(), older.end());
      kept.insert(kept.end(), newer.begin(), newer.end());
      ASSERT_EQ(kept,
                std::vector(all.events.end() - std::min<std::ptrdiff_t>(capacity, std::ssize(all.events)),
                            all.events.end()));
    }
    EXPECT_EQ(unheard.life()->events_emitted, all.events.size());
    EXPECT_EQ(unheard.state_hash(), heard.state_hash());
  }
}

}  // namespace
}  // namespace loam::test
