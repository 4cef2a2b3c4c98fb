#include "sim/io/files.hpp"

#include <fmt/format.h>
#include <sys/file.h>

#include <array>
#include <cerrno>
#include <fstream>
#include <system_error>

#include "loam/error.hpp"
#include "sim/io/text.hpp"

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

std::filesystem::path final_place(std::filesystem::path path) {
  // exists() throws for a loop of links.
  while (is_symlink(path) && !exists(path)) path = path.parent_path() / read_symlink(path);
  return weakly_canonical(absolute(path));
}

std::filesystem::path free_path(const std::filesystem::path& stem, std::string_view extension) {
  std::filesystem::path path = fmt::format("{}{}", stem.string(), extension);
  for (int number = 2; exists(symlink_status(path)); ++number)
    path = fmt::format("{}-{}{}", stem.string(), number, extension);
  return path;
}

bool try_lock(int descriptor) { return flock(descriptor, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK; }

}  // namespace loam
