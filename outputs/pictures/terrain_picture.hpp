#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "core/bitmap.hpp"
#include "outputs/pictures/viewport.hpp"

namespace loam {

class FrameCells;

// A picture of the cells that is kept from frame to frame. Only the tiles of pixels that touch a changed
// chunk are drawn again.
class TerrainPicture {
 public:
  TerrainPicture(const Settings& settings, const Viewport& viewport);

  // The cells that it shows, and those that shade them. A frame must hold them all.
  Region region() const;
  // Returns how many tiles it drew.
  std::size_t update(const Frame& frame);
  const Image& image() const { return image_; }
  // The frame of the last update, or null.
  const Frame* shown() const { return shown_ ? &*shown_ : nullptr; }

  // Tints and outlines that frame's awake chunks, on a copy of the image.
  void mark_awake(Image& image) const;

 private:
  // The cells that stand for a column or row of pixels. Scaled down, they are spread over its width.
  using Samples = std::vector<int>;

  void mark_stale(const PixelBox& box);
  void draw(const FrameCells& cells, const PixelBox& tile);

  Viewport viewport_;
  Image image_;
  std::vector<Samples> columns_;
  std::vector<Samples> rows_;
  std::optional<Frame> shown_;
  int tiles_across_;
  Bitmap stale_tiles_;
};

}  // namespace loam
