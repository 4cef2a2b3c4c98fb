#include "outputs/json.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <utility>

#include "loam/version.hpp"
#include "outputs/figures.hpp"
#include "outputs/output_file.hpp"
#include "sim/organisms/life.hpp"
#include "sim/particles/terrain.hpp"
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
  if (has_species(world.settings())) json["species"] = species_json(world);
  json["organism_ticks"] = world.work().organism_ticks;
}

void add_terrain(Json& json, const World& world, const TerrainSummary& terrain) {
  json["rules"] = terrain_rules;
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

// Every field whose section is on.
template <class Row>
Json json_of(const Row& row, const Settings& settings) {
  Json object;
  Row::for_each_field(
      [&](FieldId field, auto value) {
        if (field.section->is_on(settings)) object[std::string(field.name)] = value;
      },
      row);
  return object;
}

Json json_of(const OrganismRow& organism, const World& world) {
  Json object = json_of(organism, world.settings());
  if (!has_species(world.settings())) return object;
  object["species"] = world.settings().life->species[organism.species].name;
  if (const std::vector<double> genes = world.genes_of(organism.id); !genes.empty()) object["genes"] = genes;
  return object;
}

// The long lists are written an item at a time. As one document they would outweigh the world many times.
class SnapshotRecorder : public Recorder {
 public:
  explicit SnapshotRecorder(std::filesystem::path path) : path_(std::move(path)) {}

  void finish(const World& world, const Stretch& stretch) override {
    Json head = json_of(world, stretch);
    const Json terrain = head["terrain"];
    head.erase("terrain");

    OutputFile file(path_);
    file.write(left_open(head));
    const Layers layers = Simulation::of(world).layers();
    if (layers.life) {
      write_list(file, "organisms", [&](auto add) {
        layers.life->for_each_organism([&](const OrganismRow& it) { add(json_of(it, world)); });
      });
      write_list(file, "food", [&](auto add) {
        layers.life->food.store.for_each([&](const ResourceRow& it) { add(json_of(it, world.settings())); });
      });
    }
    if (layers.terrain) write_terrain(file, terrain, world.settings(), layers.terrain->listed_cells());
    file.write("}\n");
    file.flush();
  }

 private:
  static std::string left_open(const Json& object) {
    std::string text = object.dump();
    text.pop_back();
    return text;
  }

  // `for_each_item` calls its argument with each.
  static void write_list(OutputFile& file, const std::string& name, auto for_each_item) {
    file.write(fmt::format(",\n\"{}\":[", name));
    const char* separator = "\n";
    for_each_item([&](const Json& item) {
      file.write(std::exchange(separator, ",\n"));
      file.write(item.dump());
    });
    file.write("\n]");
  }

  static void write_terrain(OutputFile& file, Json terrain, const Settings& settings,
                            const std::vector<std::uint8_t>& cells) {
    const std::vector<Material>& materials = settings.terrain->matter.materials;
    for (const Material& material : materials) terrain["legend"][material.glyph] = material.name;
    file.write(",\n\"terrain\":" + left_open(terrain));
    const auto width = static_cast<std::size_t>(settings.width);
    write_list(file, "rows", [&](auto add) {
      for (std::size_t end = cells.size(); end > 0; end -= width) {
        std::string row;
        for (std::size_t cell = end - width; cell < end; ++cell) row += materials[cells[cell]].glyph;
        add(Json(row));
      }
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
