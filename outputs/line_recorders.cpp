// Tables, events and lineages: the files that a resumed run continues.
//
//   header | lines up to the checkpoint | later lines | ending | half a line, after a kill
//                                       ^ the seam
//
// A checkpoint stores the length and digest of all before the seam, which proves that a file is its run's.
// Where it stores none, the file's last lines are held against the world. The ending is what only the end of
// a run writes: a last row that is not due, or a lineage's living. Nothing proves whose the lines after the
// seam are, so they are copied before they are cut.

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <deque>
#include <fstream>
#include <utility>

#include "core/files.hpp"
#include "core/hash.hpp"
#include "core/text.hpp"
#include "outputs/output_file.hpp"
#include "outputs/recorder.hpp"
#include "sim/organisms/stores/event_kinds.hpp"
#include "sim/organisms/stores/totals.hpp"
#include "sim/state/event_json.hpp"

namespace loam {
namespace {

constexpr std::string_view json_opening = R"({"tick":)";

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
void for_each_piece(std::ifstream file, std::uint64_t length, FunctionRef<void(std::string_view)> visit) {
  std::string piece(1 << 16, '\0');
  for (; length > 0 && file; length -= file.gcount()) {
    file.read(piece.data(), static_cast<std::streamsize>(std::min<std::uint64_t>(length, piece.size())));
    visit(std::string_view(piece).substr(0, file.gcount()));
  }
}

// What an earlier run left in a file whose lines each have a tick. Only its last lines may have none.
struct EarlierLines {
  struct Part {
    std::uint64_t count = 0;
    std::uint64_t first_tick = 0;
    std::uint64_t last_tick = 0;
  };

  // Returns whether it may follow the lines so far.
  bool add(const std::string& line, std::size_t tick_field, std::uint64_t checkpoint_tick) {
    constexpr std::size_t most_remembered = 1000;
    const std::string_view rest = from_field(tick_field, line);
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

  Part kept;  // Up to the checkpoint's tick.
  Part later;
  std::uint64_t undated = 0;
  std::uint64_t start_of_now = 0;  // Where the lines of the checkpoint's tick start, or would.
  std::uint64_t end_of_kept = 0;
  std::deque<std::string> last_kept;
};

class LineRecorder : public Recorder {
 public:
  LineRecorder(std::string_view kind, std::filesystem::path path, std::uint64_t every,
               std::size_t tick_field = 0)
      : Recorder(every), kind_(kind), path_(std::move(path)), tick_field_(tick_field) {}

  void take_over(const World& world, const Resumption& run) final {
    if (!is_regular_file(path_) || standard_stream_at(path_) != nullptr) return;
    file_ = OutputFile::appended(path_);
    tell_ = run.tell;
    scan(world);
    if (const auto known = std::ranges::find(run.files, kind_, &FilePrefix::kind); known != run.files.end()) {
      place_seam(known->length);
      is_proved_ =
          seam_ >= earlier.start_of_now && seam_ <= earlier.end_of_kept && digest_.text() == known->digest;
      if (is_proved_) return;
      // It may still be a new file, which a run from this checkpoint began.
      require(earlier.kept.count == 0 || (world.tick() > 0 && earlier.kept.first_tick == world.tick()));
    }
    place_seam(checked_seam(world, run));
  }

  void start(const World& world) final {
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

  std::optional<FilePrefix> sync() final {
    file_->sync();
    drop_copy_once_rewritten();
    if (!file_->is_plain()) return std::nullopt;
    return FilePrefix{std::string(kind_), length_, digest_.text()};
  }

  void finish(const World& world, const Stretch& /*stretch*/) final {
    if (lacks_ending(world)) ending(world, [&](std::string_view line) { file_->write_line(line); });
    file_->flush();
    drop_copy_once_rewritten();
  }

 protected:
  virtual std::string header(const World& /*world*/) const { return ""; }
  // For a file without a proof. Refuses it if it disagrees with the world.
  virtual std::uint64_t checked_seam(const World& world, const Resumption& run) = 0;
  // Writes the lines of the first tick. The file may have some of that tick already.
  virtual void begin(const World& world, bool has_lines_of_now) = 0;
  virtual void ending(const World& /*world*/, AddRow /*add*/) const {}
  virtual bool lacks_ending(const World& /*world*/) const { return true; }

  void write(std::string_view line) {
    file_->write_line(line);
    digest_.add(line);
    digest_.add("\n");
    length_ += line.size() + 1;
  }

  void require(bool agrees) const {
    if (agrees) return;
    throw InputError(fmt::format(
        "{}: cannot be continued, since it is not from this run up to its checkpoint; name another file",
        path_.string()));
  }

  // Whether the file agrees with the world's ending between these offsets, as far as both go. Sets `length`
  // to that of the ending.
  bool agrees_with_ending(std::uint64_t from, std::uint64_t to, const World& world,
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

  std::uint64_t size() const { return file_->size(); }

  EarlierLines earlier;
  bool is_unchecked = false;

 private:
  void tell(std::string_view text) const { tell_(fmt::format("{}: {}", path_.string(), text)); }

  // Refuses a file of any other form.
  void scan(const World& world) {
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
      }
    }
    if (!file.eof())
      throw InputError(fmt::format("{}: cannot be continued, since it cannot be read", path_.string()));
    require(could_be_cut_short(line, heading, is_first) && !(is_first && line.starts_with('\0')));
  }

