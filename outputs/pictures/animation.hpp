#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include "outputs/output_file.hpp"
#include "outputs/pictures/image.hpp"

namespace loam {

// A lossless animated WebP that goes to disk frame by frame. libwebp's own animation encoder keeps every
// frame until the end, so this writes the container itself. The file plays whenever it is looked at.
class Animation {
 public:
  Animation(const std::filesystem::path& path, int width, int height);

  // A frame that equals the last only lengthens it.
  void add(const Image& frame, int milliseconds);

 private:
  void append(const std::string& chunk);

  OutputFile file_;
  std::uint64_t file_size_ = 0;
  Image shown_;
  std::uint64_t duration_offset_ = 0;  // Where the last frame's duration stands in the file.
  std::uint32_t duration_ = 0;
};

}  // namespace loam
