#include "viewer/status.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "jobs/cores.hpp"
#include "sim/organisms/life.hpp"
#include "sim/particles/terrain.hpp"
#include "sim/settings/key_table.hpp"
#include "sim/simulation.hpp"
#include "viewer/catalogue.hpp"
#include "viewer/frame_writer.hpp"

namespace loam::viewer {
namespace {

Json materials_of(const Terrain& terrain) {
  Json list;
  for (const Material& it : terrain.materials().all())
    list.push_back(
        {{"name", it.name}, {"color", it.color}, {"phase", phase_names[static_cast<std::size_t>(it.phase)]}});
  return list;
}

Json life_of(const Life& life) {
  Json species;
  for (const Population& it : life.populations) {
    species.push_back({{"name", it.species.name},
                       {"color", it.species.color},
                       {"radius", it.rules.organisms.radius},
                       {"maxEnergy", it.rules.organisms.max_energy},
                       {"maxAge", it.rules.organisms.max_age},
                       {"eats", it.species.eats},
                       {"flees", it.species.flees}});
  }
  Json scale;
  for (int step = 0; step < color_steps; ++step)
    scale.push_back(color_on_scale(step / (color_steps - 1.0)).hex());
  return {{"species", species},
          {"foodColor", food_color.hex()},
          {"foodRadius", life.rules.resources.radius},
          {"colorings", color_by_names},
          {"scaleColors", scale}};
}

}  // namespace

Json description_of(const Player& player) {
  const Run& run = player.run();
  const Simulation& simulation = Simulation::of(run.world);
  return {{"name", run.name},
          {"words", run.words},
          {"builtIn", player.built_in()},
          {"seed", simulation.settings.seed},
          {"width", simulation.settings.width},
          {"height", simulation.settings.height},
          {"wraps", simulation.settings.wrap},
          {"cores", jobs::usable_cores()},
          {"mostThreads", player.most_threads()},
          {"materials", simulation.terrain ? materials_of(*simulation.terrain) : Json::array()},
          {"life", simulation.life ? life_of(*simulation.life) : Json()},
          {"catalogue", catalogue_of(player.own())}};
}

Json status_of(const Player& player) {
  const Run& run = player.run();
  const Simulation& simulation = Simulation::of(run.world);
  Json status{
      {"run", player.run_number()},       {"revision", player.revision()}, {"tick", run.world.tick()},
      {"isPlaying", player.is_playing()}, {"pace", player.pace()},         {"threads", player.threads()},
      {"isShared", simulation.shares()},  {"edits", run.edits.size()},     {"hash", run.hash.reading()}};
  if (const auto& terrain = simulation.terrain) {
    const CellGrid& cells = terrain->grid.cells;
    status["chunks"] = {{"awake", terrain->awake_chunks()},
                        {"all", cells.chunk_columns() * cells.chunk_rows()}};
  }
  if (simulation.life) status["food"] = simulation.life->food.store.size();
  return status;
}

Json details_of(const Player& player) {
  const Run& run = player.run();
  return {{"history", run.history.rows(run.world)},
          {"speed", run.timer.reading(Simulation::of(run.world).graph.times())}};
}

Json cell_at(Point place, const World& world) {
  const Settings& settings = world.settings();
  if (!settings.terrain || place.x < 0 || place.y < 0 || place.x >= settings.width ||
      place.y >= settings.height)
    return nullptr;
  const auto [x, y] = Habitat::cell_at(place);
  return {{"at", {x, y}}, {"material", world.material_at(x, y).name}};
}

}  // namespace loam::viewer
