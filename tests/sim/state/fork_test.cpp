#include "core/dice.hpp"
#include "studies/verify.hpp"
#include "tests/support/worlds.hpp"

namespace loam::test {
namespace {

using Changes = std::vector<std::string>;

World grown(const std::string& name, std::uint64_t ticks, const Changes& changes = {}) {
  World world(load_scenario(name.ends_with(".toml") ? LOAM_SOURCE_DIR "/tests/data/" + name : name, changes));
  world.run(ticks);
  return world;
}

std::string hash_after(World world, std::uint64_t ticks) {
  world.run(ticks);
  EXPECT_THAT(world.validate(), testing::IsEmpty());
  return world.state_hash();
}

TEST(Fork, WithoutAChangeGoesOnAsItsParentDoes) {
  for (const char* name : {"default", "pond.toml", "wildlife.toml", "dam-break"}) {
    const World parent = grown(name, 80);
    EXPECT_EQ(hash_after(parent.fork(), 80), grown(name, 160).state_hash());
    EXPECT_EQ(hash_after(parent.fork({"seed=1"}), 80), grown(name, 160).state_hash());
  }
}

TEST(Fork, ASeedKeepsAllThatIsThereAndChangesWhatFollows) {
  for (const char* name : {"default", "pond.toml", "wildlife.toml"}) {
    const World parent = grown(name, 80);
    EXPECT_EQ(parent.fork({"seed=2"}).snapshot(), parent.snapshot());
    const auto later = [&](const char* seed) {
      World fork = parent.fork({seed});
      fork.run(100);
      return fork.snapshot();
    };
    EXPECT_EQ(later("seed=2"), later("seed=2"));
    EXPECT_NE(later("seed=2").resources, later("seed=3").resources);
  }
}

TEST(Fork, AtTickZeroItIsTheWorldWithThoseSettings) {
  for (const char* change :
       {"organisms.max_speed=9", "organisms.sensor_radius=7", "organisms.max_energy=1000",
        "resources.energy_value=55", "resources.spawn_rate=0", "reproduction.mutation=0.5",
        "materials.water.drag=0.1"}) {
    for (const char* name : {"pond.toml", "wildlife.toml"})
      EXPECT_EQ(hash_after(grown(name, 0).fork({change}), 100), grown(name, 100, {change}).state_hash())
          << name << change;
  }
}

TEST(Fork, ALaterFillActsAsIfItHadAlwaysBeenListed) {
  const std::string flood = "terrain.fill[+]={material='water',x=0,y=50,width=150,height=9,fraction=0.5";
  const std::string unbroken = grown("pond.toml", 150, {flood + ",at=81}"}).state_hash();
  EXPECT_EQ(hash_after(grown("pond.toml", 80).fork({flood + ",at=81}"}), 70), unbroken);
  EXPECT_EQ(hash_after(grown("pond.toml", 80).fork({flood + "}"}), 70), unbroken)
      << "without at, it is the next tick";
  EXPECT_EQ(grown("pond.toml", 80).fork({flood + ",every=1000}"}).settings().terrain->fills.back().at, 81U);
  EXPECT_EQ(hash_after(grown("pond.toml", 80).fork({"terrain.fill[0].until=80"}), 70),
            grown("pond.toml", 150, {"terrain.fill[0].until=80"}).state_hash());
}

TEST(Fork, ADroughtIsNotFedByWhatTheCapHeldBack) {
  const World parent = grown("default", 500, {"resources.spawn_rate=100"});
  ASSERT_GT(parent.life()->spawn_carry, 1000);
  World dry = parent.fork({"resources.spawn_rate=0"});
  dry.run(300);
  EXPECT_EQ(dry.life()->metrics.resources_spawned, parent.life()->metrics.resources_spawned);
}

TEST(Fork, ACapMayFallBelowWhatTheWorldBeganWith) {
  const World parent = grown("default", 900, {"resources.spawn_rate=0"});
  ASSERT_LT(parent.life()->resources, 50U);
  Settings expected = parent.settings();
  expected.life->resources.initial_count = expected.life->resources.max_count = 50;
  EXPECT_EQ(parent.fork({"resources.max_count=50"}).settings(), expected);
}

TEST(Fork, TheLivingKeepTheirRatioToTheFoundersTraits) {
  const World parent = grown("pond.toml", 400);
  ASSERT_GT(parent.census().spread.speed, 0);
  std::vector<Organism> expected = parent.snapshot().organisms;
  for (Organism& it : expected) it.traits.speed = 12 * (it.traits.speed / 6);
  EXPECT_EQ(parent.fork({"organisms.max_speed=12"}).snapshot().organisms, expected);
}

TEST(Fork, ADefaultReachesTheSpeciesThatHadIt) {
  const World parent = grown("wolf-sheep", 5);
  const World fork = parent.fork({"organisms.radius=1"});
  EXPECT_EQ(fork.settings().life->species[0].organisms.radius, 1);
  EXPECT_EQ(fork.settings().life->species[1].organisms.radius, 2);
  EXPECT_THAT([&] { parent.fork({"organisms.max_speed=1"}); },
              throws_with("every species has its own; change species.sheep.max_speed"));
  const World but_wolves = parent.fork({"organisms.max_age=77", "species.Wolf.max_age=1e15"});
  EXPECT_EQ(but_wolves.settings().life->species[0].organisms.max_age, 77);
  EXPECT_EQ(but_wolves.settings().life->species[1].organisms.max_age, 1e15);
}

TEST(Fork, WhatContradictsTheStateOrCanHaveNoEffectIsRefused) {
  const World pond = grown("pond.toml", 80);
  const World wild = grown("wildlife.toml", 80);
  const World open = grown("default", 5);
  const auto refuses = [](const World& parent, const Changes& changes, const std::string& words) {
    EXPECT_THAT([&] { parent.fork(changes); }, throws_with(words));
  };
  refuses(pond, {"world.width=200"}, "keeps the world's size");
  refuses(pond, {"timestep=0.2"}, "the clock counts in it");
  refuses(wild, {"species.mole.initial_count=0"}, "only when a world is created");
  refuses(pond, {"organisms.initial_count=9"}, "only when a world is created");
  refuses(pond, {"organisms.max_count=3"}, "organisms.max_count: 3 is below the");
  refuses(pond, {"resources.max_count=0"}, "resources.max_count: 0 is below the");
  refuses(pond, {"organisms.initial_energy=5", "organisms.max_energy=5"}, "that an organism holds");
  refuses(pond, {"terrain.caverns.roll=1"}, "only when a world is created");
  refuses(pond, {"terrain.image=cave.png"}, "a saved one has its cells");
  refuses(pond, {"terrain.fill[+]={material='oil',x=0,y=0,width=1,height=1,at=80}"},
          "the clock already reads 80");
  refuses(pond, {"species.a={}"}, "cannot add one");
  refuses(wild, {"species.mole.brain.hidden=3"}, "would not fit");
  refuses(wild, {"species.mole.behavior=forage"}, "would not fit");
  refuses(open, {"terrain.generator=empty"}, "cannot add it");
  refuses(open, {"organisms.max_sped=3"}, "did you mean organisms.max_speed?");
}

TEST(Fork, AnyMixOfChangesIsValidAndAgreesInEveryWay) {
  const Changes menu{"seed=9",
                     "organisms.max_energy=3000",
                     "organisms.max_speed=0",
                     "organisms.sensor_radius=40",
                     "organisms.max_age=9",
                     "resources.energy_value=1e-3",
                     "resources.radius=3",
                     "events.capacity=2",
                     "events.detail=verbose",
                     "reproduction.enabled=false",
                     "reproduction.neutral=true",
                     "materials.water.phase=solid",
                     "materials.dirt.phase=powder",
                     "materials.stone.phase=liquid",
                     "materials.oil.density=3000",
                     "materials.water.reach=0",
                     "materials.steam={phase='gas',density=0.5}",
                     "reactions[+]={between=['dirt','air'],become=['sand','water'],chance=0.1}"};
  for (int seed = 0; seed < 8; ++seed) {
    Changes changes{"ticks=75"};
    for (int i = 0; i < std::ssize(menu); ++i) {
      if (Dice(seed).with(i).chance(0.35)) changes.push_back(menu[i]);
    }
    const World fork = grown(seed % 2 == 0 ? "pond.toml" : "wildlife.toml", 60).fork(changes);
    const std::vector<studies::Way> ways{
        {"tuned"}, {"reference", {{.kernel = Kernel::reference}}}, {"resumed", {}, true}};
    const auto is_valid = [](std::span<World> worlds) { return worlds[0].validate().empty(); };
    const studies::Verification result = studies::verify(Simulation::of(fork).saved(), ways, is_valid);
    EXPECT_TRUE(result.tick == 75 && result.divergences.empty()) << testing::PrintToString(changes);
  }
}

TEST(Ancestry, IsWhatTheEventsTellThroughEditsForksAndCheckpoints) {
  for (const char* name : {"pond.toml", "wildlife.toml"}) {
    Recording recording;
    World world =
        Simulation::start({grown(name, 0).settings()}, {.options = recording.options(), .block_size = 5});
    world.run(150);
    const Organism first = world.snapshot().organisms.front();
    world.add_organism({first.x, first.y});
    world.remove_organisms(std::array{first.id});
    world = World::from_bytes(world.fork({"seed=2"}).to_bytes(), recording.options());
    world.run(150);

    std::map<EntityId, Ancestry> told;
    for (const Event& it : recording.of(EventType::organism_born))
      told[it.organism] = {it.parent, it.parent == no_entity ? it.organism : told.at(it.parent).founder,
                           it.tick};
    std::vector<Ancestry> expected;
    for (const Organism& it : world.snapshot().organisms) expected.push_back(told.at(it.id));
    EXPECT_GT(world.census().max_generation, 1U);
    EXPECT_EQ(world.ancestry(), expected);
  }
}

TEST(Ancestry, OfTheFirstReleaseHasBirthsAndOnlyFoundersKnowTheirFounder) {
  const World old = World::load(LOAM_SOURCE_DIR "/tests/data/0.1.0/breeders.loam");
  // As 0.2.0 records them in a run of breeders.toml.
  const std::vector<Ancestry> expected{
      {.founder = 20}, {.founder = 21}, {.founder = 22}, {.founder = 23}, {.founder = 24}, {.founder = 25},
      {.founder = 26}, {.founder = 27}, {.born = 20},    {.born = 20},    {.born = 20},    {.born = 20},
      {.born = 20},    {.born = 29},    {.born = 30},    {.born = 85},    {.born = 248}};
  EXPECT_EQ(old.ancestry(), expected);
}

}  // namespace
}  // namespace loam::test
