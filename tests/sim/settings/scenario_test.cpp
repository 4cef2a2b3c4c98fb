#include "loam/scenario.hpp"
#include "sim/settings/built_ins.hpp"
#include "sim/settings/check.hpp"
#include "tests/support/worlds.hpp"

namespace loam::test {
namespace {

TEST(Scenario, EveryBuiltInReadsBackFromItsFullText) {
  for (const BuiltInScenario& scenario : built_in_scenarios()) {
    const Settings settings = checked(load_scenario(std::string(scenario.name)));
    EXPECT_EQ(parse_scenario(scenario_text(settings)), settings) << scenario.name;
  }
}

TEST(Scenario, AsPeopleSaveAndTypeItGivesTheCleanResult) {
  const Settings clean = parse_scenario(
      "ticks = 1000\n[organisms]\nmax_speed = 20.0\n[[terrain.fill]]\nmaterial = 'water'\nx = 0\ny = "
      "0\nwidth = 5\nheight = 5\n");
  EXPECT_EQ(parse_scenario(
                "\xEF\xBB\xBFticks = 1e3\r\n[organisms]\r\nmax_speed = 20\r\n[[terrain.fill]]\r\nmaterial = "
                "'Water'\r\nx = 0\r\ny = 0\r\nwidth = 5.0\r\nheight = 5"),
            clean);
  EXPECT_EQ(load_scenario("Dam-Break"), load_scenario("dam-break"));
  for (const std::string count : {"100000", "100_000", "100k", "1e5"})
    EXPECT_EQ(load_scenario("default", {"ticks=" + count}).ticks, 100'000U);
}

TEST(Scenario, EitherTableBringsTheDefaultsOfBoth) {
  EXPECT_EQ(parse_scenario("[resources]").life, LifeSettings{});
  EXPECT_EQ(parse_scenario("[terrain]").life, std::nullopt);
}

TEST(Scenario, ItsOwnMatterChangesAndReplacesTheBuiltIn) {
  const Matter matter = parse_scenario(
                            "[terrain]\n[materials.Water]\nreach = 3\n[[reactions]]\nbetween = ['lava', "
                            "'water']\nbecome = ['sand', 'air']")
                            .terrain->matter;
  const Material& water = *std::ranges::find(matter.materials, "water", &Material::name);
  EXPECT_EQ(std::pair(water.reach, water.density), std::pair(3, 1000.0));
  ASSERT_EQ(matter.reactions.size(), 2U);
  EXPECT_EQ(matter.reactions[0].become[0], "sand");
}

TEST(Scenario, EachFaultIsNamedWithItsFileLineAndKey) {
  const std::string fill = "[[terrain.fill]]\nx = 0\ny = 0\nheight = 1\n";
  const std::vector<std::pair<std::string, std::string>> cases{
      {"[organisms]\nmax_sped = 3",
       "a.toml:2: organisms.max_sped: unknown key; did you mean organisms.max_speed?"},
      {"[organisms]\nspeed = 3", "did you mean organisms.max_speed?"},
      {"[organisms]\nmax_speed = true", "a.toml:2: organisms.max_speed: must be a number"},
      {"[organisms]\nmax_speed = nan", "not nan"},
      {"[organisms]\nmax_speed = 1e200", "must be a number from 0 to 1e+30"},
      {"[organisms]\ninitial_count = -1", "must be a whole number"},
      {"[organisms]\ninitial_count = 2.5", "must be a whole number"},
      {"[organisms]\ninitial_energy = 101", "is more than organisms.max_energy"},
      {"[organisms]\nradius = 250", "below half the world's shorter side"},
      {"[reproduction]\nenabled = true", "needs an [organisms] or [resources] table"},
      {fill + "width = 1\nmaterial = 'watr'",
       "a.toml:6: terrain.fill[0].material: unknown material \"watr\"; did you mean water?"},
      {fill + "width = 501\nmaterial = 'sand'", "reaches outside the world"},
      {fill + "width = 1", "terrain.fill[0].material: is missing"},
      {"world.width = 10.5\n[terrain]", "must be a whole number"},
      {"[terrain]\n[materials.foam]\nphase = 'liquid'\ndensity = 1", "must be denser than air"},
      {"[terrain]\n[materials.sand]\nglyph = '~'", "both have the glyph"},
      {"[terrain.caverns]\nlakes = 0.9", "more than 1"},
      {"seed = 1", "the world is empty"},
      {"[organisms", "a.toml:1:"},
      {std::string(100'000, '[').insert(0, "a = "), "a.toml:1:"},
  };
  for (const auto& [text, message] : cases)
    EXPECT_THAT([&input = text] { parse_scenario(input, {}, "a.toml"); }, throws_with(message))
        << text.substr(0, 80);
}

TEST(Scenario, EvosModelRefusesWhatEvoLacksAtItsLine) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"[terrain]", "3: terrain"},
      {"[terrain.caverns]", "3: terrain"},
      {"[reproduction]\nenabled = true", "4: reproduction.enabled"},
      {"[[resources.patch]]\nx = 0\ny = 0\nwidth = 1\nheight = 1\nspawn_rate = 1", "3: resources.patch"},
      {"[species.a]", "3: species"},
      {"[world]\nwrap = true", "4: world.wrap"},
  };
  for (const auto& [more, place] : cases) {
    const std::string text = "model = 'evo'\n[organisms]\n" + more;
    EXPECT_THAT(
        [&] { parse_scenario(text, {}, "a.toml"); },
        throws_with("a.toml:" + place + R"(: model = "evo" reproduces an engine that does not have this)"));
    EXPECT_EQ(parse_with_warnings(text, {"model=fair"}).settings.model, Model::fair);
  }
}

TEST(Scenario, TheModelIsFairUnlessAFileOrAChangeSaysEvo) {
  EXPECT_EQ(load_scenario("default").model, Model::fair);
  EXPECT_EQ(load_scenario("default", {"model=Evo"}), load_scenario("evo"));
  EXPECT_THAT([] { load_scenario("default", {"model=exact"}); }, throws_with("model: must be fair or evo"));
}

TEST(Scenario, AForkMayChangeTheModelSinceBothKeepTheSameState) {
  for (const auto& [from, to] :
       {std::pair("model=evo", "model=fair"), std::pair("model=fair", "model=evo")}) {
    World parent(load_scenario("default", {from, "organisms.initial_count=300", "resources.spawn_rate=50"}));
    parent.run(200);
    World fork = parent.fork({to}, {.validate_every = 1});
    World plain = parent.fork({to}, {.kernel = Kernel::reference});
    EXPECT_EQ(fork.snapshot(), parent.snapshot());
    for (World* it : {&parent, &fork, &plain}) it->run(200);
    EXPECT_EQ(fork.state_hash(), plain.state_hash());
    EXPECT_NE(fork.snapshot().organisms, parent.snapshot().organisms);
  }
}

TEST(Scenario, AllFaultsComeTogether) {
  EXPECT_THAT([] { parse_scenario("seed = -1\n[organisms]\nradios = 1\nmax_age = 0", {"timestep=fast"}); },
              testing::ThrowsMessage<InputError>(
                  testing::AllOf(testing::HasSubstr("seed"), testing::HasSubstr("radios"),
                                 testing::HasSubstr("max_age"), testing::HasSubstr("timestep"))));
}

TEST(Scenario, SettingsMadeInCodeAreCheckedAlike) {
  Settings settings{.timestep = 0, .life = LifeSettings{}};
  EXPECT_THAT([&] { World{settings}; }, throws_with("timestep"));
}

TEST(Scenario, ASizeRepeatsTheScene) {
  const Settings large = tiled(load_scenario("terrarium"), 6);
  const Settings one = load_scenario("terrarium");
  EXPECT_EQ(std::pair(large.width, large.height), std::pair(3 * one.width, 2 * one.height));
  EXPECT_EQ(large.terrain->fills.size(), 6 * one.terrain->fills.size());
  EXPECT_EQ(large.life->organisms.max_count, 6 * *one.life->organisms.max_count);
  EXPECT_EQ(large.life->resources.spawn_rate, 6 * one.life->resources.spawn_rate);
  EXPECT_EQ(count_of(World(tiled(load_scenario("dam-break"), 4)), "water"), 4U * 64 * 128);
}

TEST(Scenario, OnlyACloseNameIsSuggested) {
  const auto use = [](const std::string& name) {
    return [name] { load_scenario("dam-break", {"terrain.fill[0].material=" + name}); };
  };
  for (const char* far : {"fire", "wood", "salt", "smoke", "ice", "old sand"})
    EXPECT_THAT(use(far), throws_with("; define it, or use air, dirt, stone,")) << far;
  for (const char* near : {"wtaer", "watter", "wat"})
    EXPECT_THAT(use(near), throws_with("did you mean water?")) << near;
  for (const char* far : {"organisms.sped=1", "world.size=1"}) {
    EXPECT_THAT([&] { load_scenario("default", {far}); },
                testing::ThrowsMessage<InputError>(testing::EndsWith("unknown key")));
  }
}

}  // namespace
}  // namespace loam::test
