#include "sim/organisms/stores/event_log.hpp"

#include <gmock/gmock.h>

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

}  // namespace
}  // namespace loam::test
