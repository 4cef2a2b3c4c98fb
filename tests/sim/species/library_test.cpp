#include <cmath>

#include "tests/sim/species/menagerie.hpp"
#include "tests/support/scratch_folder.hpp"

namespace loam::test {
namespace {

using testing::ElementsAre;

std::vector<EntityId> ids_in(const std::vector<OrganismColumns>& blocks) {
  std::vector<EntityId> ids;
  for (const OrganismColumns& block : blocks) ids.insert(ids.end(), block.id.begin(), block.id.end());
  return ids;
}

TEST(SpeciesController, SteersOneSpeciesOrAllAndReadsItsGenes) {
  const auto by_gene = [](const Perception& seen, const Random& /*random*/, const Steering& steering) {
    for (std::size_t i = 0; i < seen.size(); ++i)
      steering.thrust[i] = seen.genes.size() == 2 ? seen.genes(i, 1) : 0;
  };
  for (const char* steered : {"Cat", ""}) {
    World world(menagerie("species = { dog = {}, cat.genes = 2 }", {"organisms.max_speed=8"}), {},
                Controller{"genetic", by_gene, steered});
    world.add_organisms(std::array{Newcomer{.species = "cat", .position = {9, 9}, .genes = {-1, 0.25}},
                                   Newcomer{"dog", {9, 9}}});
    world.step();
    EXPECT_EQ(living(world, 0)->vx, 2);
    EXPECT_NEAR(std::hypot(living(world, 1)->vx, living(world, 1)->vy), *steered == 0 ? 0 : 4, 1e-12);
  }
}

TEST(SpeciesController, ThatDoesNotFitIsRefused) {
  const auto idle = [](auto&... /*all*/) {};
  EXPECT_THAT([&] { World(menagerie("species.wolf = {}"), {}, Controller{"a", idle, "wolv"}); },
              throws_with("did you mean wolf?"));
  EXPECT_THAT([&] { World(barren(), {}, Controller{"a", idle, "wolf"}); }, throws_with("no species"));
}

TEST(SpeciesViews, AscendByIdTogetherAndApart) {
  World world(menagerie("world.wrap = true\nspecies = { a = {}, b.sensor_radius = 9 }"));
  for (const char* name : {"b", "a", "b"}) release(world, name, {1, 1});
  release(world, "a", {498, 1});
  EXPECT_THAT(ids_in(world.organisms()), ElementsAre(0, 1, 2, 3));
  EXPECT_THAT(world.organisms().at(0).species, ElementsAre(1, 0, 1, 0));
  EXPECT_THAT(ids_in(world.organisms_of("b")), ElementsAre(0, 2));
  EXPECT_EQ(world.census_of("b").mean.sight, 9);
  EXPECT_EQ(world.organisms_near({499, 1}, 1e6).size(), 4U);
  EXPECT_EQ(world.organisms_near({0, 1}, 2).back().id, 3U);
  world.remove_organisms(std::array<EntityId, 2>{3, 0});
  EXPECT_THAT(ids_in(world.organisms()), ElementsAre(1, 2));
  EXPECT_EQ(world.organisms_near({0, 1}, 2).size(), 2U);
}

TEST(SpeciesEvents, ThatAreRetainedAreTheLastOfThoseThatAListenerHears) {
  for (const int capacity : {0, 7, 900, 100'000}) {
    Recording recording;
    const Settings settings =
        load_scenario("wolf-sheep", {fmt::format("events.capacity={}", capacity), "events.detail=verbose"});
    World heard(settings, recording.options());
    World unheard(settings);
    for (World* world : {&heard, &unheard}) world->run(45);
    std::vector<Event> retained;
    for (const auto part : unheard.events()) retained.insert(retained.end(), part.begin(), part.end());
    ASSERT_EQ(recording.events.size(), unheard.life()->events_emitted);
    EXPECT_TRUE(std::ranges::equal(
        retained, std::span(recording.events).last(std::min<std::size_t>(capacity, recording.events.size()))))
        << capacity;
    EXPECT_EQ(recording.of(EventType::prey_consumed).size(), unheard.life()->metrics.deaths_by_predation);
  }
}

class Edits : public testing::TestWithParam<const char*> {};

TEST_P(Edits, GoThroughTheLedgerAndACheckpoint) {
  Recording recording;
  World world(menagerie(GetParam(), {"organisms.initial_count=900"}), recording.options());
  const EntityId fast = world.add_organisms(
      std::array{Newcomer{.position = {200, 200}, .energy = 7, .traits = Traits{40, 1, 0, 0}}});
  std::vector<EntityId> doomed;
  for (EntityId id = 0; id < 900; ++id) {
    if (id % 9 != 4) doomed.push_back(id);
  }
  world.remove_organisms(doomed);
  world.set_energy(4, 99);
  world.set_energy(13, 0);
  EXPECT_EQ(describe(world.validate()), "");
  EXPECT_EQ(recording.of(EventType::organism_died).at(799).cause, Cause::edit);

  const ScratchFolder folder;
  world.save(folder / "a.loam");
  World resumed = World::load(folder / "a.loam");
  for (World* it : {&world, &resumed}) it->step();
  EXPECT_EQ(resumed.state_hash(), world.state_hash());
  EXPECT_EQ(living(resumed, fast)->x, 202);
  EXPECT_EQ(living(resumed, fast)->energy, 7);
  EXPECT_EQ(living(resumed, 4)->energy, 99);
  EXPECT_EQ(resumed.life()->population, 100U);
  EXPECT_EQ(resumed.life()->metrics.deaths_by_edit, 800U);
  EXPECT_EQ(resumed.life()->metrics.deaths_by_starvation, 1U);

  world.remove_organisms(ids_in(world.organisms()));
  EXPECT_TRUE(world.is_extinct());
  world.step();
  EXPECT_EQ(describe(world.validate()), "");
}

TEST_P(Edits, RemoveFoodThatThenNobodyEats) {
  Recording recording;
  World world(menagerie(GetParam(), {"organisms.initial_count=0"}), recording.options());
  const EntityId near = world.add_resources(std::array{Point{110, 100}, Point{90, 130}});
  world.add_organism({100, 100});
  world.step();
  EXPECT_THAT([&] { world.remove_resources(std::array{near, near}); }, throws_with("twice"));
  EXPECT_THAT([&] { world.remove_resources(std::array{near, near + 2}); },
              throws_with("no resource has the id"));
  world.remove_resources(std::array{near});
  EXPECT_THAT([&] { world.remove_resources(std::array{near}); }, throws_with("no resource has the id"));
  EXPECT_EQ(recording.of(EventType::resource_lost).at(0).cause, Cause::edit);

  World resumed = World::from_bytes(world.to_bytes());
  for (World* it : {&world, &resumed}) it->run(60);
  EXPECT_EQ(resumed.state_hash(), world.state_hash());
  EXPECT_EQ(describe(resumed.validate()), "");
  EXPECT_EQ(resumed.life()->metrics.resources_removed, 1U);
  ASSERT_EQ(recording.of(EventType::resource_consumed).size(), 1U);
  EXPECT_EQ(recording.of(EventType::resource_consumed)[0].resource, near + 1);
}

TEST_P(Edits, ThatDoNotFitNameTheCauseAndChangeNothing) {
  World world(menagerie(GetParam(), {"organisms.initial_count=2", "organisms.max_count=4"}));
  const std::string before = world.state_hash();
  const auto adding = [&](const Newcomer& it) {
    return [&world, it] { world.add_organisms(std::array{Newcomer{}, it}); };
  };
  EXPECT_THAT(adding({.species = "yeti"}), throws_with("yeti"));
  EXPECT_THAT(adding({.position = {-1, 0}}), throws_with("outside the world"));
  EXPECT_THAT(adding({.energy = 101}), throws_with("energy must be from 0 to 100, not 101"));
  EXPECT_THAT(adding({.traits = Traits{.sight = NAN}}), throws_with("sight must be"));
  EXPECT_THAT(adding({.genes = {0.5}}), throws_with("has 0 genes, not 1"));
  EXPECT_THAT([&] { world.add_organisms(std::vector<Newcomer>(3)); }, throws_with("max_count = 4"));
  EXPECT_THAT([&] { world.remove_organisms(std::vector<EntityId>{0, 5}); },
              throws_with("no living organism has the id 5"));
  EXPECT_THAT([&] { world.remove_organisms(std::vector<EntityId>{1, 1}); }, throws_with("twice"));
  EXPECT_THAT([&] { world.set_energy(0, INFINITY); }, throws_with("energy must be"));
  EXPECT_EQ(world.state_hash(), before);
}

INSTANTIATE_TEST_SUITE_P(World, Edits, testing::Values("", "species.a = {}"),
                         [](const auto& it) { return it.index == 0 ? "WithoutSpecies" : "WithSpecies"; });

}  // namespace
}  // namespace loam::test
