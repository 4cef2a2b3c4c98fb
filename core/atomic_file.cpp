#include "core/atomic_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <random>
#include <system_error>
#include <utility>

#include "core/files.hpp"

namespace loam {
namespace {

[[noreturn]] void throw_unwritable(const std::filesystem::path& path, int error, const char* why = "") {
  throw std::system_error(error, std::generic_category(), "cannot write " + path.string() + why);
}

std::string fresh_draft_name() {
  std::random_device entropy;
  return fmt::format("loam-{:08x}{:08x}.partial", entropy(), entropy());
}

// Only root may give a file away, and a group that cannot be kept must not gain access.
void copy_permissions(const struct stat& from, int descriptor) {
  const bool keeps_group = fchown(descriptor, from.st_uid, from.st_gid) == 0 ||
                           fchown(descriptor, static_cast<uid_t>(-1), from.st_gid) == 0;
  fchmod(descriptor, from.st_mode & (keeps_group ? 0777 : 0707));
}

}  // namespace

AtomicFile::AtomicFile(const std::filesystem::path& path)
    : path_(final_place(path)), draft_(path_.parent_path() / fresh_draft_name()) {
  struct stat old{};
  const bool replaces = stat(path_.c_str(), &old) == 0;
  // Renaming would replace a device or a pipe, not write to it.
  if (replaces && !S_ISREG(old.st_mode)) throw_unwritable(path, EINVAL, ", which is no plain file");
  const mode_t mode = replaces ? 0600 : 0666;
  // A draft without a name vanishes with a process that is killed. NFS cannot make one.
  descriptor_ = open(path_.parent_path().c_str(), O_WRONLY | O_TMPFILE | O_CLOEXEC, mode);
  if (access(descriptor_path().c_str(), F_OK) != 0) {
    close(descriptor_);
    descriptor_ = open(draft_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    check(descriptor_ >= 0);
    has_draft_name_ = true;
  }
  if (replaces) copy_permissions(old, descriptor_);
}

AtomicFile::~AtomicFile() {
  close(descriptor_);
  if (has_draft_name_) unlink(draft_.c_str());
}

std::string AtomicFile::descriptor_path() const { return fmt::format("/proc/self/fd/{}", descriptor_); }

void AtomicFile::write_at(std::uint64_t offset, std::span<const std::uint8_t> bytes) {
  check(write_all_at(descriptor_, offset, {reinterpret_cast<const char*>(bytes.data()), bytes.size()}));
}

void AtomicFile::append(std::string_view text) {
  check(write_all_at(descriptor_, appended_, text));
  appended_ += text.size();
}

void AtomicFile::commit() {
  check(fsync(descriptor_) == 0);
  if (!has_draft_name_)
    check(linkat(AT_FDCWD, descriptor_path().c_str(), AT_FDCWD, draft_.c_str(), AT_SYMLINK_FOLLOW) == 0);
  has_draft_name_ = true;
  check(close(std::exchange(descriptor_, -1)) == 0);
  check(std::rename(draft_.c_str(), path_.c_str()) == 0);
  has_draft_name_ = false;
  sync_to_disk(path_.parent_path());
}

void AtomicFile::check(bool succeeded) const {
  if (!succeeded) throw_unwritable(path_, errno);
}

void write_atomically(const std::filesystem::path& path, std::string_view content) {
  AtomicFile file(path);
  file.append(content);
  file.commit();
}

void sync_to_disk(const std::filesystem::path& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) throw_unwritable(path, errno);
  const int error = fsync(descriptor) == 0 ? 0 : errno;
  close(descriptor);
  // Some network file systems cannot sync a folder.
  if (error != 0 && error != EINVAL) throw_unwritable(path, error);
}

}  // namespace loam
