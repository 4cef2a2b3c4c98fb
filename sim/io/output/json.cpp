#include "sim/io/output/json.hpp"

#include <nlohmann/json.hpp>
#include <utility>

#include "loam/version.hpp"
#include "sim/io/output/figures.hpp"
#include "sim/io/output/output_file.hpp"
#include "sim/simulation.hpp"

namespace loam {
namespace {

using Json = nlohmann::ordered_json;

Json json_of(const Figures& figures) {
  Json object = Json::object();
  for (const Figure& figure : figures)
    std::visit([&](auto number) { object[figure.name] = number; }, figure.value);
  return object;
}

void add_life(Json& json, const World& world, const LifeSummary& life) {
  json["kernel_hash"] = Simulation::of(world).kernel_hash();
  json["population"] = life.population;
  json["resources"] = life.resources;
  json["next_id"] = life.next_id;
  json["spawn_carry"] = life.spawn_carry;
  json["extinction_tick"] = life.extinction_tick ? Json(*life.extinction_tick) : Json();
  json["events_emitted"] = life.events_emitted;
  json["metrics"] = json_of(metrics_figures(world));
  if (const Figures census = census_figures(world); !census.empty()) json["census"] = json_of(census);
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

Json json_of(const World& world, const Stretch& stretch) {
  const Simulation& simulation = Simulation::of(world);
  Json json{{"version", version},
            {"isa", simulation.isa.name()},
            {"threads", simulation.executor.threads()},
            {"kernel", simulation.options.kernel == Kernel::tuned ? "tuned" : "reference"},
            {"seed", world.settings().seed},
            {"start_tick", stretch.start_tick},
            {"tick", world.tick()},
            {"hash", world.state_hash()},
            {"seconds", stretch.seconds}};
  if (const auto life = world.life()) add_life(json, world, *life);
  if (const auto terrain = world.terrain()) add_terrain(json, world, *terrain);
  return json;
}

Json json_of(const Organism& organism) {
  const Traits& traits = organism.traits;
  return {{"id", organism.id},      {"x", organism.x},           {"y", organism.y},
          {"vx", organism.vx},      {"vy", organism.vy},         {"heading", organism.heading},
          {"age", organism.age},    {"energy", organism.energy}, {"generation", organism.generation},
          {"speed", traits.speed},  {"sight", traits.sight},     {"turn_rate", traits.turn_rate},
          {"wander", traits.wander}};
}

Json json_of(const Resource& resource) {
  return {{"id", resource.id}, {"x", resource.x}, {"y", resource.y}, {"remaining", resource.remaining}};
}

// The long lists are written an item at a time. As one document they would outweigh the world many times.
class SnapshotRecorder : public Recorder {
 public:
  explicit SnapshotRecorder(std::filesystem::path path) : path_(std::move(path)) {}

  void finish(const World& world, const Stretch& stretch) override {
    const Snapshot snapshot = world.snapshot();
    Json head = json_of(world, stretch);
    const Json terrain = head["terrain"];
    head.erase("terrain");

    OutputFile file(path_);
    file.write(left_open(head));
    if (world.settings().life) {
      write_list(file, "organisms", snapshot.organisms.size(),
                 [&](auto i) { return json_of(snapshot.organisms[i]); });
      write_list(file, "food", snapshot.resources.size(),
                 [&](auto i) { return json_of(snapshot.resources[i]); });
    }
    if (world.settings().terrain) write_terrain(file, terrain, world.settings(), snapshot.cells);
    file.write("}\n");
    file.flush();
  }

 private:
  static std::string left_open(const Json& object) {
    std::string text = object.dump();
    text.pop_back();
    return text;
  }

  static void write_list(OutputFile& file, const std::string& name, std::size_t count,
                         FunctionRef<Json(std::size_t)> item) {
    file.write(",\n\"" + name + "\":[");
    for (std::size_t i = 0; i < count; ++i) file.write((i == 0 ? "\n" : ",\n") + item(i).dump());
    file.write("\n]");
  }

  static void write_terrain(OutputFile& file, Json terrain, const Settings& settings,
                            const std::vector<std::uint8_t>& cells) {
    const std::vector<Material>& materials = settings.terrain->matter.materials;
    for (const Material& material : materials) terrain["legend"][material.glyph] = material.name;
    file.write(",\n\"terrain\":" + left_open(terrain));
    const auto width = static_cast<std::size_t>(settings.width);
    write_list(file, "rows", cells.size() / width, [&](std::size_t from_top) {
      std::string row;
      const std::size_t start = cells.size() - (from_top + 1) * width;
      for (std::size_t x = 0; x < width; ++x) row += materials[cells[start + x]].glyph;
      return Json(row);
    });
    file.write("}");
  }

  std::filesystem::path path_;
};

}  // namespace

std::string run_json(const World& world, const Stretch& stretch) { return json_of(world, stretch).dump(2); }

std::unique_ptr<Recorder> snapshot_recorder(std::filesystem::path path) {
  return std::make_unique<SnapshotRecorder>(std::move(path));
}

}  // namespace loam