  void place_seam(std::uint64_t offset) {
    seam_ = length_ = offset;
    digest_ = {};
    for_each_piece(opened_at(path_, 0), offset, [&](std::string_view piece) { digest_.add(piece); });
  }

  // Whether the rest of the file holds no more than the checkpoint can give again.
  bool has_ending_from(std::uint64_t offset, const World& world) const {
    std::uint64_t length = 0;
    return offset == size() ||
           (agrees_with_ending(offset, size(), world, length) && offset + length >= size());
  }

  void copy_from_seam() {
    const std::filesystem::path name = free_path(path_, ".cut");
    OutputFile copy(name);
    permissions(name, status(path_).permissions());
    for_each_piece(opened_at(path_, seam_), size() - seam_,
                   [&](std::string_view piece) { copy.write(piece); });
    copy.sync();
    const auto [count, first, last] = earlier.later;
    tell(fmt::format("cutting {}; a copy is kept in {}{}",
                     count == 0 ? "what follows the checkpoint"
                                : fmt::format("{} past the checkpoint, from tick {} to {}",
                                              counted(count, "line"), with_commas(first), with_commas(last)),
                     name.string(), is_proved_ ? " until this run has written the same again" : ""));
    if (is_proved_) copy_ = {name, copy.size()};
  }

  void drop_copy_once_rewritten() {
    if (!copy_ || size() < seam_ + copy_->second) return;
    const std::filesystem::path name = std::exchange(copy_, std::nullopt)->first;
    std::ifstream copy(name, std::ios::binary);
    std::ifstream file = opened_at(path_, seam_);
    using Bytes = std::istreambuf_iterator<char>;
    if (std::mismatch(Bytes(copy), Bytes(), Bytes(file), Bytes()).first != Bytes()) return;
    file_->sync();
    remove(name);
  }

  std::string_view kind_;
  std::filesystem::path path_;
  std::size_t tick_field_;
  std::optional<OutputFile> file_;
  std::uint64_t length_ = 0;  // These two leave out the ending.
  Digest digest_;

  decltype(Resumption::tell) tell_;
  std::uint64_t seam_ = 0;
  bool is_proved_ = false;
  std::optional<std::pair<std::filesystem::path, std::uint64_t>> copy_;  // With its size.
};

class TableRecorder : public LineRecorder {
 public:
  TableRecorder(const SampledTable& table, std::filesystem::path path, std::uint64_t every)
      : LineRecorder(table.name, std::move(path), every), table_(table) {}

  void record(const World& world) override {
    table_.rows(world, [&](std::string_view row) { write(row); });
    last_tick_ = world.tick();
  }

 private:
  std::string header(const World& world) const override { return table_.header(world); }
  void ending(const World& world, AddRow add) const override { table_.rows(world, add); }
  bool lacks_ending(const World& world) const override { return last_tick_ != world.tick(); }

  void begin(const World& world, bool has_lines_of_now) override {
    if (has_lines_of_now) {
      last_tick_ = world.tick();
    } else if (is_sampled(world, every())) {
      record(world);
    }
  }

  std::uint64_t checked_seam(const World& world, const Resumption& run) override {
    const EarlierLines::Part& kept = earlier.kept;
    if (earlier.start_of_now == earlier.end_of_kept) {
      is_unchecked = kept.count > 0;
      if (kept.count == 0 || earlier.later.count > 0) return earlier.end_of_kept;
      // No due row may be missing. A table of organisms ends where they do.
      const auto extinction =
          table_.has_one_row || !world.life() ? std::nullopt : world.life()->extinction_tick;
      const std::uint64_t end = extinction.value_or(world.tick());
      require(kept.last_tick < end && kept.last_tick / every() == (end - 1) / every());
    } else if (run.has_earlier_hashes && &table_ == &hashes_table) {
      is_unchecked = true;
      if (is_sampled(world, every())) return earlier.end_of_kept;
    } else {
      std::uint64_t length = 0;
      require(agrees_with_ending(earlier.start_of_now, earlier.end_of_kept, world, length) &&
              earlier.start_of_now + length >= earlier.end_of_kept);
      // A kill may have left only some of these rows.
      if (is_sampled(world, every()) && earlier.start_of_now + length == earlier.end_of_kept)
        return earlier.end_of_kept;
    }
    return earlier.start_of_now;
  }

