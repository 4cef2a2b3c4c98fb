// One seed picks a whole world, its edits and the ways to run it. LOAM_SEEDS=N tries N of them.

#include <fmt/format.h>

#include <cmath>
#include <cstdlib>

#include "core/dice.hpp"
#include "sim/settings/check.hpp"
#include "studies/verify.hpp"
#include "tests/support/worlds.hpp"

namespace loam::test {
namespace {

class Picker {
 public:
  explicit Picker(int seed) : dice_(seed) {}

  int between(int low, int high) { return next().between(low, high); }
  bool chance(double probability) { return next().chance(probability); }
  // Evenly on a logarithmic scale.
  double around(double low, double high) { return low * std::pow(high / low, next().unit()); }
  const std::string& material(const Settings& settings) {
    const std::vector<Material>& materials = settings.terrain->matter.materials;
    return materials[between(0, static_cast<int>(materials.size()) - 1)].name;
  }

  Fill fill(const Settings& settings) {
    const auto width = static_cast<int>(settings.width);
    const auto height = static_cast<int>(settings.height);
    Fill fill{material(settings), between(0, width - 1), between(0, height - 1)};
    fill.width = between(1, width - fill.x);
    fill.height = between(1, chance(0.5) ? height - fill.y : 1);
    fill.fraction = std::min(around(0.02, 3), 1.0);
    if (chance(0.2)) fill.only = material(settings);
    if (chance(0.3)) fill.at = between(1, 60);
    if (chance(0.2)) fill.every = between(1, 30);
    return fill;
  }

 private:
  Dice next() { return dice_.with(picks_++); }

