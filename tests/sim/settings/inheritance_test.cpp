#include "sim/settings/inheritance.hpp"

#include <fmt/format.h>

#include "loam/scenario.hpp"
#include "sim/settings/built_ins.hpp"
#include "sim/settings/check.hpp"
#include "sim/settings/reader.hpp"
#include "tests/support/worlds.hpp"

namespace loam::test {
namespace {

WrittenSettings written(std::string_view text) { return parse_scenario(text, {}, "", nullptr); }

// The settings, or the refusal.
std::string after_change(std::string_view text, const std::string& change) {
  try {
    return scenario_text(parse_with_warnings(text, {change}, "", IdleChange::refuse).settings);
  } catch (const InputError& fault) {
    return fault.what();
  }
}

TEST(Inheritance, AShownBuiltInTakesEachSharedKeyAsTheBuiltInDoes) {
  LifeSettings usual;
  for (const BuiltInScenario& it : built_in_scenarios()) {
    const WrittenSettings original = written(it.text);
    if (original.inherited.empty()) continue;
    const std::string shown = scenario_text(original);
    EXPECT_EQ(checked(written(shown).settings), checked(original.settings)) << it.name;
    for (const Key& key : shared_keys_of(usual)) {
      const Value value = key.get().value_or(Value{90'000.0});
      const bool* flag = std::get_if<bool>(&value);
      const std::string change = flag ? fmt::format("{}={}", key.name, !*flag)
                                      : fmt::format("{}={}", key.name, std::get<double>(value) / 2);
      const std::string expected = after_change(it.text, change);
      if (expected.starts_with("seed") || expected.find("changes nothing") != std::string::npos) {
        EXPECT_EQ(after_change(shown, change), expected) << it.name << ' ' << change;
      }
    }
  }
}

TEST(Inheritance, AnOwnValueStaysSoWhenItEqualsTheSharedOne) {
  const std::string shown = scenario_text(written("species.a.max_speed = 20\n[species.b]"));
  const Settings changed = parse_scenario(shown, {"organisms.max_speed=7"});
  EXPECT_EQ(changed.life->species[0].organisms.max_speed, 20);
  EXPECT_EQ(changed.life->species[1].organisms.max_speed, 7);
}

TEST(Inheritance, ALargerSizeIsShownWithItsCountsAndNoIdleKey) {
  const WrittenSettings large =
      tiled(written("organisms = {initial_count = 9, max_count = 30}\n[species.a]"), 4);
  const Scenario again = parse_with_warnings(scenario_text(large));
  EXPECT_THAT(again.warnings, testing::IsEmpty());
  EXPECT_EQ(again.settings.life->species[0].organisms.initial_count, 36U);
  EXPECT_EQ(again.settings.life->species[0].organisms.max_count, 120U);
}

TEST(IdleChanges, AreRefusedWithTheKeyThatWouldMatter) {
  const World wolves(load_scenario("wolf-sheep"));
  const World foragers(load_scenario("default"));
  const auto refusal = [](const char* world, const char* change) {
    return after_change(find_built_in(world)->text, change);
  };
  for (const char* change : {"organisms.max_speed=50", "organisms.max_speed=20", "organisms={max_speed=1}"})
    EXPECT_THAT(refusal("wolf-sheep", change),
                testing::EndsWith("change species.sheep.max_speed or species.wolf.max_speed"));
  EXPECT_THAT([&] { wolves.fork({"organisms.max_speed=50"}); }, throws_with("species.sheep.max_speed"));
  EXPECT_THAT([&] { wolves.fork({"organisms.initial_count=5"}); }, throws_with("when a world is created"));
  const std::string barren = "reproduction.mutation: it changes nothing unless reproduction.enabled is true";
  EXPECT_EQ(refusal("default", "reproduction.mutation=0.3"), barren);
  EXPECT_THAT([&] { foragers.fork({"reproduction.mutation=0.3"}); }, throws_with(barren));
  EXPECT_THAT(refusal("dam-break", "terrain.caverns.lakes=0"), testing::HasSubstr("terrain.generator"));
}

TEST(IdleChanges, OnlyGetAWarningInAControlOrWhereAProgramMayNeedThem) {
  const auto warnings = [](const char* world, const std::vector<std::string>& changes) {
    return load_with_warnings(world, changes, IdleChange::refuse).warnings.size();
  };
  EXPECT_EQ(warnings("default", {"reproduction.mutation=0.3", "reproduction.enabled=false"}), 1U);
  EXPECT_EQ(warnings("default", {"reproduction.mutation=0.3", "reproduction.enabled=true"}), 0U);
  EXPECT_EQ(warnings("famine", {"resources.energy_value=7"}), 1U);
}

}  // namespace
}  // namespace loam::test
