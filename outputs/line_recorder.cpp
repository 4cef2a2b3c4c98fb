#include "outputs/line_recorder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <fstream>
#include <system_error>

#include "core/files.hpp"
#include "core/text.hpp"

namespace loam {
namespace {

constexpr std::string_view json_opening = R"({"tick":)";

std::optional<std::uint64_t> tick_of(std::string_view line) {
  if (line.starts_with(json_opening)) line.remove_prefix(json_opening.size());
  std::uint64_t tick = 0;
  if (std::from_chars(line.data(), line.data() + line.size(), tick).ec != std::errc{}) return std::nullopt;
  return tick;
}

// Zeros may stand in place of the last bytes, after a power cut.
bool could_be_cut_short(std::string_view rest, std::string_view header, bool is_first) {
  rest = rest.substr(0, rest.find('\0'));
  if (header.empty()) return json_opening.starts_with(rest) || (!is_first && rest.starts_with(json_opening));
  return is_first ? header.starts_with(rest) : rest.empty() || tick_of(rest);
}

std::ifstream opened_at(const std::filesystem::path& path, std::uint64_t offset) {
  std::ifstream file(path, std::ios::binary);
  file.seekg(static_cast<std::streamoff>(offset));
  return file;
}

// Up to so many bytes.
void for_each_piece(const std::filesystem::path& path, std::uint64_t offset, std::uint64_t length,
                    FunctionRef<void(std::string_view)> visit) {
  std::ifstream file = opened_at(path, offset);
  std::string piece(1 << 16, '\0');
  for (; length > 0 && file; length -= file.gcount()) {
    file.read(piece.data(), static_cast<std::streamsize>(std::min<std::uint64_t>(length, piece.size())));
    visit(std::string_view(piece).substr(0, file.gcount()));
  }
  if (!file && !file.eof())
    throw std::system_error(errno, std::generic_category(), "cannot read " + path.string());
}

Digest digest_of_start(const std::filesystem::path& path, std::uint64_t length) {
  Digest digest;
  for_each_piece(path, 0, length, [&](std::string_view piece) { digest.add(piece); });
  return digest;
}

}  // namespace

std::string_view from_field(std::size_t field, std::string_view row) {
  for (bool is_quoted = false; field > 0 && !row.empty(); row.remove_prefix(1)) {
    if (row.front() == '"') is_quoted = !is_quoted;
    if (row.front() == ',' && !is_quoted) --field;
  }
  return row;
}

bool EarlierLines::add(const std::string& line, std::size_t tick_field, std::uint64_t checkpoint_tick) {
  constexpr std::size_t most_remembered = 1000;
  const std::string ended = line + ',';  // The tick's field may be the last.
  const std::string_view rest = from_field(tick_field, ended);
  if (tick_field > 0 && rest.starts_with(',')) return ++undated > 0;
  const std::optional<std::uint64_t> tick = tick_of(rest);
  if (undated > 0 || !tick || *tick < std::max(kept.last_tick, later.last_tick)) return false;
  Part& part = *tick <= checkpoint_tick ? kept : later;
  if (part.count++ == 0) part.first_tick = *tick;
  part.last_tick = *tick;
  if (later.count > 0) return true;
  end_of_kept += line.size() + 1;
  if (*tick < checkpoint_tick) start_of_now = end_of_kept;
  last_kept.push_back(line);
  if (last_kept.size() > most_remembered) last_kept.pop_front();
  return true;
}

void LineRecorder::take_over(const World& world, const Resumption& run) {
  if (!is_regular_file(path_) || standard_stream_at(path_) != nullptr) return;
  if (run.is_fork && holds_the_past(world, run)) {
    throw InputError(
        fmt::format("{}: a fork starts its files anew, and this one holds what came before it; name another",
                    path_.string()));
  }
  file_ = OutputFile::appended(path_);
  tell_ = run.tell;
  if (run.is_fork) {
    // It may be of an earlier try, or have been begun by the parent's resumed run.
    expects_same_lines_ = true;
    return;
  }
  scan(world);
  if (const auto known = std::ranges::find(run.files, kind_, &FilePrefix::kind); known != run.files.end()) {
    place_seam(known->length);
    expects_same_lines_ =
        seam_ >= earlier.start_of_now && seam_ <= earlier.end_of_kept && digest_.text() == known->digest;
    if (expects_same_lines_) return;
    // It may still be a new file, which a run from this checkpoint began.
    require(earlier.kept.count == 0 || (world.tick() > 0 && earlier.kept.first_tick == world.tick()));
  }
  place_seam(checked_seam(world, run));
}

void LineRecorder::start(const World& world) {
  if (file_) {
    if (is_unchecked) tell("continuing it unchecked, since the checkpoint has nothing to compare it with");
    if (!has_ending_from(seam_, world)) copy_from_seam();
    file_->cut_to(seam_);
  } else {
    file_.emplace(path_);
  }
  if (const std::string line = header(world); length_ == 0 && !line.empty()) write(line);
  begin(world, seam_ > earlier.start_of_now);
  file_->flush();
}

std::optional<FilePrefix> LineRecorder::sync() {
  file_->sync();
  drop_copy_once_rewritten();
  if (!file_->is_plain()) return std::nullopt;
  return FilePrefix{std::string(kind_), length_, digest_.text()};
}

void LineRecorder::finish(const World& world, const Stretch& /*stretch*/) {
  if (lacks_ending(world)) ending(world, [&](std::string_view line) { file_->write_line(line); });
  file_->close();
  drop_copy_once_rewritten();
}

void LineRecorder::write(std::string_view line) {
  file_->write_line(line);
  digest_.add(line);
  digest_.add("\n");
  length_ += line.size() + 1;
}

void LineRecorder::require(bool agrees) const {
  if (agrees) return;
  throw InputError(fmt::format(
      "{}: cannot be continued, since it is not from this run up to its checkpoint; name another file",
      path_.string()));
}

bool LineRecorder::agrees_with_ending(std::uint64_t from, std::uint64_t to, const World& world,
                                      std::uint64_t& length) const {
  std::ifstream file = opened_at(path_, from);
  bool agrees = true;
  std::string found;
  length = 0;
  ending(world, [&](std::string_view line) {
    found.resize(std::min<std::uint64_t>(line.size() + 1, to - std::min(from + length, to)));
    file.read(found.data(), std::ssize(found));
    agrees = agrees && (std::string(line) + '\n').starts_with(found);
    length += line.size() + 1;
  });
  return agrees;
}

void LineRecorder::tell(std::string_view text) const { tell_(fmt::format("{}: {}", path_.string(), text)); }

bool LineRecorder::holds_the_past(const World& world, const Resumption& run) const {
  std::ifstream file = opened_at(path_, 0);
  std::string line;
  for (int lines = header(world).empty() ? 1 : 2; lines > 0; --lines) std::getline(file, line);
  if (const auto first = tick_of(from_field(tick_field_, line)); first && *first < world.tick()) return true;
  return std::ranges::any_of(run.files, [&](const FilePrefix& it) {
    return it.length > 0 && digest_of_start(path_, it.length).text() == it.digest;
  });
}

// Refuses a file of any other form.
void LineRecorder::scan(const World& world) {
  const std::string heading = header(world);
  std::ifstream file(path_, std::ios::binary);
  std::string line;
  bool is_first = true;
  for (; std::getline(file, line) && !file.eof(); is_first = false) {
    if (is_first && !heading.empty()) {
      require(line == heading);
      earlier.start_of_now = earlier.end_of_kept = line.size() + 1;
    } else {
      require(earlier.add(line, tick_field_, world.tick()));
      if (earlier.later.count + earlier.undated == 0) note_kept(line);
    }
  }
  if (!file.eof())
    throw InputError(fmt::format("{}: cannot be continued, since it cannot be read", path_.string()));
  require(could_be_cut_short(line, heading, is_first) && !(is_first && line.starts_with('\0')));
}

void LineRecorder::place_seam(std::uint64_t offset) {
  seam_ = length_ = offset;
  digest_ = digest_of_start(path_, offset);
}

// Whether the rest of the file holds no more than the checkpoint can give again.
bool LineRecorder::has_ending_from(std::uint64_t offset, const World& world) const {
  std::uint64_t length = 0;
  return offset == size() || (agrees_with_ending(offset, size(), world, length) && offset + length >= size());
}

void LineRecorder::copy_from_seam() {
  const std::filesystem::path name = free_path(path_, ".cut");
  OutputFile copy(name);
  permissions(name, status(path_).permissions());
  for_each_piece(path_, seam_, size() - seam_, [&](std::string_view piece) { copy.write(piece); });
  copy.sync();
  copy.close();
  const auto [count, first, last] = earlier.later;
  tell(fmt::format("cutting {}; a copy is kept in {}{}",
                   count == 0 ? "what follows the checkpoint"
                              : fmt::format("{} past the checkpoint, from tick {} to {}",
                                            counted(count, "line"), with_commas(first), with_commas(last)),
                   name.string(), expects_same_lines_ ? " until this run has written the same again" : ""));
  if (expects_same_lines_) copy_ = {name, size() - seam_};
}

void LineRecorder::drop_copy_once_rewritten() {
  if (!copy_ || size() < seam_ + copy_->second) return;
  const std::filesystem::path name = std::exchange(copy_, std::nullopt)->first;
  std::ifstream copy(name, std::ios::binary);
  std::ifstream file = opened_at(path_, seam_);
  using Bytes = std::istreambuf_iterator<char>;
  if (!copy || std::mismatch(Bytes(copy), Bytes(), Bytes(file), Bytes()).first != Bytes()) return;
  file_->sync();
  remove(name);
}

}  // namespace loam
