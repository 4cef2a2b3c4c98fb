#include <fmt/format.h>

#include <cmath>
#include <iterator>
#include <nlohmann/json.hpp>
#include <utility>

#include "core/files.hpp"
#include "core/text.hpp"
#include "outputs/json.hpp"
#include "outputs/output_file.hpp"
#include "outputs/recorder.hpp"
#include "sim/fields/field_store.hpp"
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

// The shortest text that reads back as the same binary32, also by way of a double, as most readers go.
void append_number(fmt::memory_buffer& text, float number) {
  constexpr float rounded_twice = 7.038531e-26F;  // The only one that such a reader would get wrong.
  if (number == 0) {
    text.push_back('0');
  } else if (std::abs(number) == rounded_twice) {
    fmt::format_to(std::back_inserter(text), "{:.8g}", number);
  } else {
    fmt::format_to(std::back_inserter(text), "{}", number);
  }
}

// Empty for a pipe or a device, or if the file system does not tell.
std::optional<double> room_at(const std::filesystem::path& path) {
  if (standard_stream_at(path) || (exists(path) && !is_regular_file(path))) return std::nullopt;
  std::error_code unknown;
  const std::filesystem::space_info disk = space(final_place(path).parent_path(), unknown);
  if (unknown || disk.capacity == 0) return std::nullopt;
  return static_cast<double>(disk.available + (exists(path) ? file_size(path) : 0));
}

// The long lists are written an item at a time. As one document they would outweigh the world many times.
class SnapshotRecorder : public Recorder {
 public:
  explicit SnapshotRecorder(std::filesystem::path path) : path_(std::move(path)) {}

  // A vast field takes no memory where it is 0, but here each cell takes a digit and a comma.
  void watch(const World& world) override {
    const Settings& settings = world.settings();
    const double bytes = 2 * settings.width * settings.height * static_cast<double>(settings.fields.size());
    const std::optional<double> room = room_at(path_);
    if (!room || bytes <= *room) return;
    throw InputError(fmt::format(
        "--snapshot {}: the fields take at least {} as text, and its disk has room for {}; a --checkpoint "
        "leaves out where they are 0",
        path_.string(), with_prefix(bytes, "B"), with_prefix(*room, "B")));
  }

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
    if (has_fields(world.settings())) write_fields(file, world.settings(), *layers.fields);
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

  static void write_fields(OutputFile& file, const Settings& settings, const FieldStore& store) {
    file.write(",\n\"fields\":{");
    fmt::memory_buffer row;
    for (std::size_t field = 0; field < store.field_count; ++field) {
      file.write(fmt::format("{}\n{}:[", field == 0 ? "" : ",", Json(settings.fields[field].name).dump()));
      for (int y = store.shape.height - 1; y >= 0; --y) {
        row.clear();
        for (int x = 0; x < store.shape.width; ++x) {
          row.push_back(x == 0 ? '[' : ',');
          append_number(row, store.at(field, {x, y}));
        }
        file.write("\n");
        file.write({row.data(), row.size()});
        file.write(y > 0 ? "]," : "]\n]");
      }
    }
    file.write("}");
  }

  std::filesystem::path path_;
};

}  // namespace

std::unique_ptr<Recorder> snapshot_recorder(std::filesystem::path path) {
  return std::make_unique<SnapshotRecorder>(std::move(path));
}

}  // namespace loam
