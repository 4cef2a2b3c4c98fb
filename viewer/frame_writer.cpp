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

}  // namespace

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
  if (color_by_ == ColorBy::founder) return static_cast<std::uint8_t>(sprite.value);
  if (!range_) return sprite.species;
  return static_cast<std::uint8_t>(std::lround(range_->share_of(sprite.value) * (color_steps - 1)));
}

// Takes whatever is too numerous out of the scene.
Raster FrameWriter::specks_from(Scene& scene) const {
  if (std::max(scene.food.size(), scene.sprites.size()) <= most_drawn_singly) return {};
  Raster specks(scene.life);
  const auto square_of = [&, grid = scene.life](Scene::Spot it) -> std::uint8_t& {
    const std::size_t row = std::min(static_cast<int>(it.row), grid.rows - 1);
    return specks.values[row * grid.columns + std::min(static_cast<int>(it.column), grid.columns - 1)];
  };
  for (const Scene::Spot spot : std::exchange(scene.food, {})) square_of(spot) = 1;
  if (scene.sprites.size() <= most_drawn_singly) return specks;
  for (const Scene::Sprite& it : std::exchange(scene.sprites, {})) square_of(it.spot) = 2 + color_of(it);
  return specks;
}

std::string FrameWriter::write(Scene scene, std::optional<ColorBy> color_by, Json status) {
  if (std::exchange(color_by_, color_by) != color_by) scale_ = {};
  range_ = color_by ? scale_.follow(scene.values, *color_by) : scene.values;
  Raster specks = specks_from(scene);
  status["grids"] = {{"cells", json_of(scene.cells.grid)},
                     {"awake", json_of(scene.awake.grid)},
                     {"specks", json_of(specks.grid)},
                     {"life", json_of(scene.life)}};
  if (color_by) status["colorBy"] = name_of(*color_by);
  if (range_) {
    status["scale"] = {{"marks", {range_->low, range_->middle(), range_->high}},
                       {"unit", color_by ? unit_of(*color_by) : ""}};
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
       {std::pair(&scene.cells, &cells_), std::pair(&scene.awake, &awake_), std::pair(&specks, &specks_)}) {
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
