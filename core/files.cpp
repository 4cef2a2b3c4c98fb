#include "core/files.hpp"

#include <fmt/format.h>
#include <sys/file.h>

#include <cerrno>

namespace loam {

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

bool try_lock(int descriptor, bool shares) {
  return flock(descriptor, (shares ? LOCK_SH : LOCK_EX) | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

}  // namespace loam
