#include "sim/io/output/earlier_lines.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <fstream>
#include <limits>
#include <optional>
#include <utility>

#include "jobs/stopwatch.hpp"
#include "loam/error.hpp"
#include "sim/io/output/output_file.hpp"
#include "sim/io/text.hpp"

namespace loam {
namespace {

constexpr std::string_view json_opening = R"({"tick":)";

std::optional<std::uint64_t> tick_of(std::string_view line) {
  if (line.starts_with(json_opening)) line.remove_prefix(json_opening.size());
  std::uint64_t tick = 0;
  if (std::from_chars(line.data(), line.data() + line.size(), tick).ec != std::errc{}) return std::nullopt;
  return tick;
}

// A power cut may leave zeros in place of the last bytes.
bool could_be_cut_short(std::string_view rest, std::string_view header, bool is_first) {
  rest = rest.substr(0, rest.find('\0'));
  if (header.empty()) return json_opening.starts_with(rest) || rest.starts_with(json_opening);
  return is_first ? header.starts_with(rest) : rest.empty() || tick_of(rest);
}

}  // namespace

bool EarlierLines::exist_at(const std::filesystem::path& path) {
  return is_regular_file(path) && !standard_stream_at(path);
}

EarlierLines::EarlierLines(std::filesystem::path path, std::string_view header, std::uint64_t checkpoint_tick)
    : path_(std::move(path)) {
  std::ifstream file(path_, std::ios::binary);
  std::string line;
  bool is_first = true;
  for (; std::getline(file, line) && !file.eof(); is_first = false) {
    if (is_first && !header.empty()) {
      require(line == header);
      kept_.offset = past_.offset = line.size() + 1;
    } else {
      add(std::exchange(line, {}), checkpoint_tick);
    }
  }
  if (!file.eof())
    throw InputError(fmt::format("{}: cannot be continued, since it cannot be read", path_.string()));
  require(could_be_cut_short(line, header, is_first) && !(is_first && line.starts_with('\0')));
}

void EarlierLines::add(std::string line, std::uint64_t checkpoint_tick) {
  constexpr std::size_t most_remembered = 1000;
  const std::optional<std::uint64_t> tick = tick_of(line);
  require(tick && *tick >= std::max(kept_.last_tick, past_.last_tick));
  Part& part = *tick <= checkpoint_tick ? kept_ : past_;
  if (part.count++ == 0) part.first_tick = *tick;
  part.last_tick = *tick;
  if (&part == &past_) return;
  past_.offset += line.size() + 1;
  last_kept_.push_back(std::move(line));
  if (last_kept_.size() > most_remembered) last_kept_.pop_front();
}

void EarlierLines::require(bool agrees) const {
  if (agrees) return;
  throw InputError(fmt::format(
      "{}: cannot be continued, since it is not from this run up to its checkpoint; name another file",
      path_.string()));
}

void EarlierLines::require_all(const Part& part, Remake remake) const {
  compare(part, std::numeric_limits<double>::infinity(), remake);
}

void EarlierLines::require_opening(const Part& part, Remake remake) const { compare(part, 2, remake); }

void EarlierLines::compare(const Part& part, double seconds, Remake remake) const {
  std::ifstream file(path_, std::ios::binary);
  file.seekg(static_cast<std::streamoff>(part.offset));
  const jobs::Stopwatch watch;
  std::string line;
  for (std::uint64_t i = 0; i < part.count && (i == 0 || watch.seconds() < seconds); ++i)
    require(std::getline(file, line) && remake(tick_of(line).value(), line));
}

std::string EarlierLines::replay_notice() const {
  return fmt::format("{}: running from tick 0 to {}, since nothing else shows whether it is this run's",
                     path_.string(), with_commas(kept_.last_tick));
}

std::string EarlierLines::cut_notice() const {
  if (past_.count == 0) return "";
  return fmt::format("{}: cutting {} past the checkpoint, from tick {} to {}", path_.string(),
                     counted(past_.count, "line"), with_commas(past_.first_tick),
                     with_commas(past_.last_tick));
}

}  // namespace loam
