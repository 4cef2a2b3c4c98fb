#include "outputs/earlier_lines.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <fstream>
#include <optional>
#include <utility>

#include "core/files.hpp"
#include "core/text.hpp"
#include "jobs/timing.hpp"
#include "loam/error.hpp"
#include "outputs/output_file.hpp"

namespace loam {
namespace {

constexpr std::string_view json_opening = R"({"tick":)";
constexpr double patience_seconds = 2;

std::optional<std::uint64_t> tick_of(std::string_view line) {
  if (line.starts_with(json_opening)) line.remove_prefix(json_opening.size());
  std::uint64_t tick = 0;
  if (std::from_chars(line.data(), line.data() + line.size(), tick).ec != std::errc{}) return std::nullopt;
  return tick;
}

std::string_view from_field(std::size_t field, std::string_view row) {
  for (; field > 0; --field) row.remove_prefix(std::min(row.find(','), row.size() - 1) + 1);
  return row;
}

// Zeros may stand in place of the last bytes, after a power cut or where a row was being replaced.
bool could_be_cut_short(std::string_view rest, std::string_view header, bool is_first) {
  rest = rest.substr(0, rest.find('\0'));
  if (header.empty()) return json_opening.starts_with(rest) || (!is_first && rest.starts_with(json_opening));
  return is_first ? header.starts_with(rest) : rest.empty() || tick_of(rest);
}

}  // namespace

bool EarlierLines::exist_at(const std::filesystem::path& path) {
  return is_regular_file(path) && standard_stream_at(path) == nullptr;
}

EarlierLines::EarlierLines(std::filesystem::path path, std::string_view header, std::uint64_t checkpoint_tick,
                           std::size_t tick_field)
    : path_(std::move(path)), tick_field_(tick_field) {
  std::ifstream file(path_, std::ios::binary);
  std::string line;
  bool is_first = true;
  for (; std::getline(file, line) && !file.eof(); is_first = false) {
    if (is_first && !header.empty()) {
      require(line == header);
      kept_.offset = past_.offset = undated_.offset = line.size() + 1;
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
  const std::string_view rest = from_field(tick_field_, line);
  if (tick_field_ > 0 && rest.starts_with(',')) {
    ++undated_.count;
    return;
  }
  undated_.offset += line.size() + 1;
  const std::optional<std::uint64_t> tick = tick_of(rest);
  require(undated_.count == 0 && tick && *tick >= std::max(kept_.last_tick, past_.last_tick));
  if (first_line_.empty()) first_line_ = line;
  Part& part = *tick <= checkpoint_tick ? kept_ : past_;
  if (part.count++ == 0) part.first_tick = *tick;
  part.last_tick = *tick;
  if (past_.count == 1) end_of_first_past_ = past_.offset + line.size() + 1;
  if (past_.count > 0) return;
  if (kept_.count == 1 || *tick != last_kept_tick_.last_tick)
    last_kept_tick_ = {past_.offset, 0, *tick, *tick};
  ++last_kept_tick_.count;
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

void EarlierLines::check_start(Rerun& rerun) const {
  constexpr std::uint64_t most_work = 500'000;  // In steps of one organism.
  const jobs::Stopwatch watch;
  compare(kept_, rerun, [&](std::uint64_t /*lines*/) {
    const Work work = rerun.world().work();
    return work.organism_ticks + 100 * work.awake_chunk_ticks + 50 * rerun.world().tick() < most_work &&
           watch.seconds() < patience_seconds;
  });
}

void EarlierLines::check_kept(Rerun& rerun, Tell tell) const {
  tell(fmt::format("{}: running from tick 0 to {}, since nothing else shows whether it is this run's",
                   path_.string(), with_commas(kept_.last_tick)));
  compare(kept_, rerun, [](std::uint64_t /*lines*/) { return true; });
}

void EarlierLines::check_last_kept_tick(Rerun& rerun) const {
  compare(last_kept_tick_, rerun, [](std::uint64_t /*lines*/) { return true; });
}

void EarlierLines::check_past(Rerun& rerun, Tell tell) {
  const jobs::Stopwatch watch;
  bool has_told = false;
  past_is_checked_ = compare(past_, rerun, [&](std::uint64_t lines) {
    if (watch.seconds() < patience_seconds) return true;
    if (lines == 0 && !std::exchange(has_told, true)) {
      tell(fmt::format("{}: running on to its next line, at tick {}, to see whether it is this run's",
                       path_.string(), with_commas(past_.first_tick)));
    }
    return lines == 0;
  });
}

std::ifstream EarlierLines::open(const Part& part) const {
  std::ifstream file(path_, std::ios::binary);
  file.seekg(static_cast<std::streamoff>(part.offset));
  return file;
}

bool EarlierLines::compare(const Part& part, Rerun& rerun, FunctionRef<bool(std::uint64_t)> goes_on) const {
  std::ifstream file = open(part);
  std::string line;
  for (std::uint64_t agreed = 0; agreed < part.count; ++agreed) {
    std::getline(file, line);
    for (const std::uint64_t tick = tick_of(from_field(tick_field_, line)).value();
         rerun.world().tick() < tick; rerun.step()) {
      if (!goes_on(agreed)) return false;
    }
    require(rerun.gives(line));
  }
  return true;
}

void EarlierLines::take_on_trust(Tell tell) const {
  tell(fmt::format("{}: continuing it unchecked, since this run cannot be made again from tick 0",
                   path_.string()));
}

void EarlierLines::announce_cut(Tell tell) const {
  if (past_.count == 0) return;
  const std::string copy =
      past_is_checked_ ? "" : "; they could not all be checked, so they are kept in " + copy_past().string();
  tell(fmt::format("{}: cutting {} past the checkpoint, from tick {} to {}{}", path_.string(),
                   counted(past_.count, "line"), with_commas(past_.first_tick), with_commas(past_.last_tick),
                   copy));
}

std::filesystem::path EarlierLines::copy_past() const {
  std::filesystem::path name = free_path(path_, ".cut");
  OutputFile copy(name);
  permissions(name, status(path_).permissions());
  std::ifstream file = open(past_);
  for (std::string line; std::getline(file, line);) copy.write_line(line);
  copy.sync();
  return name;
}

}  // namespace loam
