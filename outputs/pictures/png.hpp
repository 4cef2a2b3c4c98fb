#pragma once

#include <filesystem>

#include "outputs/pictures/image.hpp"

namespace loam {

void write_png(const std::filesystem::path& path, const Image& image);

}  // namespace loam
