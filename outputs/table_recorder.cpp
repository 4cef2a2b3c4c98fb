#include "outputs/table_recorder.hpp"

#include <utility>

#include "core/text.hpp"
#include "sim/organisms/stores/totals.hpp"
#include "sim/simulation.hpp"

namespace loam {
namespace {

class RowRerun : public Rerun {
 public:
  RowRerun(const Origin& origin, const Resumption& run, const SampledTable& table)
      : world_(Simulation::start(origin, {run.options, stand_in_for(origin)})),
        edit_(run.edit),
        table_(table) {
    edit_(world_, false);
  }

  const World& world() const override { return world_; }

  void step() override {
    world_.step();
    edit_(world_, true);
    unmatched_.reset();
  }

  bool gives(const std::string& line) override {
    if (unmatched().empty() || !is_same_row(header_, line, unmatched().front())) return false;
    unmatched().pop_front();
    return true;
  }

  // Of the present tick.
  std::deque<std::string>& unmatched() {
    if (unmatched_) return *unmatched_;
    unmatched_.emplace();
    table_.rows(world_, [&](std::string_view row) { unmatched_->emplace_back(row); });
    return *unmatched_;
  }

 private:
  World world_;
  const Editor& edit_;
  const SampledTable& table_;
  const std::string header_ = table_.header(world_);
  std::optional<std::deque<std::string>> unmatched_;
};

bool has_rows_of(std::uint64_t tick, const EarlierLines& lines) {
  return lines.kept().count > 0 && lines.kept().last_tick == tick;
}

}  // namespace

TableRecorder::TableRecorder(const SampledTable& table, std::filesystem::path path, std::uint64_t every)
    : Recorder(every), table_(table), path_(std::move(path)) {}

std::optional<EarlierLines> TableRecorder::take_over(const Resumption& run) {
  if (!EarlierLines::exist_at(path_)) return std::nullopt;
  file_ = OutputFile::appended(path_);
  const std::uint64_t now = run.origin.tick();
  std::optional<RowRerun> rerun(std::in_place, run.origin, run, table_);
  EarlierLines lines(path_, table_.header(rerun->world()), now);
  const bool is_now_sampled = is_sampled(rerun->world(), every());
  // Earlier rules made other ticks, and other hashes of the same terrain.
  const bool starts_new_rules = run.origin.earlier_rules_until() == now;
  if (has_rows_of(now, lines) && starts_new_rules && &table_ == &hashes_table) {
    const auto organisms_hash = [](const std::string& line) { return split(line + ",,", ',')[2]; };
    if (run.origin.settings.life)
      lines.require(organisms_hash(lines.last_kept().back()) == organisms_hash(rerun->unmatched().front()));
  } else if (has_rows_of(now, lines)) {
    lines.check_last_kept_tick(*rerun);
  }
  if (!starts_new_rules || !table_.has_one_row) lines.check_past(*rerun, run.tell);
  rerun.reset();
  check_history(lines, run);

  kept_bytes_ = lines.seam();
  if (!table_.has_one_row) {
    // A kill may have left only some of this tick's rows, so they are written again.
    if (has_rows_of(now, lines)) kept_bytes_ = lines.last_kept_tick().offset;
  } else if (has_rows_of(now, lines)) {
    last_tick_ = now;
    if (!is_now_sampled) passing_rows_ = lines.last_kept_tick().offset;
  } else if (lines.past().count > 0) {
    kept_bytes_ = lines.end_of_first_past();
    passing_rows_ = lines.seam();
  }
  return lines;
}

// What can be told of the rows before the checkpoint.
void TableRecorder::check_history(const EarlierLines& lines, const Resumption& run) const {
  const EarlierLines::Part& kept = lines.kept();
  const Origin& origin = run.origin;
  if (kept.count > 0 && !has_rows_of(origin.tick(), lines) && lines.past().count == 0) {
    // A table of organisms ends where they do.
    const auto extinction =
        table_.has_one_row || !origin.settings.life ? std::nullopt : totals_of(*origin.state).extinction_tick;
    const std::uint64_t end = extinction.value_or(origin.tick());
    lines.require(kept.last_tick < end && kept.last_tick / every() == (end - 1) / every());
    if (!origin.follows_from_settings()) {
      lines.take_on_trust(run.tell);
      return;
    }
    RowRerun rerun({origin.settings}, run, table_);
    lines.check_kept(rerun, run.tell);
  } else if (origin.follows_from_settings() && kept.first_tick == 0 && kept.last_tick > 0) {
    // Two runs may end alike, as when both die out. A world that a program edited at tick 0 cannot be run
    // again.
    RowRerun rerun({origin.settings}, run, table_);
    if (!rerun.unmatched().empty() && rerun.unmatched().front() == lines.first_line())
      lines.check_start(rerun);
  }
}

void TableRecorder::start(const World& world) {
  if (file_) {
    file_->cut_to(kept_bytes_);
  } else {
    file_.emplace(path_);
  }
  if (kept_bytes_ == 0) file_->write_line(table_.header(world));
  if (is_sampled(world, every()) || file_->is_plain()) record(world);
  file_->flush();
}

void TableRecorder::record(const World& world) {
  if (std::exchange(last_tick_, world.tick()) == world.tick()) return;
  const std::optional<std::uint64_t> replaced = std::exchange(passing_rows_, std::nullopt);
  if (!is_sampled(world, every()) && file_->is_plain()) passing_rows_ = replaced.value_or(file_->size());
  if (replaced && table_.has_one_row) {
    table_.rows(world, [&](std::string_view row) { file_->replace_end(*replaced, std::string(row) + '\n'); });
    return;
  }
  if (replaced) file_->cut_to(*replaced);
  table_.rows(world, [&](std::string_view row) { file_->write_line(row); });
  if (replaced) file_->flush();
}

void TableRecorder::sync(const World& world) {
  if (file_->is_plain()) record(world);
  file_->sync();
}

void TableRecorder::finish(const World& world, const Stretch& /*stretch*/) {
  record(world);
  file_->flush();
}

}  // namespace loam
