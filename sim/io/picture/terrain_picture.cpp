#include "sim/io/picture/terrain_picture.hpp"

#include <cmath>
#include <utility>

#include "sim/io/picture/shading.hpp"
#include "sim/particles/terrain.hpp"

namespace loam {
namespace {

constexpr int tile_side = 16;
constexpr double most_samples = 3;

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

Region region_of(ChunkCoord chunk, double margin = 0) {
  return {chunk.x * chunk_side - margin, chunk.y * chunk_side - margin, chunk_side + 2 * margin,
          chunk_side + 2 * margin};
}

}  // namespace

TerrainPicture::TerrainPicture(const Terrain& terrain, const Viewport& viewport)
    : terrain_(terrain),
      viewport_(viewport),
      image_(viewport.width(), viewport.height()),
      columns_(sample_axis(image_.width, viewport.scale(), terrain.ground.cells.width(),
                           [&](double column) { return viewport.x_of(column); })),
      rows_(sample_axis(image_.height, viewport.scale(), terrain.ground.cells.height(),
                        [&](double row) { return viewport.y_of(row); })),
      tiles_across_(tiles_to_cover(image_.width)),
      stale_tiles_(static_cast<std::size_t>(tiles_across_) * tiles_to_cover(image_.height)) {
  for_each_visible_chunk([&](ChunkCoord chunk) { drawn_versions_.push_back(terrain.version(chunk)); });
  mark_stale(image_.box());
}

// With those that only shade visible cells.
template <class Visit>
void TerrainPicture::for_each_visible_chunk(Visit visit) const {
  const CellGrid& cells = terrain_.ground.cells;
  const ChunkCoord first =
      CellCoord{columns_.front().front(), std::max(0, rows_.back().back() - shading_reach)}.chunk();
  const ChunkCoord last =
      CellCoord{columns_.back().back(), std::min(cells.height() - 1, rows_.front().front() + shading_reach)}
          .chunk();
  for (int y = first.y; y <= last.y; ++y) {
    for (int x = first.x; x <= last.x; ++x) visit(ChunkCoord{x, y});
  }
}

std::size_t TerrainPicture::update() {
  auto drawn = drawn_versions_.begin();
  for_each_visible_chunk([&](ChunkCoord chunk) {
    const std::uint64_t version = terrain_.version(chunk);
    if (std::exchange(*drawn++, version) != version)
      mark_stale(viewport_.pixels_of(region_of(chunk, shading_reach)));
  });
  std::size_t tiles = 0;
  stale_tiles_.for_each([&](std::size_t tile) {
    const int left = static_cast<int>(tile) % tiles_across_ * tile_side;
    const int top = static_cast<int>(tile) / tiles_across_ * tile_side;
    draw({left, top, std::min(left + tile_side, image_.width), std::min(top + tile_side, image_.height)});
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

void TerrainPicture::draw(const PixelBox& tile) {
  tile.for_each([&](int x, int y) {
    if (y > tile.top && rows_[y] == rows_[y - 1]) {
      image_(x, y) = image_(x, y - 1);
    } else if (x > tile.left && columns_[x] == columns_[x - 1]) {
      image_(x, y) = image_(x - 1, y);
    } else {
      image_(x, y) = average(columns_[x], rows_[y]);
    }
  });
}

Rgb TerrainPicture::average(const Samples& columns, const Samples& rows) const {
  Rgb mean;
  int seen = 0;
  for (const int y : rows) {
    for (const int x : columns) mean = mixed(mean, shade(terrain_, {x, y}), 1.0 / ++seen);
  }
  return mean;
}

void TerrainPicture::mark_awake(Image& frame) const {
  constexpr Rgb tint = Rgb::from_hex(0x3cffb4);
  for_each_visible_chunk([&](ChunkCoord chunk) {
    if (!terrain_.is_awake(chunk)) return;
    const PixelBox box = viewport_.pixels_of(region_of(chunk));
    box.for_each([&](int x, int y) {
      const bool on_edge = x == box.left || y == box.top || x == box.right - 1 || y == box.bottom - 1;
      frame(x, y) = mixed(frame(x, y), tint, on_edge ? 0.5 : 0.08);
    });
  });
}

}  // namespace loam
