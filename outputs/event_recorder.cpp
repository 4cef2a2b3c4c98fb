#include "outputs/event_recorder.hpp"

#include <algorithm>
#include <deque>
#include <utility>

#include "sim/organisms/stores/totals.hpp"
#include "sim/simulation.hpp"
#include "sim/state/event_json.hpp"

namespace loam {
namespace {

class EventRerun : public Rerun {
 public:
  // With `skips`, the file may begin at a later tick than this does.
  EventRerun(const Origin& origin, const Resumption& run, bool skips)
      : skips_(skips),
        world_(Simulation::start(origin, {listening(run.options), stand_in_for(origin)})),
        edit_(run.edit) {
    edit_(world_, false);
  }

  const World& world() const override { return world_; }

  void step() override {
    if (skips_) unmatched_.clear();
    world_.step();
    edit_(world_, true);
  }

  bool gives(const std::string& line) override {
    skips_ = false;
    if (unmatched_.empty() || event_json(unmatched_.front(), world_.settings()) != line) return false;
    unmatched_.pop_front();
    return true;
  }

  bool is_silent_until(std::uint64_t tick) {
    while (unmatched_.empty() && world_.tick() < tick) step();
    return unmatched_.empty();
  }

 private:
  Options listening(Options options) {
    options.on_event = [this](const Event& event) { unmatched_.push_back(event); };
    return options;
  }

  bool skips_;
  std::deque<Event> unmatched_;
  World world_;
  const Editor& edit_;
};

bool end_alike(const std::deque<std::string>& lines, const std::vector<Event>& events,
               const Settings& settings) {
  const auto shared = static_cast<std::ptrdiff_t>(std::min(lines.size(), events.size()));
  return std::equal(
      lines.end() - shared, lines.end(), events.end() - shared,
      [&](const std::string& line, const Event& event) { return line == event_json(event, settings); });
}

}  // namespace

EventRecorder::EventRecorder(std::filesystem::path path) : Recorder(1), path_(std::move(path)) {}

EventListener EventRecorder::listener() {
  return [this](const Event& event) { waiting_.push_back(event); };
}

std::optional<EarlierLines> EventRecorder::take_over(const Resumption& run) {
  if (!EarlierLines::exist_at(path_)) return std::nullopt;
  file_ = OutputFile::appended(path_);
  EarlierLines lines(path_, "", run.origin.tick());
  const EarlierLines::Part& kept = lines.kept();
  seam_ = lines.seam();
  if (kept.count + lines.past().count == 0) return lines;

  lines.require(run.origin.settings.life.has_value());
  const std::vector<Event> retained = events_of(*run.origin.state);
  // Otherwise a resumed run began the file.
  const bool has_every_event = kept.count == totals_of(*run.origin.state).events_emitted;
  lines.require(has_every_event || kept.count == 0 || kept.first_tick > 0);
  lines.require(end_alike(lines.last_kept(), retained, run.origin.settings));

  if (run.origin.earlier_rules_until() == run.origin.tick())
    return lines;  // No tick of theirs can be made again.
  if (lines.past().count > 0) {
    EventRerun rerun(run.origin, run, kept.count == 0);
    lines.check_past(rerun, run.tell);
  } else if (retained.empty() && run.origin.follows_from_settings()) {
    EventRerun rerun({run.origin.settings}, run, true);
    if (has_every_event) {
      lines.check_start(rerun);
    } else {
      lines.check_kept(rerun, run.tell);
      lines.require(rerun.is_silent_until(run.origin.tick()));
    }
  }
  return lines;
}

void EventRecorder::start(const World& world) {
  if (file_) {
    file_->cut_to(seam_);
  } else {
    file_.emplace(path_);
  }
  write_waiting(world);
  waiting_.shrink_to_fit();  // Creation has far more events than a tick.
}

void EventRecorder::record(const World& world) { write_waiting(world); }

void EventRecorder::sync(const World& world) {
  write_waiting(world);
  file_->sync();
}

void EventRecorder::finish(const World& /*world*/, const Stretch& /*stretch*/) { file_->flush(); }

void EventRecorder::write_waiting(const World& world) {
  for (const Event& event : waiting_) file_->write_line(event_json(event, world.settings()));
  waiting_.clear();
}

}  // namespace loam
