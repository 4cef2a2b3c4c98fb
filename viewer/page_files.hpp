#pragma once

#include <span>
#include <string_view>

namespace loam::viewer {

struct PageFile {
  std::string_view name;
  std::string_view text;
};

// Those of page/, which the build embeds.
std::span<const PageFile> page_files();

}  // namespace loam::viewer
