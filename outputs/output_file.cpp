#include "outputs/output_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <string>
#include <system_error>
#include <utility>

#include "core/atomic_file.hpp"
#include "core/files.hpp"

namespace loam {
namespace {

std::atomic<bool> broken_pipes_are_forgiven = false;

bool is_standard_stream(const std::FILE* file) { return file == stdout || file == stderr; }

}  // namespace

void forgive_broken_pipes() { broken_pipes_are_forgiven = true; }

std::FILE* standard_stream_at(const std::filesystem::path& path) {
  struct stat named{};
  if (stat(path.c_str(), &named) != 0) return nullptr;
  for (std::FILE* stream : {stdout, stderr}) {
    struct stat open{};
    if (fstat(fileno(stream), &open) == 0 && open.st_dev == named.st_dev && open.st_ino == named.st_ino)
      return stream;
  }
  return nullptr;
}

bool is_being_written(const std::filesystem::path& path) {
  if (!is_regular_file(path)) return false;
  const int descriptor = open(path.c_str(), O_WRONLY | O_CLOEXEC);
  const bool is_taken = is_locked(descriptor);
  close(descriptor);
  return is_taken;
}

OutputFile::OutputFile(const std::filesystem::path& path) : OutputFile(path, Keep{}) {
  if (is_plain_) cut_to(0);
}

OutputFile::OutputFile(std::filesystem::path path, Keep /*keep*/)
    : path_(std::move(path)), file_(standard_stream_at(path_)) {
  if (file_) return;
  const int descriptor = open(path_.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
  if (descriptor < 0) fail();
  file_.reset(fdopen(descriptor, "wb"));
  if (!file_) fail();
  is_plain_ = is_regular_file(path_);
  if (!is_plain_) return;
  if (!try_lock(descriptor)) fail(", since another process is writing it");
  if (fseeko(file_.get(), 0, SEEK_END) != 0) fail();
}

void OutputFile::Closer::operator()(std::FILE* file) const {
  if (!is_standard_stream(file)) std::fclose(file);
}

void OutputFile::write(std::string_view bytes) {
  check_written(bytes.empty() || std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) == bytes.size());
}

void OutputFile::overwrite(std::uint64_t offset, std::string_view bytes) {
  flush();
  if (!write_all_at(fileno(file_.get()), offset, bytes)) fail();
}

void OutputFile::flush() { check_written(std::fflush(file_.get()) == 0); }

void OutputFile::sync() {
  if (!file_) {
    if (is_plain_) sync_to_disk(path_);
    return;
  }
  flush();
  // A pipe or terminal has nothing to sync, and says so with EINVAL.
  if (fsync(fileno(file_.get())) != 0 && errno != EINVAL) fail();
}

void OutputFile::close() {
  flush();
  std::FILE* const file = file_.release();
  if (!is_standard_stream(file)) check_written(std::fclose(file) == 0);
}

void OutputFile::cut_to(std::uint64_t size) {
  flush();
  const auto end = static_cast<off_t>(size);
  if (ftruncate(fileno(file_.get()), end) != 0 || fseeko(file_.get(), end, SEEK_SET) != 0) fail();
}

void OutputFile::check_written(bool succeeded) const {
  if (!succeeded && (errno != EPIPE || !broken_pipes_are_forgiven)) fail();
}

void OutputFile::fail(const char* why) const {
  const int error = errno;
  throw std::system_error(error, std::generic_category(),
                          fmt::format("{}: cannot be written{}", path_.string(), why));
}

}  // namespace loam