  const SampledTable& table_;
  std::optional<std::uint64_t> last_tick_;
};

std::vector<Event> retained_events(const World& world) {
  std::vector<Event> events;
  for (const auto part : world.events()) events.insert(events.end(), part.begin(), part.end());
  return events;
}

bool end_alike(const std::deque<std::string>& lines, const std::vector<Event>& events, auto is_line_of) {
  const auto shared = static_cast<std::ptrdiff_t>(std::min(lines.size(), events.size()));
  return std::equal(lines.end() - shared, lines.end(), events.end() - shared, is_line_of);
}

// It only gathers events during a tick, so that writing them is not counted as stepping.
class EventRecorder : public LineRecorder {
 public:
  explicit EventRecorder(std::filesystem::path path) : LineRecorder("events", std::move(path), 1) {}

  EventListener listener() override {
    return [this](const Event& event) { waiting_.push_back(event); };
  }

  void record(const World& world) override {
    for (const Event& event : waiting_) write(event_json(event, world.settings()));
    waiting_.clear();
  }

 private:
  void begin(const World& world, bool /*has_lines_of_now*/) override {
    record(world);
    waiting_.shrink_to_fit();  // Creation has far more events than a tick.
  }

  std::uint64_t checked_seam(const World& world, const Resumption& /*run*/) override {
    const EarlierLines::Part& kept = earlier.kept;
    require(world.life() || kept.count + earlier.later.count == 0);
    if (kept.count == 0) return earlier.end_of_kept;
    // Unless a resumed run began the file, it has every event.
    require(kept.count == world.life()->events_emitted || kept.first_tick > 0);
    const std::vector<Event> events = retained_events(world);
    require(end_alike(earlier.last_kept, events, [&](const std::string& line, const Event& event) {
      return line == event_json(event, world.settings());
    }));
    is_unchecked = events.empty();
    waiting_.clear();  // The file has those of this tick's edits.
    return earlier.end_of_kept;
  }

  std::vector<Event> waiting_;
};

bool is_row_of(const std::string& line, const Event& death) {
  const std::vector<std::string> fields = split(line + ',', ',');
  return fields[0] == std::to_string(death.organism) &&
         fields[Lineage::field_of_death] == std::to_string(death.tick) &&
         fields[Lineage::field_of_death + 1] == facts_of(death.cause).name;
}

class LineageRecorder : public LineRecorder {
 public:
  explicit LineageRecorder(std::filesystem::path path)
      : LineRecorder("lineage", std::move(path), 1, Lineage::field_of_death) {}

  EventListener listener() override { return lineage_.listener(); }
  void watch(const World& world) override { lineage_.watch(world); }
  void record(const World& /*world*/) override {
    lineage_.take_dead([&](std::string_view row) { write(row); });
  }

 private:
  std::string header(const World& /*world*/) const override { return std::string(Lineage::header); }
  void begin(const World& world, bool /*has_lines_of_now*/) override { record(world); }
  void ending(const World& /*world*/, AddRow add) const override { lineage_.list_living(add); }

  std::uint64_t checked_seam(const World& world, const Resumption& /*run*/) override {
    const std::uint64_t dead = earlier.kept.count;
    if (dead + earlier.later.count + earlier.undated == 0) return earlier.end_of_kept;
    require(world.life().has_value());
    const LifeSummary life = *world.life();
    require(dead <= deaths_in(life.metrics));  // It has fewer if a fork or a resumed run began it.
    std::vector<Event> deaths = retained_events(world);
    std::erase_if(deaths, [](const Event& it) { return it.type != EventType::organism_died; });
    require(end_alike(earlier.last_kept, deaths, is_row_of));
    const bool ends_with_the_living = earlier.later.count == 0 && earlier.undated > 0;
    if (std::uint64_t length = 0; ends_with_the_living) {
      // A run that ended later may have listed more of them.
      require(agrees_with_ending(earlier.end_of_kept, size(), world, length));
      require(earlier.undated >= life.population || dead == deaths_in(life.metrics));
    }
    is_unchecked = dead > 0 && deaths.empty() && !ends_with_the_living;
    if (dead > 0)
      lineage_.take_dead([](std::string_view /*row*/) {});  // The file has those of this tick's edits.
    return earlier.end_of_kept;
  }

  Lineage lineage_;
};

}  // namespace

std::unique_ptr<Recorder> table_recorder(const SampledTable& table, std::filesystem::path path,
                                         std::uint64_t every) {
  return std::make_unique<TableRecorder>(table, std::move(path), every);
}

std::unique_ptr<Recorder> event_recorder(std::filesystem::path path) {
  return std::make_unique<EventRecorder>(std::move(path));
}

std::unique_ptr<Recorder> lineage_recorder(std::filesystem::path path) {
  return std::make_unique<LineageRecorder>(std::move(path));
}

}  // namespace loam
