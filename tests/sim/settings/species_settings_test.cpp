#include <fmt/format.h>

#include <set>

#include "loam/scenario.hpp"
#include "sim/settings/check.hpp"
#include "sim/settings/memory.hpp"
#include "tests/support/worlds.hpp"

namespace loam::test {
namespace {

using Names = std::vector<std::string>;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

constexpr std::string_view hunt = R"(
[species.Wolf]
initial_count = 300
max_speed = 8
eats = ["Sheep"]
catch_chance = 0.5
efficiency = 0.6
behavior = "brain"
brain = { hidden = 4, senses = ["meal", "Kin"] }
genes = 3
fixed_traits = true

[species.sheep]
region = { x = 10, y = 20, width = 200, height = 160 }
color = "#102030"
eats = ["food", "sand"]
flees = "wolf"
behavior = "flock"
flock = { cohere = 1, separate = 2, separation = 3, match = 4 }
reproduction.threshold = 0.7

[organisms]
max_speed = 6

[reproduction]
enabled = true

[[resources.patch]]
x = 20
y = 40
width = 30.5
height = 50
spawn_rate = 4

[terrain]
[materials.sand]
nutrition = 5
)";

std::vector<Species> species_of(std::string_view text, const Names& changes = {}) {
  return checked(parse_scenario(text, changes)).life->species;
}

std::string report_of(std::string_view text, const Names& changes = {}) {
  try {
    parse_scenario(text, changes, "a.toml");
  } catch (const InputError& error) {
    return error.what();
  }
  return "";
}

std::string many_species(std::size_t count) {
  std::string text;
  for (std::size_t i = 0; i < count; ++i) text += fmt::format("[species.s{}]\n", i);
  return text;
}

TEST(SpeciesSettings, EveryKeyReachesItsMember) {
  const Settings settings = checked(parse_scenario(hunt));
  const Species wolf{.name = "wolf",
                     .organisms = {.initial_count = 300, .max_count = 1200, .max_speed = 8},
                     .reproduction = {.enabled = true},
                     .eats = {"sheep"},
                     .catch_chance = 0.5,
                     .efficiency = 0.6,
                     .behavior = Behavior::brain,
                     .brain = {4, {"meal", "kin"}},
                     .genes = 3,
                     .fixed_traits = true};
  const Species sheep{.name = "sheep",
                      .organisms = {.max_count = 1000, .max_speed = 6},
                      .reproduction = {.enabled = true, .threshold = 0.7},
                      .region = Region{10, 20, 200, 160},
                      .color = 0x102030,
                      .eats = {"food", "sand"},
                      .flees = {"wolf"},
                      .behavior = Behavior::flock,
                      .flock = {1, 2, 3, 4}};
  EXPECT_THAT(settings.life->species, ElementsAre(wolf, sheep));
  EXPECT_THAT(settings.life->resources.patches, ElementsAre(Patch{{20, 40, 30.5, 50}, 4}));
  EXPECT_EQ(std::ranges::find(settings.terrain->matter.materials, "sand", &Material::name)->nutrition, 5);
  EXPECT_TRUE(parse_scenario("world.wrap = true\n[species.a]").wrap);
  EXPECT_TRUE(parse_scenario("world.wrap = true\n[organisms]").wrap);
  EXPECT_EQ(parse_scenario("[species]").life, LifeSettings{});
}

TEST(SpeciesSettings, DefaultsAreInheritedWhereverTheyStand) {
  const std::string own = "[species.a]\nradius = 2\n[species.b]\n";
  const std::string defaults = "[organisms]\nradius = 3\nmax_count = 77\n[reproduction]\nmin_age = 4\n";
  const std::vector<Species> all = species_of(own + defaults);
  EXPECT_EQ(std::pair(all[0].organisms.radius, all[1].organisms.radius), std::pair(2.0, 3.0));
  EXPECT_EQ(all[0].organisms.max_count, 77U);
  EXPECT_EQ(all[1].reproduction.min_age, 4);
  EXPECT_EQ(species_of(defaults + own), all);
  EXPECT_EQ(species_of(own, {"organisms.radius=3", "organisms.max_count=77", "reproduction.min_age=4"}), all);
  EXPECT_EQ(species_of("[organisms]", {"species.a.radius=2", "species.b={}", "organisms.radius=3",
                                       "organisms.max_count=77", "reproduction.min_age=4"}),
            all);
}

TEST(SpeciesSettings, AChangeReachesOneSpecies) {
  const std::vector<Species> all = species_of(hunt, {"species.WOLF.max_speed=3", "species.sheep.region.x=0"});
  EXPECT_EQ(std::pair(all[0].organisms.max_speed, all[1].organisms.max_speed), std::pair(3.0, 6.0));
  EXPECT_EQ(all[1].region, (Region{0, 20, 200, 160}));
  for (const std::string list : {"Sheep, food", "'sheep,food'", "['sheep', 'FOOD']"})
    EXPECT_THAT(species_of(hunt, {"species.wolf.eats=" + list})[0].eats, ElementsAre("sheep", "food"))
        << list;
  for (const std::string none : {"", "[]", "''"})
    EXPECT_THAT(species_of(hunt, {"species.wolf.eats=" + none})[0].eats, IsEmpty()) << none;
}

TEST(SpeciesSettings, AChangeAddsToAFilesSpeciesOnlyAsAWholeTable) {
  EXPECT_EQ(report_of(hunt, {"species.wolff.radius=3"}),
            "species.wolff.radius: unknown species \"wolff\"; did you mean wolf?");
  EXPECT_THAT(report_of(hunt, {"species.bird.radius=3"}),
              HasSubstr("add it with species.bird={...}, or use wolf or sheep"));
  const Species bird = species_of(hunt, {"species.bird={radius=3}", "species.bird.genes=2"}).at(2);
  EXPECT_EQ(std::tuple(bird.name, bird.organisms.radius, bird.organisms.max_speed, bird.genes),
            std::tuple("bird", 3.0, 6.0, 2U));
  EXPECT_EQ(species_of("[terrain]", {"species.a.radius=1", "species.b.radius=2"}).size(), 2U);
}

TEST(SpeciesSettings, EachGetsAColorOfItsOwn) {
  const std::vector<Species> plain = species_of(many_species(max_species));
  EXPECT_EQ(plain[0].color, 0xe8e2d0U);
  EXPECT_EQ(species_of(many_species(2), {"species.s0.color=#010203"})[1].color, plain[1].color);
  for (const auto& all : {plain, species_of(many_species(max_species), {"species.s9.color=#e8e2d0"})}) {
    std::set<std::uint32_t> colors;
    for (const Species& species : all) colors.insert(species.color);
    EXPECT_EQ(colors.size(), max_species);
  }
}

TEST(SpeciesSettings, EachFaultIsNamedOnceWithItsFileLineAndKey) {
  const std::string a = "[species.a]\n";
  const std::string patch = "[[resources.patch]]\nx = 1\ny = 0\nheight = 1\n";
  const std::vector<std::pair<std::string, std::string>> cases{
      {a + "max_sped = 1", "2: species.a.max_sped: unknown key; did you mean max_speed?"},
      {a + "regon.x = 1", "2: species.a.regon: unknown key; did you mean region?"},
      {a + "cohere = 1", "2: species.a.cohere: unknown key; did you mean flock.cohere?"},
      {a + "region = 1", "2: species.a.region: must be a table, not 1"},
      {a + "catch_chance = 2", "2: species.a.catch_chance: must be a number from 0 to 1, not 2"},
      {a + "efficiency = -1", "2: species.a.efficiency: must be a number from 0 to 1"},
      {a + "behavior = 'swarm'", "2: species.a.behavior: must be forage, flock, brain or rules"},
      {a + "flock.match = -1", "2: species.a.flock.match: must be a number from 0 to 1e+30"},
      {a + "brain.hidden = 0", "2: species.a.brain.hidden: must be a whole number from 1 to 32"},
      {a + "genes = 1025", "2: species.a.genes: must be a whole number from 0 to 1,024"},
      {a + "brain.senses = ['whiskrs']",
       "2: species.a.brain.senses: unknown sense \"whiskrs\"; did you mean whiskers?"},
      {a + "brain.senses = ['kin', 'Kin']", "2: species.a.brain.senses: \"kin\" is listed twice"},
      {a + "eats = 3", "2: species.a.eats: must be a list of names, not 3"},
      {a + "eats = [{}]", "2: species.a.eats[0]: unknown key"},
      {a + "eats = ['fod', 'a', 'a']",
       R"(2: species.a.eats: unknown species or material "fod"; did you mean food? Also "a" is listed twice)"},
      {a + "eats = 'sand'\n[terrain]",
       "2: species.a.eats: eating sand needs materials.sand.nutrition above 0"},
      {a + "eats = 'sand'\n[terrain]\n[materials.sand]\nnutrition = -1",
       "5: materials.sand.nutrition: must be"},
      {a + "eats = 'air'\n[terrain]\n[materials.air]\nnutrition = 1",
       "2: species.a.eats: air cannot be eaten"},
      {a + "flees = 'air'\n[terrain]", "2: species.a.flees: air cannot be fled"},
      {a + "flees = 'food'", "2: species.a.flees: food cannot be fled"},
      {a + "flees = 'lavva'\n[terrain]",
       "2: species.a.flees: unknown species or material \"lavva\"; did you mean lava?"},
      {a + "[species.A]\nradius = 1", "2: species.a: is given twice; names ignore case"},
      {"[species.food]", "1: species.food: needs another name"},
      {"[terrain]\n[species.Sand]", "2: species.sand: needs another name"},
      {"[species.'a,b']", "1: species.a,b: a name has 1 to 40 printable characters"},
      {"[species.'']", "1: species.: a name has"},
      {"[[species]]\nname = 'a'", "1: species: must be written [species.NAME]"},
      {many_species(70), "1: species: there are more than the limit of 64"},
      {a + "initial_count = 9\nmax_count = 8",
       "2: species.a.initial_count: species.a.initial_count = 9 is more than species.a.max_count = 8"},
      {a + "max_energy = 9", "2: species.a.max_energy: species.a.initial_energy = 50 is more than"},
      {a + "[species.b]\n[organisms]\nradius = 250",
       "4: organisms.radius: organisms.radius = 250 must be below half"},
      {a + "max_energy = 60\n[organisms]\ninitial_energy = 70",
       "4: organisms.initial_energy: organisms.initial_energy = 70 is more than species.a.max_energy = 60"},
      {a + "max_turn_rate = 1e11\nwander_jitter = 1e11",
       "2: species.a.max_turn_rate: an organism would turn"},
      {a + "max_turn_rate = 1e11\nbehavior = 'brain'", "2: species.a.max_turn_rate: an organism would turn"},
      {a + "[species.b]\nmax_count = 4e9",
       "3: species.b.max_count: the max_count of all species adds up to 4,000,001,000"},
      {a + "[species.b]\ninitial_count = 1e9", "3: species.b.initial_count: the max_count of all species"},
      {a + "region = {x = 0, y = 0, width = 1}", "2: species.a.region.height: is missing"},
      {a + "region = {x = 0, y = 0, width = 0, height = 1}",
       "2: species.a.region.width: must be a number from 1e-30"},
      {a + "region = {x = 0, y = 1, width = 1, height = 500}",
       "2: species.a.region.height: the region reaches outside the world"},
      {patch + "width = 1", "1: resources.patch[0].spawn_rate: is missing"},
      {patch + "width = 500\nspawn_rate = 1",
       "5: resources.patch[0].width: the patch reaches outside the world"},
      {"world.wrap = true\n[terrain]\n" + a, "1: world.wrap: a world with terrain cannot wrap"},
  };
  for (const auto& [text, message] : cases) {
    EXPECT_THAT(report_of(text),
                testing::AllOf(testing::StartsWith("a.toml:" + message), Not(HasSubstr("\n"))));
  }
}

TEST(SpeciesSettings, WhatOnlyLooksWrongPasses) {
  EXPECT_EQ(
      report_of("[organisms]\nradius = 400\ninitial_energy = 101\n[species.a]\nradius = 1\nmax_energy = 200"),
      "");
  EXPECT_EQ(report_of("world.width = 0.3\nresources.radius = 0.1\n[species.a]\nradius = 0.1\n"
                      "region = {x = 0.1, y = 0, width = 0.2, height = 500}"),
            "");
}

TEST(SpeciesSettings, ThoseMadeInCodeAreCheckedAlike) {
  const auto check_of = [](const std::vector<Species>& all) {
    return [all] { checked(Settings{.life = LifeSettings{.species = all}}); };
  };
  EXPECT_THAT(check_of({{.name = "a"}, {.name = "A"}}), throws_with("species.a: is defined twice"));
  EXPECT_THAT(check_of({{.name = "a", .organisms = {.radius = 250}}}), throws_with("species.a.radius: "));
  EXPECT_THAT(check_of({{.name = "a", .region = Region{}}}), throws_with("species.a.region.width: must be"));
  EXPECT_THAT(check_of({{.name = "a", .eats = {"b"}}}), throws_with("species.a.eats: unknown"));
  EXPECT_THAT(check_of({{.name = "a", .genes = 2000}}), throws_with("species.a.genes: must be"));

  Settings settings{
      .life = LifeSettings{.organisms = {.max_count = 5}, .species = {{.name = "Ant", .eats = {"ANT"}}}}};
  EXPECT_THAT(checked(settings).life->species,
              ElementsAre(Species{.name = "ant", .organisms = {.max_count = 1000}, .eats = {"ant"}}));
  settings.life->resources.patches.assign(100'001, {{0, 0, 1, 1}, 1});
  EXPECT_THAT([&] { checked(settings); },
              throws_with("resources.patch: there are more than the limit of 100,000"));
}

TEST(SpeciesSettings, BothTextsReadBackExactly) {
  // Its species keep the defaults that [organisms] and the palette would change.
  const Settings made{.life = LifeSettings{.organisms = {.max_count = 5, .max_speed = 1},
                                           .reproduction = {.enabled = true},
                                           .species = {{.name = "Zebra \"Z\" é", .eats = {}},
                                                       {.name = "ant", .flees = {"zebra \"z\" é"}}}},
                      .wrap = true};
  const Settings patchy =
      parse_scenario("resources.patch = [{x = 0, y = 0, width = 0.1, height = 1, spawn_rate = 0}]");
  for (const Settings& settings : {parse_scenario(hunt), made, patchy}) {
    EXPECT_EQ(parse_scenario(scenario_text(settings)), checked(settings));
  }
}

TEST(SpeciesSettings, ASizeGrowsCountsRepeatsPatchesAndStretchesRegions) {
  const LifeSettings life = *checked(tiled(parse_scenario(hunt), 6)).life;
  EXPECT_EQ(life.species[0].organisms.initial_count, 1800U);
  EXPECT_EQ(life.species[0].organisms.max_count, 7200U);
  EXPECT_EQ(life.species[0].region, std::nullopt);
  EXPECT_EQ(life.species[1].region, (Region{30, 40, 600, 320}));
  ASSERT_EQ(life.resources.patches.size(), 6U);
  EXPECT_EQ(life.resources.patches[1], (Patch{{520, 40, 30.5, 50}, 4}));
  EXPECT_EQ(life.resources.patches[5], (Patch{{1020, 540, 30.5, 50}, 4}));
}

TEST(SpeciesSettings, ASizeMindsTheLimitsOfWhatCounts) {
  EXPECT_THAT([] { tiled(parse_scenario(hunt), 160'000); },
              throws_with("resources.patch: there are more than the limit of 100,000"));
  EXPECT_THAT([] { tiled(parse_scenario("organisms.max_count = 1e9\n" + many_species(2)), 3); },
              throws_with("the max_count of all species"));
  const Settings unused = parse_scenario("organisms.initial_count = 1e9\nspecies.a.initial_count = 1");
  EXPECT_EQ(tiled(unused, 4).life->species[0].organisms.initial_count, 4U);
}

TEST(SpeciesSettings, MemoryCountsFoundersTheirGenomesAndPatches) {
  const auto bytes = [](const Names& changes) {
    return memory_needed(parse_scenario(
        "events.capacity = 0\nresources = {initial_count = 0, spawn_rate = 0}\nspecies.a.initial_count = 10",
        changes));
  };
  EXPECT_EQ(bytes({"organisms.initial_count=1e9"}), 10 * 270);
  EXPECT_EQ(bytes({"species.a.behavior=flock"}), 10 * 400);
  EXPECT_EQ(bytes({"species.a.genes=100", "species.b={initial_count=5, eats='a'}"}), 10 * 800 + 5 * 400);
  EXPECT_EQ(bytes({"resources.patch[0]={x=0, y=0, width=1, height=1, spawn_rate=1000}"}),
            10 * 270 + 100 * 42);
  EXPECT_EQ(memory_needed(load_scenario("default")), memory_needed(parse_scenario("[species.a]")));
}

}  // namespace
}  // namespace loam::test
