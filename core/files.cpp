#include "core/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>

namespace loam {
namespace {

// SMB lets no other descriptor read or write what is locked, so the lock is on a byte that no file has.
struct flock lock_past_the_end(short type) {
  return {.l_type = type, .l_whence = SEEK_SET, .l_start = off_t{1} << 62, .l_len = 1};
}

}  // namespace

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

bool write_all_at(int descriptor, std::uint64_t offset, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = pwrite(descriptor, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (written <= 0) return false;
    bytes.remove_prefix(written);
    offset += written;
  }
  return true;
}

bool try_lock(int descriptor, bool shares) {
  if (!shares && is_locked(descriptor)) return false;
  const bool is_read_only = (fcntl(descriptor, F_GETFL) & O_ACCMODE) == O_RDONLY;  // It can only share.
  struct flock lock = lock_past_the_end(shares || is_read_only ? F_RDLCK : F_WRLCK);
  return fcntl(descriptor, F_OFD_SETLK, &lock) == 0 || (errno != EAGAIN && errno != EACCES);
}

bool is_locked(int descriptor) {
  struct flock lock = lock_past_the_end(F_WRLCK);
  if (fcntl(descriptor, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK) return true;
  // Another program may hold the whole file, with the other kind of lock.
  if (flock(descriptor, LOCK_SH | LOCK_NB) != 0) return errno == EWOULDBLOCK;
  flock(descriptor, LOCK_UN);
  return false;
}

}  // namespace loam