  Dice dice_;
  int picks_ = 0;
};

void add_terrain(Settings& settings, Picker& pick) {
  settings.width = pick.between(20, 270);
  settings.height = pick.between(20, 140);
  settings.terrain = TerrainSettings{.generator = pick.chance(0.3) ? Generator::caverns : Generator::empty,
                                     .caverns = {.cave_size = 24, .tunnels = 0.3}};
  auto& [materials, reactions] = settings.terrain->matter;
  for (int i = pick.chance(0.15) ? 200 : pick.between(0, 6); i > 0; --i) {
    const auto phase = static_cast<Phase>(pick.between(1, 4));
    const double density = phase == Phase::gas ? 0.4 * pick.between(1, 5) : 500.0 * pick.between(1, 6);
    Material material{.name = fmt::format("m{}", i),
                      .phase = phase,
                      .density = density,
                      .reach = pick.between(0, 64),
                      .dig_cost = pick.between(0, 2) / 2.0};
    if (pick.chance(0.3))
      std::tie(material.decays_to, material.decay_chance) =
          std::pair(pick.material(settings), pick.around(1e-4, 0.5));
    materials.push_back(material);
    if (pick.chance(0.5))
      reactions.push_back({{material.name, pick.material(settings)},
                           {pick.material(settings), pick.material(settings)},
                           pick.around(1e-3, 1)});
  }
  for (int i = pick.between(2, 12); i > 0; --i) settings.terrain->fills.push_back(pick.fill(settings));
  settings.terrain->fills.push_back({.material = "air", .x = 5, .y = 5, .width = 10, .height = 10});
}

void add_life(Settings& settings, Picker& pick) {
  const double scale = settings.terrain ? 0.2 : pick.around(1e-6, 1e8);
  if (!settings.terrain)
    std::tie(settings.width, settings.height) =
        std::pair(scale * pick.around(50, 3000), scale * pick.around(50, 3000));
  settings.timestep = pick.around(0.02, 1);
  LifeSettings life;
  life.organisms = {.initial_count = static_cast<std::uint64_t>(pick.around(1, 400)),
                    .radius = scale * pick.around(0.1, 20),
                    .max_speed = scale * pick.around(1, 500),
                    .max_turn_rate = pick.around(0.1, 300),
                    .sensor_radius = scale * pick.around(1, 2000),
                    .wander_jitter = pick.around(0.1, 300),
                    .movement_cost = pick.around(1e-7, 1e-3) / scale / scale,
                    .max_age = pick.around(3, 300)};
  life.resources = {.initial_count = static_cast<std::uint64_t>(pick.around(1, 1500)),
                    .spawn_rate = pick.around(0.1, 3000),
                    .radius = scale};
  life.resources.max_count = life.resources.initial_count + pick.between(0, 1500);
  life.events = {static_cast<std::uint64_t>(pick.between(0, 300)),
                 pick.chance(0.2) ? EventDetail::verbose : EventDetail::essential};
  life.reproduction = {.enabled = pick.chance(0.5),
                       .min_age = 1,
                       .mutation = pick.around(0.01, 0.9),
                       .speed_cost = 0,
                       .sight_cost = 1e-4 / scale};
  settings.life = life;
}

void add_species(Settings& settings, Picker& pick) {
  const int count = pick.between(1, 4);
  std::vector<Species> all;
  for (int i = 0; i < count; ++i) {
    Settings other = settings;
    add_life(other, pick);
    Species it{.name = fmt::format("s{}", i),
               .organisms = settings.life->organisms,
               .reproduction = other.life->reproduction,
               .catch_chance = std::min(pick.around(0.01, 3), 1.0),
               .efficiency = pick.around(0.1, 1),
               .behavior = static_cast<Behavior>(pick.between(0, 2)),
               .flock = {.separation = settings.life->organisms.sensor_radius * pick.around(0.01, 2)},
               .brain = {static_cast<std::uint32_t>(pick.between(1, 5))},
               .genes = static_cast<std::uint32_t>(pick.between(0, 2))};
    it.organisms.initial_count = pick.between(0, 120);
    it.organisms.max_count = it.organisms.initial_count + pick.between(1, 80);
    it.organisms.max_speed *= pick.chance(0.1) ? 0 : pick.around(0.02, 1);
    it.organisms.sensor_radius *= pick.around(0.01, 1);
    it.reproduction.threshold = pick.around(0.1, 1);
    it.reproduction.sight_cost = 0;
    it.reproduction.neutral = pick.chance(0.1);
    if (pick.chance(0.5)) it.brain.senses = {"meal", "threat", "kin", "whiskers", "energy"};
    if (pick.chance(0.2)) it.eats.clear();
    for (int prey = 0; prey < count; ++prey) {
      if (pick.chance(0.3)) it.eats.push_back(fmt::format("s{}", prey));
      if (pick.chance(0.3)) it.flees.push_back(fmt::format("s{}", prey));
    }
    if (settings.terrain) {
      Material& material = settings.terrain->matter.materials[pick.between(1, 10)];
      material.nutrition = 3;
      (pick.chance(0.7) ? it.eats : it.flees).push_back(material.name);
    } else if (pick.chance(0.3)) {
      it.region = Region{0, 0, settings.width * pick.around(1e-4, 1), settings.height * pick.around(1e-4, 1)};
    }
    all.push_back(it);
  }
  settings.life->species = all;
  settings.life->resources.patches.push_back(
      {{0, 0, settings.width / 3, settings.height / 5}, pick.around(0.1, 100)});
  settings.wrap = !settings.terrain && pick.chance(0.6);
}

// At any scale, so that the search in binary32 meets close calls.
void add_rules(Settings& settings, Picker& pick) {
  std::vector<Species>& all = settings.life->species;
  settings.params = {{"reach", std::min(settings.width, settings.height) * pick.around(0.01, 1.5)}};
  settings.measures = {{"level", "sum(o.mood for o in s0) / (1 + len(s0))"}};
  for (Species& it : all) {
    const std::string seen = fmt::format("near((s{}, {}), reach * uniform(0.5, 1))",
                                         pick.between(0, static_cast<int>(all.size()) - 1), it.name);
    const std::vector<std::string> stages{
        fmt::format("mood = tanh(level + sum(o.dx * o.mood / reach for o in {}))", seen),
        fmt::format(
            "one = nearest({})\nif one and chance(0.02): kill(one)\nelif one: move_to(one.x + reach, one.y)",
            seen),
        fmt::format("if won or chance(0.05): spawn(mood=len(near({}, reach)), y=y + reach / 2)", it.name),
        "energy += gauss(0, 5); sight *= uniform(0.9, 1.1); catch_chance = random(); claim()",
        "mood = min(wall_ahead, kin_count); heading += mood; speed = sight * random()",
        "if chance(0.01): die()"};
    it.state = {{"mood"}};
    it.start = "mood = random()";
    if (pick.chance(0.3)) it.behavior = Behavior::rules;
    for (int count = pick.between(0, 3); count > 0; --count) it.rules.push_back(stages[pick.between(0, 5)]);
  }
}

void edit(std::span<World> worlds, Picker& pick) {
  const Settings& settings = worlds[0].settings();
  const Point place{settings.width * pick.around(0.01, 1), settings.height * pick.around(0.01, 1)};
  const std::optional<Fill> fill =
      settings.terrain && pick.chance(0.05) ? std::optional(pick.fill(settings)) : std::nullopt;
  const int addition = settings.life ? pick.between(0, 9) : -1;
  for (World& world : worlds) {
    if (fill) world.paint(*fill);
    try {
      if (addition == 0) world.add_resource(place);
      if (addition == 1) world.add_organism(place, 1);
      if (const auto food =
              addition == 2 ? world.resources_near(place, settings.width) : std::vector<Resource>();
          !food.empty())
        world.remove_resources(std::array{food.front().id});
      if (const auto near =
              addition >= 8 ? world.organisms_near(place, settings.width) : std::vector<Organism>();
          !near.empty()) {
        world.set_energy(near.back().id, 90);
        world.remove_organisms(std::array{near.front().id});
      }
    } catch (const InputError& refusal) {
      EXPECT_THAT(refusal.what(),
                  testing::AnyOf(testing::HasSubstr("max_count"), testing::HasSubstr("solid")));
    }
  }
}

std::string name_of_kind(const testing::TestParamInfo<int>& kind) {
  return std::array{"Organisms",        "Terrain", "Both",  "Species",
                    "SpeciesInTerrain", "Evo",     "Rules", "RulesInTerrain"}
      .at(kind.index);
}

int seed_count() {
  const char* wanted = std::getenv("LOAM_SEEDS");  // NOLINT(concurrency-mt-unsafe): nothing sets it.
  return wanted ? std::stoi(wanted) : 60;
}

TEST(RandomTerrain, LeftAloneComesToRest) {
  for (int seed = 0; seed < seed_count(); ++seed) {
    Picker pick(seed);
    Settings settings{.seed = static_cast<std::uint32_t>(seed)};
    add_terrain(settings, pick);
    settings.terrain->matter.reactions = built_in_matter().reactions;
    for (Material& material : settings.terrain->matter.materials) material.decay_chance = 0;
    for (Fill& fill : settings.terrain->fills) fill.at = fill.every = 0;
    World world(settings, {.threads = 1});
    EXPECT_TRUE(settle(world, 30'000)) << "seed " << seed << ", which is:\n" << scenario_text(settings);
  }
}

// Scattered stone makes every small shape of pipe, ledge and pocket.
TEST(RandomTerrain, AMazeComesToRestUnderBothKernels) {
  for (int seed = 0; seed < seed_count(); ++seed) {
    Picker pick(seed);
    Settings settings =
        box(pick.between(8, 80), pick.between(8, 70), "materials.vapor = { phase = 'gas', density = 0.5 }");
    settings.seed = seed;
    const auto scatter = [&](const char* material, double fraction) {
      settings.terrain->fills.push_back(
          {material, 0, 0, static_cast<int>(settings.width), static_cast<int>(settings.height), fraction});
    };
    scatter(seed % 2 == 0 ? "water" : "vapor", pick.around(0.3, 1));
    if (pick.chance(0.3)) scatter("oil", 0.2);
    scatter("stone", pick.around(0.1, 0.4));
    World tuned(settings, {.threads = 1});
    World plain(settings, {.threads = 1, .kernel = Kernel::reference});
    tuned.run(100);
    plain.run(100);
    ASSERT_EQ(tuned.state_hash(), plain.state_hash()) << "seed " << seed;
    ASSERT_TRUE(settle(tuned, 30'000)) << "seed " << seed;
  }
}

// Many small fills make vessels, pipes and drips, whose bodies cross many chunks while most of them sleep.
void add_plumbing(Settings& settings, Picker& pick) {
  settings.width = pick.between(130, 450);
  settings.height = pick.between(70, 330);
  std::vector<Fill>& fills = settings.terrain->fills;
  fills.clear();
  for (int i = pick.between(20, 80); i > 0; --i) {
    Fill& fill = fills.emplace_back(pick.fill(settings));
    fill.height =
        std::min(pick.between(1, pick.chance(0.5) ? 3 : 90), static_cast<int>(settings.height) - fill.y);
    if (pick.chance(0.5)) fill.width = std::min(fill.width, pick.between(1, 8));
    if (pick.chance(0.7)) fill.material = std::array{"stone", "stone", "water", "air"}[pick.between(0, 3)];
    if (pick.chance(0.8)) fill.fraction = 1;
    if (fill.width * fill.height > 30) fill.every = 0;
    fill.at *= 5;
  }
}

TEST(RandomTerrain, PlumbingIsTheSameWithSleepAndWithout) {
  for (int seed = 0; seed < seed_count(); ++seed) {
    Picker pick(seed);
    Settings settings{.seed = static_cast<std::uint32_t>(seed)};
    add_terrain(settings, pick);
    add_plumbing(settings, pick);
    World tuned(settings, {.threads = 1});
    World plain(settings,
                {.threads = 1, .kernel = seed % 15 == 0 ? Kernel::reference : Kernel::tuned, .sleep = false});
    for (int round = 0; round < (seed % 15 == 0 ? 4 : 12); ++round) {
      tuned.run(50);
      plain.run(50);
      ASSERT_EQ(tuned.state_hash(), plain.state_hash()) << "seed " << seed << " at tick " << tuned.tick();
      ASSERT_EQ(tuned.work().cell_moves, plain.work().cell_moves) << "seed " << seed;
    }
  }
}

TEST(RandomTerrain, WetSandIsWrungAlikeByBothKernels) {
  for (int seed = 0; seed < seed_count(); seed += 3) {
    Picker pick(seed);
    Settings settings = box(pick.between(60, 300), pick.between(60, 150),
                            "materials.vapor = { phase = 'gas', density = 0.5 }");
    settings.seed = seed;
    for (const char* material : {"water", "sand", "oil", "sand", "vapor", "stone"}) {
      Fill block = pick.fill(settings);
      block.material = "sand";
      block.height = pick.between(1, static_cast<int>(settings.height) - block.y);
      block.fraction = 1;
      Fill specks = block;
      specks.material = material;
      specks.fraction = pick.around(0.001, 0.2);
      settings.terrain->fills.insert(settings.terrain->fills.end(), {block, specks});
    }
    World tuned(settings, {.threads = 2});
    World plain(settings, {.threads = 1, .kernel = Kernel::reference});
    tuned.run(300);
    plain.run(300);
    ASSERT_EQ(tuned.state_hash(), plain.state_hash()) << "seed " << seed;
    ASSERT_EQ(tuned.work().cell_moves, plain.work().cell_moves) << "seed " << seed;
  }
}

class RandomWorlds : public testing::TestWithParam<int> {};

TEST_P(RandomWorlds, AgreeInEveryWayAndStayValid) {
  for (int seed = GetParam(); seed < seed_count(); seed += GetParam() >= 6 ? 10 : 3) {
    SCOPED_TRACE(fmt::format("seed {}", seed));
    Picker pick(seed);
    Settings settings{.seed = static_cast<std::uint32_t>(seed), .ticks = 120};
    const bool is_evo = GetParam() == 5;
    if (GetParam() % 3 != 0 && !is_evo) add_terrain(settings, pick);
    if (GetParam() != 1) add_life(settings, pick);
    if (is_evo) {
      settings.model = Model::evo;
      settings.life->reproduction.enabled = false;
    } else if (GetParam() >= 3) {
      add_species(settings, pick);
    }
    if (GetParam() >= 6) add_rules(settings, pick);
    settings = checked(settings);
    std::vector<studies::Way> ways =
        studies::ways_to_run(settings, std::array{static_cast<unsigned>(pick.between(2, 5))});
    if (seed >= 6)
      std::erase_if(ways,
                    [](const studies::Way& way) { return way.setup.schedule == jobs::Schedule::delayed; });
    const studies::Verification result = studies::verify({settings}, ways, [&](std::span<World> worlds) {
      edit(worlds, pick);
      EXPECT_EQ(describe(worlds[0].validate()), "");
      return !HasFailure();
    });
    for (const auto& [way, differences] : result.divergences)
      FAIL() << way << " at tick " << result.tick << ": " << differences.at(0).text();
    ASSERT_EQ(result.tick, 120U);
  }
}

INSTANTIATE_TEST_SUITE_P(Of, RandomWorlds, testing::Range(0, 8), name_of_kind);

}  // namespace
}  // namespace loam::test
