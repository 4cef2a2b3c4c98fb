#include "outputs/lineage_recorder.hpp"

#include <algorithm>
#include <deque>
#include <utility>

#include "core/text.hpp"
#include "outputs/lineage.hpp"
#include "outputs/output_file.hpp"
#include "sim/organisms/stores/event_kinds.hpp"
#include "sim/organisms/stores/totals.hpp"
#include "sim/simulation.hpp"

namespace loam {
namespace {

class LineageRerun : public Rerun {
 public:
  // With `skips`, the file may begin at a later tick than this does.
  LineageRerun(const Origin& origin, const Resumption& run, bool skips)
      : skips_(skips),
        world_(Simulation::start(origin, {listening(run.options), stand_in_for(origin)})),
        edit_(run.edit) {
    lineage_.watch(world_);
    edit_(world_, false);
    note_dead();
  }

  const World& world() const override { return world_; }

  void step() override {
    if (skips_) unmatched_.clear();
    world_.step();
    edit_(world_, true);
    note_dead();
  }

  bool gives(const std::string& line) override {
    skips_ = false;
    if (unmatched_.empty() || !is_same_row(Lineage::header, line, unmatched_.front())) return false;
    unmatched_.pop_front();
    return true;
  }

  bool has_no_death_until(std::uint64_t tick) {
    while (unmatched_.empty() && world_.tick() < tick) step();
    return unmatched_.empty();
  }

  // A run that ended later may have listed more of them.
  bool has_these_living(const EarlierLines& lines) const {
    std::ifstream file = lines.open(lines.undated());
    std::uint64_t left = lines.undated().count;
    bool agree = true;
    lineage_.list_living([&](std::string_view row) {
      std::string line;
      if (left == 0 || !std::getline(file, line)) return;
      agree = agree && line == row;
      --left;
    });
    return agree;
  }

 private:
  void note_dead() {
    lineage_.take_dead([&](std::string_view row) { unmatched_.emplace_back(row); });
  }

  Options listening(Options options) {
    options.on_event = lineage_.listener();
    return options;
  }

  bool skips_;
  Lineage lineage_;
  std::deque<std::string> unmatched_;
  World world_;
  const Editor& edit_;
};

bool is_row_of(const std::string& line, const Event& death) {
  const std::vector<std::string> fields = split(line + ',', ',');
  return fields[0] == std::to_string(death.organism) &&
         fields[Lineage::field_of_death] == std::to_string(death.tick) &&
         fields[Lineage::field_of_death + 1] == facts_of(death.cause).name;
}

// Returns whether there was a row to compare.
bool check_against_events(const EarlierLines& lines, const WorldState& state) {
  std::vector<Event> deaths = events_of(state);
  std::erase_if(deaths, [](const Event& it) { return it.type != EventType::organism_died; });
  const std::deque<std::string>& rows = lines.last_kept();
  const auto shared = static_cast<std::ptrdiff_t>(std::min(rows.size(), deaths.size()));
  lines.require(std::equal(rows.end() - shared, rows.end(), deaths.end() - shared, is_row_of));
  return shared > 0;
}

void check_lineage(EarlierLines& lines, const Resumption& run) {
  lines.require(run.origin.settings.life.has_value());
  const WorldState& state = *run.origin.state;
  const std::uint64_t deaths = deaths_in(totals_of(state).metrics);
  const bool has_every_death = lines.kept().count == deaths;  // Otherwise a fork or a resumed run began it.
  lines.require(lines.kept().count <= deaths);
  const bool ends_as_it_should = check_against_events(lines, state);

  std::optional<LineageRerun> rerun(std::in_place, run.origin, run, lines.kept().count == 0);
  if (lines.past().count > 0) {
    lines.check_past(*rerun, run.tell);
    return;
  }
  const std::uint64_t living = lines.undated().count;
  lines.require(rerun->has_these_living(lines));
  lines.require(living == 0 || living >= state.rows(StateTable::organisms) || has_every_death);
  if (lines.kept().count == 0 || ends_as_it_should) return;
  if (!run.origin.follows_from_settings()) {
    if (living == 0) lines.take_on_trust(run.tell);
    return;
  }
  rerun.emplace(Origin{run.origin.settings}, run, !has_every_death);
  if (has_every_death && living > 0) {
    lines.check_start(*rerun);
  } else {
    lines.check_kept(*rerun, run.tell);
    lines.require(rerun->has_no_death_until(run.origin.tick()));
  }
}

class LineageRecorder : public Recorder {
 public:
  explicit LineageRecorder(std::filesystem::path path) : Recorder(1), path_(std::move(path)) {}

  EventListener listener() override { return lineage_.listener(); }

  std::optional<EarlierLines> take_over(const Resumption& run) override {
    if (!EarlierLines::exist_at(path_)) return std::nullopt;
    file_ = OutputFile::appended(path_);
    EarlierLines lines(path_, Lineage::header, run.origin.tick(), Lineage::field_of_death);
    if (lines.kept().count + lines.past().count + lines.undated().count > 0) check_lineage(lines, run);
    seam_ = lines.seam();
    return lines;
  }

  void watch(const World& world) override { lineage_.watch(world); }

  void start(const World& world) override {
    if (file_) {
      file_->cut_to(seam_);
    } else {
      file_.emplace(path_);
    }
    if (seam_ == 0) file_->write_line(Lineage::header);
    record(world);
    file_->flush();
  }

  void record(const World& /*world*/) override {
    lineage_.take_dead([&](std::string_view row) { file_->write_line(row); });
  }

  void sync(const World& /*world*/) override { file_->sync(); }

  void finish(const World& /*world*/, const Stretch& /*stretch*/) override {
    lineage_.list_living([&](std::string_view row) { file_->write_line(row); });
    file_->flush();
  }

 private:
  std::filesystem::path path_;
  Lineage lineage_;
  std::optional<OutputFile> file_;
  std::uint64_t seam_ = 0;
};

}  // namespace

std::unique_ptr<Recorder> lineage_recorder(std::filesystem::path path) {
  return std::make_unique<LineageRecorder>(std::move(path));
}

}  // namespace loam
