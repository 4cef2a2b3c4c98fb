#pragma once

#include <cstddef>
#include <filesystem>
#include <string>

namespace loam {

// Throws InputError if it cannot be read or is longer than the limit. A pipe will do.
std::string read_file(const std::filesystem::path& path, std::size_t byte_limit);

}  // namespace loam
