#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <string_view>

namespace loam {

// Standard output or error, if the path leads to the same file. Otherwise null.
std::FILE* standard_stream_at(const std::filesystem::path& path);
// Whether some OutputFile, of any process, has it open.
bool is_being_written(const std::filesystem::path& path);
// From now on a pipe that has lost its reader is no failure. A signal handler may call it.
void forgive_broken_pipes();

// A file that is written from front to back, and by nobody else meanwhile. A standard stream is written on
// from where it stands. Every failure throws std::system_error with its path.
class OutputFile {
 public:
  // Replaces what is there.
  explicit OutputFile(const std::filesystem::path& path);
  static OutputFile appended(const std::filesystem::path& path) { return {path, Keep{}}; }

  void write(std::string_view bytes);
  void write_line(std::string_view line) {
    write(line);
    write("\n");
  }
  // Changes bytes that were written before, and flushes.
  void overwrite(std::uint64_t offset, std::string_view bytes);
  void flush();
  // Also waits for the disk.
  void sync();
  // Nothing counts as written before this: on NFS and under a quota, it may be the first to hear of a
  // failure. Afterwards the file can still be synced.
  void close();

  // Unlike a pipe, a device or a standard stream. Only a plain file can be cut.
  bool is_plain() const { return is_plain_; }
  void cut_to(std::uint64_t size);

 private:
  struct Keep {};
  struct Closer {
    void operator()(std::FILE* file) const;
  };

  OutputFile(std::filesystem::path path, Keep /*keep*/);
  void check_written(bool succeeded) const;
  [[noreturn]] void fail(const char* why = "") const;

  std::filesystem::path path_;
  std::unique_ptr<std::FILE, Closer> file_;
  bool is_plain_ = false;
};

}  // namespace loam
