#include "viewer/frame_writer.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numbers>
#include <utility>

namespace loam::viewer {
namespace {

constexpr std::size_t most_drawn_singly = 6000;
constexpr float spots_per_square = 8;

Json json_of(const Grid& it) {
  return {{"left", it.left},
          {"bottom", it.bottom},
          {"step", it.step},
          {"columns", it.columns},
          {"rows", it.rows}};
}

Json id_json(EntityId id) { return id == no_entity ? Json() : Json(id); }

std::size_t equal_bytes(const std::uint8_t* one, const std::uint8_t* other, std::size_t most) {
  constexpr std::size_t word = 8;
  std::size_t count = 0;
  while (count + word <= most && std::memcmp(one + count, other + count, word) == 0) count += word;
  while (count < most && one[count] == other[count]) ++count;
  return count;
}

// Seven bits to a byte, lowest first. The top bit says that more follow.
void write_varint(std::uint64_t number, std::string& out) {
  for (; number >= 0x80; number >>= 7) out += static_cast<char>(number | 0x80);
  out += static_cast<char>(number);
}

void write_spot(Scene::Spot spot, std::string& out) {
  for (const float place : {spot.column, spot.row}) write_varint(std::lround(place * spots_per_square), out);
}

std::uint8_t& square_at(Scene::Spot spot, Raster& raster) {
  const Grid& grid = raster.grid;
  const std::size_t row = std::min(static_cast<int>(spot.row), grid.rows - 1);
  return raster.values[row * grid.columns + std::min(static_cast<int>(spot.column), grid.columns - 1)];
}

}  // namespace

Json tint_json(palette::Tint tint) { return {{"color", tint.color.hex()}, {"opacity", tint.opacity}}; }

void write_runs(const Raster& raster, const Raster& earlier, std::string& out) {
  constexpr std::uint8_t unchanged = 255;
  const bool is_comparable = earlier.grid == raster.grid;
  const std::uint8_t* values = raster.values.data();
  for (std::size_t done = 0, size = raster.values.size(); done < size;) {
    const std::size_t kept =
        is_comparable ? equal_bytes(values + done, earlier.values.data() + done, size - done) : 0;
    const std::size_t length =
        kept > 0 ? kept : 1 + equal_bytes(values + done, values + done + 1, size - done - 1);
    write_varint(length, out);
    out += static_cast<char>(kept > 0 ? unchanged : values[done]);
    done += length;
  }
}

std::uint8_t FrameWriter::color_of(const Scene::Sprite& sprite) const {
  if (std::isnan(sprite.value)) return neutral_color;
  if (range_)
    return static_cast<std::uint8_t>(std::lround(range_->share_of(sprite.value) * (color_steps - 1)));
  if (!color_by_ || color_by_->by == ColorBy::species) return sprite.species;
  if (color_by_->by == ColorBy::founder) return static_cast<std::uint8_t>(sprite.value);
  return sprite.value != 0 ? 1 : 0;
}

// The list of the page's palette that those colors index.
const char* FrameWriter::name_of_colors() const {
  if (range_) return color_by_ ? "scale" : "energy";
  if (!color_by_ || color_by_->by == ColorBy::species) return "species";
  if (color_by_->by == ColorBy::founder) return "families";
  return color_by_->by == ColorBy::state_boolean ? "booleans" : "scale";
}

void FrameWriter::mark(std::span<const Scene::Sprite> sprites, Raster& raster) const {
  for (const Scene::Sprite& it : sprites) square_at(it.spot, raster) = 2 + color_of(it);
}

// Takes whatever is too numerous out of the scene.
Raster FrameWriter::specks_from(Scene& scene) const {
  if (std::max(scene.food.size(), scene.sprites.size()) <= most_drawn_singly) return {};
  Raster specks(scene.life);
  for (const Scene::Spot spot : std::exchange(scene.food, {})) square_at(spot, specks) = 1;
  if (scene.sprites.size() > most_drawn_singly) mark(std::exchange(scene.sprites, {}), specks);
  return specks;
}

// It adds the legend to the status, and the tints of the steps unless the page has them.
Raster FrameWriter::field_from(const Scene& scene, Json& status) {
  if (!scene.field) return {};
  const auto& [name, look, grid, peaks] = *scene.field;
  if (std::exchange(field_name_, name) != name) field_scale_ = FieldScale();
  const FieldRange& range = field_scale_.follow(peaks, scene.tick);
  Json& legend = status["field"] = {{"name", name},
                                    {"marks", range.marks()},
                                    {"isOpenBelow", range.is_open_below},
                                    {"isOpenAbove", range.is_open_above}};
  if (const std::pair tints(look, range.signs()); std::exchange(tints_sent_, tints) != tints) {
    for (const palette::Tint it : palette::field_tints(look, range.signs()))
      legend["tints"].push_back(tint_json(it));
  }
  Raster raster;
  raster.grid = grid;
  raster.values = range.steps_of(peaks);
  return raster;
}

std::string FrameWriter::write(Scene scene, Json status) {
  if (std::exchange(color_by_, scene.color_by) != color_by_) scale_ = {};
  range_ = color_by_ ? scale_.follow(scene.values, color_by_->by) : scene.values;
  Raster lattice(scene.lattice);
  mark(scene.exclusives, lattice);
  Raster specks = specks_from(scene);
  Raster field = field_from(scene, status);
  status["grids"] = {{"cells", json_of(scene.cells.grid)}, {"field", json_of(field.grid)},
                     {"awake", json_of(scene.awake.grid)}, {"lattice", json_of(lattice.grid)},
                     {"specks", json_of(specks.grid)},     {"life", json_of(scene.life)}};
  status["colors"] = name_of_colors();
  status["hasNeutrals"] = scene.has_neutrals;
  if (color_by_) status["colorBy"] = color_by_->name;
  if (range_) {
    status["scale"] = {{"marks", {range_->low, range_->middle(), range_->high}},
                       {"unit", color_by_ ? unit_of(color_by_->by) : ""}};
  }
  for (const Family& it : largest_families(std::move(scene.founders))) {
    status["families"].push_back(
        {{"founder", id_json(it.founder)}, {"size", it.size}, {"color", palette::family_index(it.founder)}});
  }

  std::string out;
  const std::string json = text_of(status);
  write_varint(json.size(), out);
  out += json;
  for (const auto& [raster, sent] :
       {std::pair(&scene.cells, &cells_), std::pair(&field, &field_), std::pair(&scene.awake, &awake_),
        std::pair(&lattice, &lattice_), std::pair(&specks, &specks_)}) {
    write_runs(*raster, *sent, out);
    *sent = std::move(*raster);
  }
  write_varint(scene.food.size(), out);
  for (const Scene::Spot spot : scene.food) write_spot(spot, out);
  write_varint(scene.sprites.size(), out);
  for (const Scene::Sprite& it : scene.sprites) {
    write_varint(it.id, out);
    write_spot(it.spot, out);
    const long turn = std::lround(it.heading * 128 / std::numbers::pi);  // In 256ths.
    out += {static_cast<char>(turn), static_cast<char>(it.species), static_cast<char>(color_of(it))};
  }
  return out;
}

}  // namespace loam::viewer
