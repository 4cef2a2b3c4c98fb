// A program written against 0.1.0 that calls each of its public functions and names each member. Later
// releases must compile it and pass. Its checksums are those of the releases that saved the files.
//
// The arguments are the folder tests/data, and a file that it may write.

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <iostream>
#include <loam/controller.hpp>
#include <loam/error.hpp>
#include <loam/events.hpp>
#include <loam/matter.hpp>
#include <loam/scenario.hpp>
#include <loam/settings.hpp>
#include <loam/snapshot.hpp>
#include <loam/version.hpp>
#include <loam/world.hpp>
#include <numeric>
#include <utility>

namespace {

int failures = 0;

void expect(bool holds, const std::string& what) {
  if (holds) return;
  std::cerr << "Wrong: " << what << '\n';
  ++failures;
}

// The state hash may differ between releases, and this does not.
double checksum_of(const loam::World& world) {
  double sum = 0;
  for (const loam::Organism& it : world.snapshot().organisms) sum += it.x + it.y + it.heading + it.energy;
  return sum;
}

template <class Error>
bool throws(const std::function<void()>& work) {
  try {
    work();
  } catch (const Error&) {
    return true;
  }
  return false;
}

// Members are given by position, so that one put between them shows.
loam::Settings breeders() {
  const loam::OrganismSettings organisms{30, 500, 50, 100, 5, 20, 3, 60, 1.5, 0.5, 0.005, 600, 0.25};
  const loam::ResourceSettings resources{100, 200, 4, 30, 3};
  const loam::EventSettings events{64, loam::EventDetail::essential};
  const loam::ReproductionSettings reproduction{true, 0.8, 0.5, 10, 0.1, 0.002, 0.005, 0.02, 0.01, false};
  return {7, 1000, 0.1, 400, 300, loam::LifeSettings{organisms, resources, events, reproduction}, {}};
}

loam::Settings salt_pan() {
  loam::Matter matter = loam::built_in_matter();
  matter.materials.push_back({"salt", loam::Phase::powder, 2100, 8, 0xffffff, "S", "", 0, 0, 0, 2});
  matter.reactions.push_back({{"salt", "lava"}, {"obsidian", "lava"}, 0.5});
  const loam::CavernSettings caverns{0.95, 10, 12,   23,  0.02, 3,   6,    0.7, 80,   150, 0.003,
                                     true, 64, 0.09, 0.8, 0.4,  0.2, 0.12, 0.1, 0.75, 0.2};
  const loam::Fill floor{"stone", 0, 0, 100, 4, 1, "", 0, 0};
  return {1, 10, 0.1, 100, 70, {}, loam::TerrainSettings{loam::Generator::empty, caverns, matter, {floor}}};
}

void steer(const loam::Perception& seen, const loam::Random& random, const loam::Steering& steering) {
  for (std::size_t i = 0; i < seen.size(); ++i) {
    const double veer = (random.unit(seen.id[i], seen.tick % 2) - 0.5) * seen.timestep;
    steering.turn[i] = seen.food_distance[i] <= seen.sight[i] ? seen.food_bearing[i] : veer;
    steering.thrust[i] = seen.energy[i] < 90 ? 1 : 0.25;
  }
}

void read_and_write_settings() {
  const loam::Settings settings = loam::load_scenario("default", {"seed=9"});
  expect(settings.seed == 9 && settings.ticks == 1000 && settings.timestep == 0.1, "a built-in");
  expect(loam::load_scenario("famine").life.has_value(), "a built-in without changes");
  const loam::Settings whole = loam::World(settings).settings();
  expect(loam::parse_scenario(loam::scenario_text(settings)) == whole, "settings as text and back");
  expect(loam::parse_scenario("[terrain]", {"world.width=64"}, "mine").width == 64, "text with a change");
  expect(throws<loam::InputError>([] { loam::parse_scenario("seed = -1"); }), "a fault");
  expect(!loam::version.empty() && loam::max_materials >= 250 && loam::max_reach >= 64, "the constants");
}

void read_organisms(const loam::World& world) {
  const loam::Snapshot snapshot = world.snapshot();
  std::vector<loam::Organism> listed;
  for (const loam::OrganismColumns& it : world.organisms()) {
    for (std::size_t i = 0; i < it.size(); ++i) {
      const loam::Traits traits{it.speed[i], it.sight[i], it.turn_rate[i], it.wander[i]};
      listed.push_back({it.id[i], it.x[i], it.y[i], it.vx[i], it.vy[i], it.heading[i], it.age[i],
                        it.energy[i], traits, it.generation[i]});
    }
  }
  expect(snapshot.tick == world.tick() && snapshot.organisms == listed, "the columns");
  std::vector<loam::Resource> food;
  world.for_each_resource(
      [&](const loam::Resource& it) { food.push_back({it.id, it.x, it.y, it.remaining}); });
  expect(snapshot.resources == food && snapshot.cells.empty(), "the resources");

  const loam::Organism& last = listed.back();
  expect(world.organisms_near({last.x, last.y}, 0).back() == last, "organisms nearby");
  expect(world.resources_near({food[3].x, food[3].y}, 1).front() == food[3], "resources nearby");

  const loam::LifeSummary life = *world.life();
  expect(life.population == listed.size() && life.resources == food.size() && life.next_id > last.id &&
             life.spawn_carry < 1 && !life.extinction_tick && !world.is_extinct(),
         "the summary");
  const loam::Census census = world.census();
  expect(census.max_generation > 0 && census.mean_generation > 0 && std::abs(census.mean.speed - 20) < 2 &&
             census.spread.sight > 0 && census.mean.turn_rate > 0 && census.mean.wander > 0 &&
             census.swimmers == 0,
         "the census");
}

void read_events(const loam::World& world, const std::vector<loam::Event>& heard) {
  using enum loam::EventType;
  loam::Metrics sum;
  for (const loam::Event& event : heard) {
    sum.organisms_born += event.type == organism_born ? 1 : 0;
    sum.deaths_by_starvation += event.type == organism_died && event.cause == loam::Cause::starvation ? 1 : 0;
    sum.deaths_by_age += event.cause == loam::Cause::age ? 1 : 0;
    sum.deaths_by_hazard += event.cause == loam::Cause::hazard ? 1 : 0;
    sum.deaths_by_burial += event.cause == loam::Cause::burial ? 1 : 0;
    sum.resources_spawned += event.type == resource_spawned ? 1 : 0;
    sum.resources_consumed += event.type == resource_consumed ? 1 : 0;
    sum.resources_lost += event.type == resource_lost ? 1 : 0;
    sum.cells_dug += event.type == cell_dug ? 1 : 0;
    sum.energy_consumed += event.gained;
    sum.energy_wasted += event.wasted;
  }
  // The world adds energies in fixed point, so that their order does not matter.
  const loam::Metrics metrics = world.life()->metrics;
  expect(std::abs(sum.energy_consumed - metrics.energy_consumed) +
                 std::abs(sum.energy_wasted - metrics.energy_wasted) <
             1e-4,
         "the energies");
  sum.energy_consumed = metrics.energy_consumed;
  sum.energy_wasted = metrics.energy_wasted;
  expect(sum == metrics && heard.size() == world.life()->events_emitted, "the metrics");
  const auto [older, newer] = world.events();
  expect(older.size() + newer.size() == 64 && older.front() == heard[heard.size() - 64], "retained events");
  const loam::Event& first = heard.front();
  expect(first.tick == 0 && first.resource == 0 && first.organism == loam::no_entity &&
             first.parent == loam::no_entity && first.cause == loam::Cause::none && first.position.x > 0 &&
             first.from == loam::Point{} && first.amount + first.previous + first.current == 0,
         "the first event");
  // A checkpoint holds these as numbers.
  static_assert(organism_moved == loam::EventType{1} && energy_changed == loam::EventType{3});
  static_assert(loam::Cause::consumption == loam::Cause{1} && loam::Cause::metabolism == loam::Cause{2});
}

void run_organisms(const std::filesystem::path& file) {
  std::vector<loam::Event> heard;
  const loam::EventListener listener = [&](const loam::Event& event) { heard.push_back(event); };
  loam::World world(breeders(), {2, loam::Kernel::tuned, "scalar", true, 50, listener});
  world.step();
  expect(world.work().organism_ticks == 30, "the work");
  const loam::EntityId id = world.add_organism({10, 20}, 1.5);
  expect(world.add_resource({12, 22}) == id + 1 && world.add_organism({5, 5}) == id + 2, "new ids");
  expect(throws<loam::InputError>([&] { world.add_resource({-1, 0}); }), "an edit outside the world");
  world.run(399);
  expect(world.tick() == 400 && world.time() == 40 && !world.terrain(), "the clock");
  read_organisms(world);
  read_events(world, heard);
  for (const loam::Violation& broken : world.validate()) expect(false, broken.invariant + broken.detail);

  world.save(file);
  const loam::World moved(std::move(world));
  world = loam::World::load(file, {.kernel = loam::Kernel::reference});
  expect(world.snapshot() == moved.snapshot() && world.state_hash() == moved.state_hash(),
         "saving and loading");
}

void run_terrain() {
  loam::World world(salt_pan(), {.threads = 1, .sleep = true});
  loam::SeenChunks seen;
  expect(world.changed_chunks(seen).size() == 4 && world.changed_chunks(seen).empty(), "the first chunks");
  world.paint({.material = "salt", .x = 70, .y = 30});
  world.run(60);
  expect(world.material_at(70, 4).name == "salt" && world.material_at(70, 4).glyph == "S", "a fallen grain");
  const loam::Chunk chunk = world.changed_chunks(seen).at(0);
  expect(chunk.x == 64 && chunk.y == 0 && chunk.width == 36 && chunk.height == loam::Chunk::side &&
             chunk.at(6, 4) == chunk.palette[chunk.cells[4 * loam::Chunk::side + 6]] &&
             chunk.at(6, 4).phase == loam::Phase::powder,
         "its chunk");
  const loam::TerrainSummary terrain = *world.terrain();
  expect(std::accumulate(terrain.counts.begin(), terrain.counts.end(), std::uint64_t{0}) == 7000 &&
             terrain.counts.back() == 1 && terrain.awake_chunks == 0 && terrain.settled_tick >= 26,
         "the terrain in figures");
  expect(world.work().cell_moves == 26 && world.work().awake_chunk_ticks > 0, "the terrain's work");
  expect(world.snapshot().cells[4 * 100 + 70] == terrain.counts.size() - 1, "the cells");
}

void run_steered(const std::filesystem::path& data) {
  const loam::Controller controller{"steer", steer};
  const std::filesystem::path first = data / "0.1.0/steered.loam";
  expect(throws<loam::InputError>([&] { loam::World::load(first); }), "loading without the controller");
  loam::World old = loam::World::load(first, {}, controller);
  expect(old.life()->population == 76 && checksum_of(old) == 32433.891144441404, "the checkpoint of 0.1.0");
  old.run(200);
  expect(old.validate().empty() && !old.is_extinct(), "its future");

  // Evo's model can hold this one, so its future is the one that 0.2.0 gave it.
  loam::World stored = loam::World::load(data / "0.2.0/steered.loam", {}, controller);
  loam::World world(loam::load_scenario("default", {"events.capacity=0", "model=evo"}), {}, controller);
  world.run(100);
  world.add_organism({10, 20}, 1.5);
  world.add_resource({12, 22});
  world.run(300);
  stored.run(200);
  expect(checksum_of(stored) == 11794.028701618548, "the future of the checkpoint of 0.2.0");
  expect(world.state_hash() == stored.state_hash(), "the same world from its start");
  expect(loam::Random(1, 2).unit(3) == 0.33283876401406931, "a draw");

  loam::World broken(breeders(), {},
                     loam::Controller{"nan", [](auto&, auto&, auto& out) { out.turn[0] = NAN; }});
  expect(throws<loam::SimulationError>([&] { broken.step(); }), "a controller that fails");
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return EXIT_FAILURE;
  read_and_write_settings();
  run_organisms(argv[2]);
  run_terrain();
  run_steered(argv[1]);
  return failures == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
