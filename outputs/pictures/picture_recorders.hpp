#pragma once

#include <filesystem>
#include <memory>

#include "outputs/pictures/camera.hpp"
#include "outputs/recorder.hpp"

namespace loam {

// A PNG of the last tick.
std::unique_ptr<Recorder> image_recorder(std::filesystem::path path, const Viewport& viewport,
                                         PictureStyle style);

struct VideoPace {
  std::uint64_t ticks_per_frame = 1;
  int frames_per_second = 25;
};

// An animated WebP from the first tick of this run to the last.
std::unique_ptr<Recorder> video_recorder(std::filesystem::path path, const Viewport& viewport,
                                         PictureStyle style, VideoPace pace);

}  // namespace loam
