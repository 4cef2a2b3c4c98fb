#include "outputs/json.hpp"

#include <nlohmann/json.hpp>

#include "loam/version.hpp"
#include "outputs/activity.hpp"
#include "outputs/figures.hpp"
#include "sim/simulation.hpp"
#include "sim/state/state_hash.hpp"

namespace loam {
namespace {

using Json = nlohmann::ordered_json;

Json json_of(const Figures& figures) {
  Json object = Json::object();
  for (const Figure& figure : figures)
    std::visit([&](auto number) { object[figure.name] = number; }, figure.value);
  return object;
}

Json species_json(const World& world) {
  Json all;
  for (std::size_t index = 0; const SpeciesSummary& summary : world.species()) {
    const std::string& name = world.settings().life->species[index++].name;
    Json& own = all[name] = json_of(species_figures(summary));
    own["metrics"] = json_of(metrics_figures(summary.metrics, world.settings()));
    for (const char* nobodys : {"resources_spawned", "resources_lost"}) own["metrics"].erase(nobodys);
    own["census"] = json_of(census_figures(world.census_of(name), world.settings()));
    for (const Figure& it : median_figures(world, name)) own["census"][it.name] = std::get<double>(it.value);
  }
  return all;
}

void add_life(Json& json, const World& world, const LifeSummary& life) {
  json["kernel_hash"] = kernel_hash(Simulation::of(world).layers());
  json["population"] = life.population;
  json["resources"] = life.resources;
  json["next_id"] = life.next_id;
  json["spawn_carry"] = life.spawn_carry;
  json["extinction_tick"] = life.extinction_tick ? Json(*life.extinction_tick) : Json();
  json["events_emitted"] = life.events_emitted;
  json["metrics"] = json_of(metrics_figures(life.metrics, world.settings()));
  if (const Figures census = census_figures(world); !census.empty()) json["census"] = json_of(census);
  for (const Figure& it : median_figures(world, "")) json["census"][it.name] = std::get<double>(it.value);
  if (has_species(world.settings())) json["species"] = species_json(world);
  json["organism_ticks"] = world.work().organism_ticks;
}

void add_terrain(Json& json, const World& world, const TerrainSummary& terrain) {
  json["cell_moves"] = world.work().cell_moves;
  json["awake_chunk_ticks"] = world.work().awake_chunk_ticks;
  Json& own = json["terrain"];
  const std::vector<Material>& materials = world.settings().terrain->matter.materials;
  for (std::size_t i = 0; i < materials.size(); ++i) own["counts"][materials[i].name] = terrain.counts[i];
  own["awake_chunks"] = terrain.awake_chunks;
  own["settled_tick"] = terrain.settled_tick;
}

// A snapshot takes the key "fields" for their values.
void add_fields(Json& json, const World& world) {
  json["cell_updates"] = world.work().cell_updates;
  json["awake_field_chunks"] = world.awake_field_chunks();
  for (std::size_t index = 0; const FieldSummary& it : world.fields())
    json["field_summaries"][world.settings().fields[index++].name] = json_of(field_figures(it));
}

}  // namespace

Json json_of(const World& world, const Stretch& stretch) {
  const Simulation& simulation = Simulation::of(world);
  Json json{{"version", version},
            {"rules", terrain_rules},
            {"model", model_name(world.settings())},
            {"isa", simulation.isa.name()},
            {"threads", simulation.executor.threads()},
            {"kernel", simulation.options.kernel == Kernel::tuned ? "tuned" : "reference"},
            {"seed", world.settings().seed},
            {"start_tick", stretch.start_tick},
            {"tick", world.tick()},
            {"hash", world.state_hash()},
            {"seconds", stretch.seconds}};
  if (simulation.fork) {
    json["forked_from"] = simulation.fork->parent_hash;
    json["forked_at"] = simulation.fork->tick;
  }
  if (!world.settings().measures.empty()) json["measures"] = json_of(measure_figures(world));
  if (const auto life = world.life()) add_life(json, world, *life);
  if (const auto terrain = world.terrain()) add_terrain(json, world, *terrain);
  if (updates_cells(world.settings())) add_fields(json, world);
  return json;
}

std::string run_json(const World& world, const Stretch& stretch) { return json_of(world, stretch).dump(2); }

}  // namespace loam
