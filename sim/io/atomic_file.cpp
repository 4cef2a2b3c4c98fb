#include "sim/io/atomic_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <system_error>

namespace loam {
namespace {

[[noreturn]] void throw_unwritable(const std::filesystem::path& path, int error, const char* why = "") {
  throw std::system_error(error, std::generic_category(), "cannot write " + path.string() + why);
}

}  // namespace

AtomicFile::AtomicFile(const std::filesystem::path& path)
    : path_(weakly_canonical(absolute(path))), partial_(path_.string() + ".partial") {
  // Renaming would replace a device or a pipe, not write to it.
  if (exists(path_) && !is_regular_file(path_)) throw_unwritable(path, EINVAL, ", which is no plain file");
  descriptor_ = open(partial_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  check(descriptor_ >= 0);
}

AtomicFile::~AtomicFile() {
  close(descriptor_);
  if (!committed_) unlink(partial_.c_str());
}

void AtomicFile::write_at(std::uint64_t offset, std::span<const std::uint8_t> bytes) {
  while (!bytes.empty()) {
    const ssize_t written = pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    check(written > 0);
    bytes = bytes.subspan(written);
    offset += written;
  }
}

void AtomicFile::commit() {
  check(fsync(descriptor_) == 0);
  check(std::rename(partial_.c_str(), path_.c_str()) == 0);
  committed_ = true;
  sync_to_disk(path_.parent_path());
}

void AtomicFile::check(bool succeeded) const {
  if (!succeeded) throw_unwritable(path_, errno);
}

void write_atomically(const std::filesystem::path& path, std::string_view content) {
  AtomicFile file(path);
  file.write_at(0, {reinterpret_cast<const std::uint8_t*>(content.data()), content.size()});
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
