#include "outputs/pictures/terrain_picture.hpp"

#include <cmath>

#include "core/chunk_coord.hpp"
#include "core/function_ref.hpp"
#include "outputs/pictures/palette.hpp"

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
constexpr int shading_reach = palette::deepest;
constexpr int tile_side = 16;
constexpr double most_samples = 3;

int opacity_at(const FrameCells& cells, CellCoord cell) {
  const Material* found = cells.at(cell);
  return found == nullptr ? palette::opaque : palette::shading_of(found->phase).opacity;
}

int depth_of(const FrameCells& cells, CellCoord cell) {
  int depth = 0;
  for (int opacity = opacity_at(cells, cell); depth < palette::deepest; ++depth) {
    const int above = opacity_at(cells, cell + Offset{0, depth + 1});
    if (above < opacity) break;
    opacity = above;
  }
  return depth;
}

Rgb shade(const FrameCells& cells, CellCoord cell) {
  const Material& material = *cells.at(cell);
  const Rgb color = Rgb::from_hex(material.color);
  if (material.phase == Phase::empty) return color;
  const palette::Shading shading = palette::shading_of(material.phase);
  const bool overhangs = opacity_at(cells, cell + Offset{0, -1}) < shading.opacity;
  const double light = shading.by_depth[depth_of(cells, cell)] +
                       shading.by_texture(palette::texture_at(cell.x, cell.y)) +
                       (overhangs ? shading.overhang : 0);
  return mixed(color, light > 0 ? palette::highlight : Rgb{}, std::abs(light));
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
  for (const Chunk& chunk : shown_->awake_chunks()) {
    const PixelBox box = viewport_.pixels_of(region_of(chunk));
    box.for_each([&](int x, int y) {
      const bool on_edge = x == box.left || y == box.top || x == box.right - 1 || y == box.bottom - 1;
      image(x, y) = palette::awake_edge.over(palette::awake.over(image(x, y)), on_edge ? 1 : 0);
    });
  }
}

}  // namespace loam
