#include "sim/io/output/output_file.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <charconv>
#include <fstream>
#include <optional>
#include <string>
#include <system_error>
#include <utility>

#include "loam/error.hpp"

namespace loam {
namespace {

std::optional<std::uint64_t> tick_of(std::string_view line) {
  constexpr std::string_view json_opening = R"({"tick":)";
  if (line.starts_with(json_opening)) line.remove_prefix(json_opening.size());
  std::uint64_t tick = 0;
  if (std::from_chars(line.data(), line.data() + line.size(), tick).ec != std::errc{}) return std::nullopt;
  return tick;
}

// A last line without its end was cut short by a kill.
std::uintmax_t bytes_to_keep(const std::filesystem::path& path, std::string_view header,
                             std::uint64_t last_tick) {
  std::ifstream file(path, std::ios::binary);
  std::uintmax_t bytes = 0;
  for (std::string line; std::getline(file, line) && !file.eof(); bytes += line.size() + 1) {
    const bool is_header = bytes == 0 && !header.empty();
    if (is_header ? line + '\n' != header : !tick_of(line)) {
      throw InputError(fmt::format("{}: cannot be continued, since it is not from this run", path.string()));
    }
    if (!is_header && tick_of(line) > last_tick) break;
  }
  return bytes;
}

}  // namespace

OutputFile::OutputFile(std::filesystem::path path, const char* mode)
    : path_(std::move(path)), file_(std::fopen(path_.c_str(), mode)) {
  if (!file_) fail();
}

OutputFile OutputFile::continued(const std::filesystem::path& path, std::string_view header,
                                 std::uint64_t last_tick) {
  std::uintmax_t kept = 0;
  if (is_regular_file(path)) {
    kept = bytes_to_keep(path, header, last_tick);
    resize_file(path, kept);
  }
  OutputFile file = appended(path);
  if (kept == 0) file.write(header);
  return file;
}

void OutputFile::write(std::string_view bytes) {
  if (!bytes.empty() && std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) != bytes.size()) fail();
}

void OutputFile::overwrite(std::uint64_t offset, std::string_view bytes) {
  flush();
  if (pwrite(fileno(file_.get()), bytes.data(), bytes.size(), static_cast<off_t>(offset)) !=
      std::ssize(bytes))
    fail();
}

void OutputFile::flush() {
  if (std::fflush(file_.get()) != 0) fail();
}

void OutputFile::sync() {
  flush();
  // A pipe or terminal has nothing to sync, and says so with EINVAL.
  if (fsync(fileno(file_.get())) != 0 && errno != EINVAL) fail();
}

void OutputFile::fail() const {
  throw std::system_error(errno, std::generic_category(),
                          fmt::format("{}: cannot be written", path_.string()));
}

}  // namespace loam
