#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/bitmap.hpp"
#include "core/chunk_coord.hpp"
#include "sim/io/picture/viewport.hpp"

namespace loam {

class Terrain;

// A picture of the cells that is kept from frame to frame. Only the tiles of pixels that touch a chunk
// with a new version are drawn again.
class TerrainPicture {
 public:
  TerrainPicture(const Terrain& terrain, const Viewport& viewport);

  // Returns how many tiles it drew.
  std::size_t update();
  const Image& image() const { return image_; }

  // Tints and outlines the awake chunks, on a copy of the image.
  void mark_awake(Image& frame) const;

 private:
  // The cells that stand for a column or row of pixels. Scaled down, they are spread over its width.
  using Samples = std::vector<int>;

  template <class Visit>
  void for_each_visible_chunk(Visit visit) const;
  void mark_stale(const PixelBox& box);
  void draw(const PixelBox& tile);
  Rgb average(const Samples& columns, const Samples& rows) const;

  const Terrain& terrain_;
  Viewport viewport_;
  Image image_;
  std::vector<Samples> columns_;
  std::vector<Samples> rows_;
  std::vector<std::uint64_t> drawn_versions_;
  int tiles_across_;
  Bitmap stale_tiles_;
};

}  // namespace loam
