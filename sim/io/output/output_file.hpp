#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "core/function_ref.hpp"

namespace loam {

// Where a resumed run would join a file of lines.
struct Seam {
  struct Line {
    std::uint64_t tick = 0;
    std::string text;
  };

  std::uintmax_t offset = 0;
  std::optional<Line> last_kept;
  std::optional<Line> first_cut;
};

// A file that is written from front to back. Every failure throws std::system_error with its path.
class OutputFile {
 public:
  // Replaces what is there.
  explicit OutputFile(const std::filesystem::path& path) : OutputFile(path, "wb") {}
  static OutputFile appended(const std::filesystem::path& path) { return {path, "ab"}; }

  // For a file of lines whose first number is a tick, in ascending order. It keeps the whole lines up to
  // `last_tick` and writes on from there. A file that is absent is begun with the header. Throws InputError
  // for a file that opens otherwise than with that header, or than with a tick if there is none, and if
  // `fits` says no.
  static OutputFile continued(const std::filesystem::path& path, std::string_view header,
                              std::uint64_t last_tick, FunctionRef<bool(const Seam&)> fits);

  void write(std::string_view bytes);
  // Changes bytes that were written before, and flushes.
  void overwrite(std::uint64_t offset, std::string_view bytes);
  void flush();
  // Also waits for the disk.
  void sync();

 private:
  struct Closer {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  OutputFile(std::filesystem::path path, const char* mode);
  [[noreturn]] void fail() const;

  std::filesystem::path path_;
  std::unique_ptr<std::FILE, Closer> file_;
};

}  // namespace loam
