#include "outputs/pictures/terrain_picture.hpp"

#include <array>
#include <cmath>

#include "core/chunk_coord.hpp"
#include "core/dice.hpp"
#include "core/function_ref.hpp"

namespace loam {

// A frame's cells by place, without the checks of Frame::material_at.
class FrameCells {
 public:
  explicit FrameCells(const Frame& frame)
      : chunks_(frame.chunks()),
        first_(CellCoord{chunks_.front().x, chunks_.front().y}.chunk()),
        columns_(chunks_.back().x / chunk_side - first_.x + 1),
        height_(static_cast<int>(frame.settings().height)) {}

  // Null above and below the world. Any other cell must be in the frame.
  const Material* at(CellCoord cell) const {
    if (cell.y < 0 || cell.y >= height_) return nullptr;
    const ChunkCoord chunk = cell.chunk();
    return &chunks_[static_cast<std::size_t>(chunk.y - first_.y) * columns_ + (chunk.x - first_.x)].at(
        cell.column(), cell.row());
  }

 private:
  std::vector<Chunk> chunks_;
  ChunkCoord first_;
  int columns_;
  int height_;
};

namespace {

// A cell's shade depends on no cell that is further above or below it than this.
constexpr int shading_reach = 6;
constexpr int tile_side = 16;
constexpr double most_samples = 3;

// One of five steps from -1 to 1. Few distinct colors keep files small.
double grain(int x, int y) { return Dice(0).with(x, y).between(-2, 2) / 2.0; }

bool lets_light_in(const FrameCells& cells, CellCoord cell, Phase lit) {
  const Material* found = cells.at(cell);
  const Phase densest_clear = lit == Phase::liquid ? Phase::gas : Phase::liquid;
  return found != nullptr && found->phase <= densest_clear;
}

// How many cells lie between it and the light, up to `limit`.
int cover_of(const FrameCells& cells, CellCoord cell, Phase phase, int limit) {
  int cover = 0;
  while (cover < limit && !lets_light_in(cells, {cell.x, cell.y + cover + 1}, phase)) ++cover;
  return cover;
}

// Above 0 is lighter than the material's own color, and below 0 darker.
double light_on(const FrameCells& cells, CellCoord cell, Phase phase) {
  constexpr std::array<double, shading_reach + 1> in_liquid{0.3, 0.12, 0.06, 0.02, -0.02, -0.05, -0.08};
  constexpr std::array<double, 4> in_ground{0.16, 0.06, 0, -0.06};
  switch (phase) {
    case Phase::empty: return 0;
    case Phase::gas: return 0.08 * grain(cell.x, cell.y);
    case Phase::liquid: return in_liquid[cover_of(cells, cell, phase, shading_reach)];
    case Phase::powder: return in_ground[cover_of(cells, cell, phase, 3)] + 0.08 * grain(cell.x, cell.y);
    case Phase::solid: break;
  }
  const double strata = grain((cell.x + 5 * (cell.y / 3)) / 7, -1 - cell.y / 3);
  const double overhang = lets_light_in(cells, {cell.x, cell.y - 1}, phase) ? -0.2 : 0;
  return in_ground[cover_of(cells, cell, phase, 3)] + overhang + 0.04 * (strata + grain(cell.x, cell.y));
}

// Its material's color, with a grain and with light from above. The grain belongs to the place and not to
// the tick, so that what rests looks still and costs a video nothing.
Rgb shade(const FrameCells& cells, CellCoord cell) {
  const Material& material = *cells.at(cell);
  const Rgb color = Rgb::from_hex(material.color);
  const double light = light_on(cells, cell, material.phase);
  return light > 0 ? mixed(color, Rgb::from_hex(0xfff8ec), light * 0.8) : mixed(color, Rgb{}, -light);
}

Rgb average_shade(const FrameCells& cells, const std::vector<int>& columns, const std::vector<int>& rows) {
  Rgb mean;
  int seen = 0;
  for (const int y : rows) {
    for (const int x : columns) mean = mixed(mean, shade(cells, {x, y}), 1.0 / ++seen);
  }
  return mean;
}

int tiles_to_cover(int pixels) { return (pixels + tile_side - 1) / tile_side; }

std::vector<std::vector<int>> sample_axis(int pixels, double scale, int cells,
                                          FunctionRef<double(double)> place_of) {
  const auto count = static_cast<int>(std::min(most_samples, std::ceil(1 / scale)));
  std::vector<std::vector<int>> samples(pixels);
  for (int pixel = 0; pixel < pixels; ++pixel) {
    for (int i = 0; i < count; ++i) {
      samples[pixel].push_back(
          std::clamp(static_cast<int>(place_of(pixel + (i + 0.5) / count)), 0, cells - 1));
    }
  }
  return samples;
}

Region region_of(const Chunk& chunk, double margin = 0) {
  return {chunk.x - margin, chunk.y - margin, chunk_side + 2 * margin, chunk_side + 2 * margin};
}

}  // namespace

TerrainPicture::TerrainPicture(const Settings& settings, const Viewport& viewport)
    : viewport_(viewport),
      image_(viewport.width(), viewport.height()),
      columns_(sample_axis(image_.width, viewport.scale(), static_cast<int>(settings.width),
                           [&](double column) { return viewport.x_of(column); })),
      rows_(sample_axis(image_.height, viewport.scale(), static_cast<int>(settings.height),
                        [&](double row) { return viewport.y_of(row); })),
      tiles_across_(tiles_to_cover(image_.width)),
      stale_tiles_(static_cast<std::size_t>(tiles_across_) * tiles_to_cover(image_.height)) {}

Region TerrainPicture::region() const {
  const double left = columns_.front().front();
  const double bottom = rows_.back().back() - shading_reach;
  return {left, bottom, columns_.back().back() + 1 - left,
          rows_.front().front() + shading_reach + 1 - bottom};
}

std::size_t TerrainPicture::update(const Frame& frame) {
  if (shown_) {
    for (const Chunk& chunk : frame.chunks_changed_since(*shown_))
      mark_stale(viewport_.pixels_of(region_of(chunk, shading_reach)));
  } else {
    mark_stale(image_.box());
  }
  shown_ = frame;
  const FrameCells cells(frame);
  std::size_t tiles = 0;
  stale_tiles_.for_each([&](std::size_t tile) {
    const int left = static_cast<int>(tile) % tiles_across_ * tile_side;
    const int top = static_cast<int>(tile) / tiles_across_ * tile_side;
    draw(cells,
         {left, top, std::min(left + tile_side, image_.width), std::min(top + tile_side, image_.height)});
    ++tiles;
  });
  stale_tiles_.clear();
  return tiles;
}

void TerrainPicture::mark_stale(const PixelBox& box) {
  const PixelBox tiles{box.left / tile_side, box.top / tile_side, tiles_to_cover(box.right),
                       tiles_to_cover(box.bottom)};
  tiles.for_each([&](int x, int y) { stale_tiles_.insert(y * tiles_across_ + x); });
}

void TerrainPicture::draw(const FrameCells& cells, const PixelBox& tile) {
  tile.for_each([&](int x, int y) {
    if (y > tile.top && rows_[y] == rows_[y - 1]) {
      image_(x, y) = image_(x, y - 1);
    } else if (x > tile.left && columns_[x] == columns_[x - 1]) {
      image_(x, y) = image_(x - 1, y);
    } else {
      image_(x, y) = average_shade(cells, columns_[x], rows_[y]);
    }
  });
}

void TerrainPicture::mark_awake(Image& image) const {
  constexpr Rgb tint = Rgb::from_hex(0x3cffb4);
  for (const Chunk& chunk : shown_->awake_chunks()) {
    const PixelBox box = viewport_.pixels_of(region_of(chunk));
    box.for_each([&](int x, int y) {
      const bool on_edge = x == box.left || y == box.top || x == box.right - 1 || y == box.bottom - 1;
      image(x, y) = mixed(image(x, y), tint, on_edge ? 0.5 : 0.08);
    });
  }
}

}  // namespace loam
