#include "sim/settings/input_file.hpp"

#include <fmt/format.h>

#include <array>
#include <cerrno>
#include <fstream>
#include <system_error>

#include "core/text.hpp"
#include "loam/error.hpp"

namespace loam {

std::string read_file(const std::filesystem::path& path, std::size_t byte_limit) {
  std::ifstream file(path, std::ios::binary);
  std::string text;
  std::array<char, 65536> piece{};
  while (file && text.size() <= byte_limit) {
    file.read(piece.data(), piece.size());
    text.append(piece.data(), file.gcount());
  }
  if (text.size() > byte_limit) {
    throw InputError(fmt::format("{}: the file is larger than the limit of {}", path.string(),
                                 with_prefix(static_cast<double>(byte_limit), "B")));
  }
  if (!file.eof()) {
    throw InputError(
        fmt::format("{}: cannot be read: {}", path.string(), std::generic_category().message(errno)));
  }
  return text;
}

}  // namespace loam
