#pragma once

#include <filesystem>

#include "sim/io/picture/image.hpp"

namespace loam {

void write_png(const std::filesystem::path& path, const Image& image);

}  // namespace loam
