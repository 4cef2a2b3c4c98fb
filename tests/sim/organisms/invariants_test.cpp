#include <functional>
#include <limits>

#include "sim/organisms/life.hpp"
#include "sim/state/state_hash.hpp"
#include "tests/support/worlds.hpp"

namespace loam::test {
namespace {

OrganismBlock& first_block(Life& life) { return life.populations[0].organisms.blocks()[0]; }

TEST(Stores, RefuseAnIdThatDoesNotAscend) {
  for (const char* name : {"default", "wolf-sheep"}) {
    Origin saved = Simulation::of(World(load_scenario(name))).saved();
    std::vector<EntityId>& ids = saved.state->find(StateTable::organisms, "id")->as<EntityId>();
    ids.back() = ids.front();
    EXPECT_THAT([&] { Simulation::start(saved); }, throws_with("ids must ascend"));
  }
  ResourceStore resources;
  resources.remove(resources.append({.id = 5}));
  EXPECT_THAT([&] { resources.append({.id = 4}); }, throws_with("ids must ascend"));
  EXPECT_EQ(resources.size(), 0U);
}

TEST(Invariants, HoldASavedSpeciesToItsSettings) {
  const auto refusal_of = [](StateTable table, const char* name, auto damage) {
    Origin saved = Simulation::of(World(load_scenario(LOAM_SOURCE_DIR "/tests/data/wildlife.toml"))).saved();
    damage(*saved.state->find(table, name));
    return [saved] { Simulation::start(saved); };
  };
  EXPECT_THAT(
      refusal_of(StateTable::organisms, "species", [](SavedField& it) { it.as<std::uint8_t>()[3] = 2; }),
      throws_with("organisms.species cannot be 2"));
  EXPECT_THAT(
      refusal_of(StateTable::organisms, "species", [](SavedField& it) { it.as<std::uint8_t>()[3] = 1; }),
      throws_with("the species add up to the world"));
  EXPECT_THAT(
      refusal_of(StateTable::genomes, "number", [](SavedField& it) { it.as<std::int16_t>().pop_back(); }),
      throws_with("genomes have 440 numbers, not 439"));
  EXPECT_THAT(
      refusal_of(StateTable::species, "prey_consumed", [](SavedField& it) { ++it.as<std::uint64_t>()[1]; }),
      throws_with("each victim has one eater"));
}

TEST(Invariants, EachIsBrokenByItsOwnFault) {
  struct Fault {
    std::string report;
    std::function<void(Life&)> plant;
  };
  constexpr double infinity = std::numeric_limits<double>::infinity();
  const std::vector<Fault> faults{
      {"ids ascend: organism 100", [](Life& it) { first_block(it).id[1] = 100; }},
      {"every number is finite: organism 101 has vx", [](Life& it) { first_block(it).vx[1] = infinity; }},
      {"every number is finite: spawn_carry", [](Life& it) { it.totals.spawn_carry = infinity; }},
      {"no amount is negative: organism 100 has age", [](Life& it) { first_block(it).age[0] = -1; }},
      {"no amount is negative: organism 100 has energy", [](Life& it) { first_block(it).energy[0] = -1; }},
      {"no amount is negative: resource",
       [](Life& it) { it.food.store.set(it.food.store.oldest(), {.x = 1, .y = 1, .remaining = -1}); }},
      {"no amount is negative: energy_wasted", [](Life& it) { it.totals.metrics.energy_wasted = -1; }},
      {"positions lie in the world: organism 102", [](Life& it) { first_block(it).y[2] = 500.001; }},
      {"traits are in range: organism 100 has sight", [](Life& it) { first_block(it).sight[0] = -1; }},
      {"energy is at most max_energy", [](Life& it) { first_block(it).energy[0] = 100.001; }},
      {"headings are wrapped", [](Life& it) { first_block(it).heading[0] = 7; }},
      {"extinction is not in the future", [](Life& it) { it.totals.extinction_tick = 99; }},
      {"extinction means that nobody lives", [](Life& it) { it.totals.extinction_tick = 1; }},
      {"the caps hold", [](Life& it) { it.food.store.extend(200, 1000); }},
      {"the counters agree with the stores: 20 organisms were born and 1 died",
       [](Life& it) { ++it.totals.metrics.deaths_by_age; }},
      {"the counters agree with the stores: 104 resources",
       [](Life& it) { it.food.store.remove(it.food.store.oldest()); }},
      {"the counters agree with the stores: 124 ids", [](Life& it) { ++it.totals.next_id; }},
      {"energy balances: the organisms hold +0.0001",
       [](Life& it) { first_block(it).energy[3] += 0.000105; }},
      {"energy balances: the organisms hold -", [](Life& it) { ++it.totals.ledger.eaten; }},
      {"energy balances: children got",
       [](Life& it) { it.totals.ledger.inherited += 999, it.totals.ledger.spent += 999; }},
  };
  for (const auto& [report, plant] : faults) {
    World world(load_scenario("default"));
    world.run(20);
    ASSERT_EQ(describe(world.validate()), "");
    plant(*Simulation::of(world).life);
    EXPECT_THAT(describe(world.validate()), testing::HasSubstr(report));
    EXPECT_THAT(describe(world.validate()), testing::HasSubstr(report)) << "validate() repaired it";
  }
}

TEST(Invariants, AreCheckedEveryNTicks) {
  World world(load_scenario("default"), {.validate_every = 10});
  world.run(12);
  first_block(*Simulation::of(world).life).energy[0] -= 1;
  world.run(7);
  EXPECT_THAT([&] { world.step(); }, throws_with<SimulationError>("invalid at tick 20:\n  energy balances"));
}

TEST(StateHash, CoversWhatTheKernelHashLeavesOut) {
  const std::vector<std::function<void(Life&)>> changes{
      [](Life& it) { it.totals.spawn_carry += 0.5; },
      [](Life& it) { it.totals.next_id += std::uint64_t{1} << 32; },
      [](Life& it) { first_block(it).id[19] += std::uint64_t{1} << 32; },
      [](Life& it) { first_block(it).wander[0] += 1; },
      [](Life& it) { ++first_block(it).generation[0]; },
  };
  const World untouched(load_scenario("default"));
  for (const auto& change : changes) {
    World world(load_scenario("default"));
    change(*Simulation::of(world).life);
    EXPECT_EQ(kernel_hash(Simulation::of(world).layers()), kernel_hash(Simulation::of(untouched).layers()));
    EXPECT_NE(world.state_hash(), untouched.state_hash());
  }
}

TEST(StateHash, RefusesANumberThatIsNotFinite) {
  World world(load_scenario("default"));
  first_block(*Simulation::of(world).life).x[0] = std::numeric_limits<double>::quiet_NaN();
  EXPECT_THAT([&] { world.state_hash(); }, throws_with<SimulationError>("not finite"));
}

}  // namespace
}  // namespace loam::test
