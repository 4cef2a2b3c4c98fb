#include <fstream>
#include <nlohmann/json.hpp>

#include "loam/result.hpp"
#include "sim/state/state_hash.hpp"
#include "tests/support/worlds.hpp"

namespace loam::test {
namespace {

using nlohmann::json;

json evo_cases() {
  return json::parse(std::ifstream(LOAM_SOURCE_DIR "/tests/data/evo_vectors.json"))["cases"];
}

json results_of(const World& world) {
  json results = json::parse(run_json(world, {}));
  results["kernel_xxh3"] = results["kernel_hash"];
  results["first_organism"] = nullptr;
  if (const Snapshot snapshot = world.snapshot(); !snapshot.organisms.empty()) {
    const Organism& it = snapshot.organisms.front();
    results["first_organism"] = {{"id", it.id},   {"x", it.x},          {"y", it.y},
                                 {"vx", it.vx},   {"vy", it.vy},        {"heading", it.heading},
                                 {"age", it.age}, {"energy", it.energy}};
  }
  return results;
}

class EvoVectors : public testing::TestWithParam<std::tuple<Kernel, unsigned>> {};

TEST_P(EvoVectors, MatchInEveryValueAndHash) {
  const auto [kernel, threads] = GetParam();
  ASSERT_EQ(evo_cases().size(), 15U);
  for (const json& vector : evo_cases()) {
    std::vector<std::string> changes;
    for (const auto& setting : vector["settings"].items())
      changes.push_back(setting.key() + '=' + setting.value().dump());
    // Small blocks let small worlds use the threads too.
    const bool is_small =
        vector["settings"].value("organisms.initial_count", 20) < 1000 && vector["ticks"] <= 1000;
    World world = Simulation::start({load_scenario("evo", changes)},
                                    {.options = {.threads = threads, .kernel = kernel},
                                     .schedule = is_small ? jobs::Schedule::eager : jobs::Schedule::normal,
                                     .block_size = is_small && threads > 1 ? 7U : 0U});
    world.run(vector["ticks"]);
    const json results = results_of(world);
    for (const auto& expected : vector["expect"].items())
      EXPECT_EQ(results.at(expected.key()), expected.value()) << vector["name"] << ' ' << expected.key();
    EXPECT_EQ(describe(world.validate()), "") << vector["name"];
  }
}

INSTANTIATE_TEST_SUITE_P(With, EvoVectors,
                         testing::Combine(testing::Values(Kernel::tuned, Kernel::reference),
                                          testing::Values(1, 2, 3, 8)),
                         [](const auto& way) {
                           return (std::get<0>(way.param) == Kernel::tuned ? "Tuned" : "Reference") +
                                  std::to_string(std::get<1>(way.param));
                         });

// The hashes are those of a separate, plain implementation of the model.
TEST(Evo, IsExactFarFromItsDefaults) {
  struct Case {
    std::uint64_t ticks;
    std::vector<std::string> changes;
    std::string hash;
  };
  const std::vector<Case> cases{
      {300, {"timestep=0.037"}, "bb4a61ad709854ce6b1bc9fe9b3cd504"},
      {300, {"world.width=1500", "world.height=90"}, "54bb5b1da8e5b3f6caaf8e727f003ead"},
      {300,
       {"organisms.max_speed=900", "organisms.sensor_radius=40", "organisms.movement_cost=0.000001"},
       "3db40d216e39f5d8b1e8ccd291f34f2e"},
      {200,
       {"world.width=1e12", "world.height=3e11", "organisms.sensor_radius=9e10", "organisms.max_speed=4e10",
        "organisms.radius=1e10", "organisms.movement_cost=0"},
       "7bd0688451fb3ea902219bd8b0e56689"},
      {200,
       {"world.width=1e-9", "world.height=2e-9", "organisms.sensor_radius=2e-10", "organisms.max_speed=5e-11",
        "organisms.radius=1e-11", "resources.radius=1e-11"},
       "1223806bd50cc16738717b5166373780"},
      {200, {"world.width=1e7", "world.height=1e7"}, "191f925e7e3656b61a355376b20481bc"},
  };
  for (const auto& [ticks, changes, hash] : cases) {
    for (const Kernel kernel : {Kernel::tuned, Kernel::reference}) {
      World world(load_scenario("evo", changes), {.kernel = kernel});
      world.run(ticks);
      EXPECT_EQ(kernel_hash(Simulation::of(world).layers()), hash) << changes.front();
    }
  }
}

}  // namespace
}  // namespace loam::test
