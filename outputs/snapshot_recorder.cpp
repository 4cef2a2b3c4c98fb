#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <utility>

#include "outputs/json.hpp"
#include "outputs/output_file.hpp"
#include "outputs/recorder.hpp"
#include "sim/organisms/life.hpp"
#include "sim/simulation.hpp"

namespace loam {
namespace {

using Json = nlohmann::ordered_json;

// Every field whose section is on.
template <class Row>
Json fields_of(const Row& row, const Settings& settings) {
  Json object;
  Row::for_each_field(
      [&](FieldId field, auto value) {
        if (field.section->is_on(settings)) object[std::string(field.name)] = value;
      },
      row);
  return object;
}

Json organism_json(const Population& population, RowRef ref, const World& world) {
  const OrganismRow organism = population.organisms.blocks()[ref.block].at(ref.lane);
  Json object = fields_of(organism, world.settings());
  if (!has_species(world.settings())) return object;
  object["species"] = population.species.name;
  if (const std::vector<double> genes = world.genes_of(organism.id); !genes.empty()) object["genes"] = genes;
  for (std::size_t i = 0; const StateVariable& it : population.species.state) {
    const double value = population.state(ref, i++);
    object[it.name] = it.is_boolean ? Json(value != 0) : Json(value);
  }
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
        layers.life->for_each_row(
            [&](const Population& it, RowRef ref) { add(organism_json(it, ref, world)); });
      });
      write_list(file, "food", [&](auto add) {
        layers.life->food.store.for_each(
            [&](const ResourceRow& it) { add(fields_of(it, world.settings())); });
      });
    }
    if (layers.terrain) write_terrain(file, terrain, world.settings(), world.cells());
    file.write("}\n");
    file.close();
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

std::unique_ptr<Recorder> snapshot_recorder(std::filesystem::path path) {
  return std::make_unique<SnapshotRecorder>(std::move(path));
}

}  // namespace loam
