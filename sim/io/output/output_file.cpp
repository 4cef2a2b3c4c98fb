#include "sim/io/output/output_file.hpp"

#include <fmt/format.h>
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

InputError refusal(const std::filesystem::path& path) {
  return InputError{fmt::format("{}: cannot be continued, since it is not from this run up to its checkpoint",
                                path.string())};
}

// A last line without its end was cut short by a kill.
Seam seam_of(const std::filesystem::path& path, std::string_view header, std::uint64_t last_tick) {
  std::ifstream file(path, std::ios::binary);
  Seam seam;
  for (std::string line; std::getline(file, line) && !file.eof(); seam.offset += line.size() + 1) {
    const bool is_header = seam.offset == 0 && !header.empty();
    const std::optional<std::uint64_t> tick = tick_of(line);
    if (is_header ? line + '\n' != header : !tick) throw refusal(path);
    if (is_header) continue;
    (tick > last_tick ? seam.first_cut : seam.last_kept) = Seam::Line{*tick, line};
    if (seam.first_cut) break;
  }
  return seam;
}

}  // namespace

OutputFile::OutputFile(std::filesystem::path path, const char* mode)
    : path_(std::move(path)), file_(std::fopen(path_.c_str(), mode)) {
  if (!file_) fail();
}

OutputFile OutputFile::continued(const std::filesystem::path& path, std::string_view header,
                                 std::uint64_t last_tick, FunctionRef<bool(const Seam&)> fits) {
  std::uintmax_t kept = 0;
  if (is_regular_file(path)) {
    const Seam seam = seam_of(path, header, last_tick);
    if (!fits(seam)) throw refusal(path);
    kept = seam.offset;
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
