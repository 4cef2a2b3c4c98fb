#include "sim/organisms/stores/event_log.hpp"

#include <gmock/gmock.h>

#include "tests/support/worlds.hpp"

namespace loam::test {
namespace {

TEST(EventLog, CountsEachCauseOfDeathApartAndTakesNoOther) {
  const Clock clock;
  LifeTotals totals;
  EventLog log(clock, totals, 0, {});
  const auto die = [&](Cause cause, int times) {
    for (; times > 0; --times) log.record({.type = EventType::organism_died, .cause = cause});
  };
  die(Cause::starvation, 1);
  die(Cause::age, 2);
  die(Cause::hazard, 3);
  die(Cause::burial, 4);
  EXPECT_THROW(die(Cause::metabolism, 1), std::logic_error);
  EXPECT_THROW(die(Cause{200}, 1), std::logic_error);
  EXPECT_EQ(
      totals.metrics,
      (Metrics{.deaths_by_starvation = 1, .deaths_by_age = 2, .deaths_by_hazard = 3, .deaths_by_burial = 4}));
}

void expect_the_last_events_to_be_kept(const char* scenario) {
  for (const auto& [capacity, detail] : {std::pair{0, "essential"},
                                         {1, "essential"},
                                         {37, "essential"},
                                         {1000, "essential"},
                                         {1, "verbose"},
                                         {37, "verbose"},
                                         {1000, "verbose"}}) {
    const Settings settings = load_scenario(
        scenario, {"organisms.initial_count=300", "resources.spawn_rate=900",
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

TEST(EventRing, HoldsTheLastEventsWhetherOrNotAnybodyListens) {
  expect_the_last_events_to_be_kept("default");
  expect_the_last_events_to_be_kept("evo");
}

}  // namespace
}  // namespace loam::test
