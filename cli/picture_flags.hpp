#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "cli/flags.hpp"
#include "outputs/destinations.hpp"
#include "outputs/pictures/picture_recorders.hpp"

namespace loam::cli {

// --image, --video, and how they look.
class PictureFlags {
 public:
  Flags flags();
  void add_destinations(std::vector<Destination>& destinations) const;
  // Adds those that were asked for. Throws InputError for a region or a name that the world lacks.
  void add_recorders(Recorders& recorders, const Settings& settings, std::uint64_t start_tick = 0) const;

 private:
  std::filesystem::path image_;
  std::filesystem::path video_;
  std::optional<Region> region_;
  std::optional<PixelSize> size_;
  std::optional<std::string> color_by_;  // Only the world can say whether it has that name.
  PictureStyle style_;
  std::optional<std::uint64_t> frame_every_;
  int frames_per_second_ = VideoPace{}.frames_per_second;
};

}  // namespace loam::cli
