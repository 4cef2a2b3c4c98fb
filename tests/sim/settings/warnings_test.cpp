#include <fmt/format.h>

#include <cmath>
#include <set>

#include "loam/scenario.hpp"
#include "sim/settings/built_ins.hpp"
#include "sim/settings/check.hpp"
#include "sim/settings/key_table.hpp"
#include "tests/support/worlds.hpp"

namespace loam::test {
namespace {

using Texts = std::vector<std::string>;

// The key that each warning starts with.
Texts keys_warned_of(const Scenario& scenario) {
  Texts keys;
  for (const std::string& warning : scenario.warnings) keys.push_back(warning.substr(0, warning.find(' ')));
  return keys;
}

TEST(Warnings, NameEachKeyThatHasNoEffectAndNoOther) {
  const std::string flock = "[species.a]\nbehavior = 'flock'\n";
  const std::string brain = "[species.a]\nbehavior = 'brain'\n";
  const std::string breeds = "reproduction.enabled = true\n";
  const std::string caverns = "terrain.generator = 'caverns'\n[terrain.caverns]\n";
  const std::string fill = "[[terrain.fill]]\nmaterial = 'sand'\nx = 0\ny = 0\nwidth = 1\nheight = 1\n";
  const std::string patch = "[[resources.patch]]\nx = 0\ny = 0\nwidth = 1\nheight = 1\nspawn_rate = 1\n";
  const std::vector<std::pair<std::string, Texts>> cases{
      {flock + "wander_jitter = 2", {"species.a.wander_jitter"}},
      {brain + "wander_jitter = 2", {"species.a.wander_jitter"}},
      {flock + breeds + "wander_jitter = 2", {}},
      {flock + breeds + "wander_jitter = 2\nreproduction.wander_cost = 0", {"species.a.wander_jitter"}},
      {"organisms.wander_jitter = 2\n" + flock, {"organisms.wander_jitter"}},
      {"organisms.wander_jitter = 2\n" + flock + "[species.b]", {}},
      {"organisms.max_age = 2\nspecies.a.max_age = 3", {"organisms.max_age"}},
      {"organisms.max_count = 90\nspecies.a.max_count = 80", {"organisms.max_count"}},
      {"organisms.initial_count = 900\n[species.a]", {}},
      {breeds + "species.a.reproduction.enabled = false", {"reproduction.enabled"}},
      {"reproduction.min_age = 1\n[organisms]", {"reproduction.min_age"}},
      {"reproduction.min_age = 1\n[species.a]\n[species.b]\n" + breeds, {}},
      {"species.a.fixed_traits = true", {"species.a.fixed_traits"}},
      {flock + breeds + "fixed_traits = true\nreproduction.mutation = 0.5",
       {"species.a.reproduction.mutation"}},
      {brain + breeds + "fixed_traits = true\nreproduction.mutation = 0.5", {}},
      {"organisms.dig_reserve = 0", {"organisms.dig_reserve"}},
      {"organisms.dig_reserve = 0\n[terrain]", {}},
      {brain + "brain.senses = 'energy'\nsensor_radius = 1\nflees = 'a'",
       {"species.a.flees", "species.a.sensor_radius"}},
      {"[species.a]\nflock = {match = 1, separation = 2}\nbrain.hidden = 2\nefficiency = 0.5",
       {"species.a.brain.hidden", "species.a.efficiency", "species.a.flock.match",
        "species.a.flock.separation"}},
      {brain + "brain.senses = 'kin'\nflock.separation = 2", {}},
      {"[species.a]\ninitial_count = 0\nregion = {x = 0, y = 0, width = 1, height = 1}",
       {"species.a.region.x"}},
      {"resources.spawn_rate = 9\nspecies.a.eats = 'a'\n" + patch,
       {"resources.patch", "resources.spawn_rate"}},
      {"resources = {initial_count = 0, max_count = 0, spawn_rate = 0}\nspecies.a.eats = 'a'", {}},
      {"resources = {initial_count = 0, spawn_rate = 0, energy_value = 1}", {"resources.energy_value"}},
      {"[resources]\ninitial_count = 0\nspawn_rate = 0\nenergy_value = 1\n" + patch, {}},
      {"terrain.caverns.roll = 1", {"terrain.caverns.roll"}},
      {caverns + "caves = false\nlakes = 0\nroll = 1", {"terrain.caverns.lakes"}},
      {fill + "until = 9", {"terrain.fill[0].until"}},
      {fill + "until = 9\nevery = 10", {"terrain.fill[0].every"}},
      {fill + "until = 9\nevery = 9", {}},
      {"[terrain]\n[materials.stone]\ndensity = 9\nreach = 9\nharm = 9",
       {"materials.stone.density", "materials.stone.harm", "materials.stone.reach"}},
      {"[terrain]\n[organisms]\n[materials]\nsand = {drag = 0.5, harm = 1}\noil = {dig_cost = 1, nutrition = "
       "1}",
       {"materials.oil.dig_cost", "materials.oil.nutrition", "materials.sand.drag"}},
      {"[terrain]\n[species.a]\n[materials.food]\nphase = 'solid'\nnutrition = 1",
       {"materials.food.nutrition"}},
  };
  for (const auto& [text, keys] : cases) {
    const Scenario scenario = parse_with_warnings(text);
    EXPECT_EQ(keys_warned_of(scenario), keys) << text;
    EXPECT_EQ(parse_with_warnings(scenario_text(scenario.settings)).warnings, scenario.warnings) << text;
  }
}

TEST(Warnings, NoBuiltInGetsOneNorItsFullText) {
  for (const BuiltInScenario& it : built_in_scenarios()) {
    const Scenario scenario = load_with_warnings(std::string(it.name));
    EXPECT_EQ(scenario.warnings, Texts{}) << it.name;
    EXPECT_EQ(parse_with_warnings(scenario_text(scenario.settings)).warnings, Texts{}) << it.name;
  }
}

TEST(Warnings, GoToStandardErrorUnlessTheyAreReturned) {
  const Texts change{"species.bird.wander_jitter=2"};
  const std::string line =
      "loam: warning: species.bird.wander_jitter has no effect unless the behavior is forage, or the species "
      "breeds and pays wander_cost\n";
  testing::internal::CaptureStderr();
  load_with_warnings("flock", change);
  parse_with_warnings(find_built_in("flock")->text, change);
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
  testing::internal::CaptureStderr();
  load_scenario("flock", change);
  parse_scenario(find_built_in("flock")->text, change);
  EXPECT_EQ(testing::internal::GetCapturedStderr(), line + line);
}

// Where each organism is and what energy it has, and the cells.
auto outcome_of(const Settings& settings) {
  World world(settings, {.threads = 1});
  world.run(40);
  std::vector<double> numbers;
  for (const Organism& it : world.snapshot().organisms)
    numbers.insert(numbers.end(), {it.x, it.y, it.energy});
  return std::pair(numbers, world.snapshot().cells);
}

// For each number or flag, a few other values. Some will be refused.
Texts every_change_to(Settings settings) {
  Texts changes;
  for_each_table(settings, [&](const std::string& table, const Keys& keys) {
    for (const Key& key : keys) {
      const Value value = key.get().value_or(Value{30.0});
      const std::string name = full_name(table, key.name);
      if (const bool* flag = std::get_if<bool>(&value)) changes.push_back(fmt::format("{}={}", name, !*flag));
      if (const double* number = std::get_if<double>(&value)) {
        changes.push_back(fmt::format("{}={}", name, *number == 0 ? 0.5 : *number / 2));
        changes.push_back(fmt::format("{}={}", name, std::floor(*number) + 7));
      }
    }
  });
  return changes;
}

class WarnedKeys : public testing::TestWithParam<const char*> {};

TEST_P(WarnedKeys, ChangeNoOrganismAndNoCell) {
  const std::string text = std::string("world = {width = 64, height = 64}\n") + GetParam();
  const Settings settings = parse_with_warnings(text).settings;
  const auto outcome = outcome_of(settings);
  std::set<std::string> tried;
  for (const std::string& change : every_change_to(settings)) {
    const std::string key = change.substr(0, change.find('='));
    Scenario changed;
    try {
      changed = parse_with_warnings(text, {change});
    } catch (const InputError&) {
      continue;
    }
    if (std::ranges::count(keys_warned_of(changed), key) == 0) continue;
    EXPECT_TRUE(outcome_of(changed.settings) == outcome) << change;
    tried.insert(key);
  }
  EXPECT_GE(tried.size(), 10U);
}

INSTANTIATE_TEST_SUITE_P(
    In, WarnedKeys,
    testing::Values(
        "model = 'evo'\norganisms.max_turn_rate = 0",
        "organisms.max_speed = 0\nresources = {initial_count = 0, spawn_rate = 0}",
        "species.a = {behavior = 'flock', eats = [], flock.separate = 0}",
        "reproduction = {enabled = true, min_age = 0, threshold = 0.3, wander_cost = 0}\n"
        "species.a = {behavior = 'flock', fixed_traits = true, flock.separation = 0}\n"
        "species.b = {behavior = 'brain', eats = 'a', catch_chance = 0, reproduction.neutral = true, "
        "fixed_traits = true}",
        "species.a = {behavior = 'brain', brain.senses = 'energy'}\n"
        "species.b = {eats = [], reproduction = {enabled = true, min_age = 0, threshold = 0.3, mutation = "
        "0}}",
        // Sand falls on organisms, who dig themselves out.
        "[organisms]\n[terrain]\nfill = [{material = 'water', x = 0, y = 0, width = 30, height = 30},\n"
        "  {material = 'stone', x = 30, y = 0, width = 2, height = 9},\n"
        "  {material = 'sand', x = 0, y = 0, width = 64, height = 64, fraction = 0.3, at = 5}]",
        "terrain = {generator = 'caverns', caverns = {caves = false, gold_chance = 0, ruby_chance = 0}}",
        "terrain = {generator = 'caverns', caverns = {chambers = 0, tunnels = 0, vein_chance = 0}}",
        "terrain = {generator = 'caverns', caverns = {cave_size = 16, lava = 0, vein_min_tries = 0, "
        "vein_max_tries = 0}}"));

}  // namespace
}  // namespace loam::test
