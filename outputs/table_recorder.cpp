#include "outputs/table_recorder.hpp"

#include <fmt/format.h>

#include <utility>

#include "core/text.hpp"
#include "outputs/figures.hpp"
#include "sim/simulation.hpp"
#include "sim/state/state_hash.hpp"

namespace loam {
namespace {

std::string metrics_header(const World& world) {
  std::string line = "time";
  for (const Figure& figure : all_figures(world)) line += ',' + csv_field(figure.name);
  return line;
}

std::string metrics_row(const World& world) {
  std::string line = fmt::format("{}", world.time());
  for (const Figure& figure : all_figures(world)) line += ',' + figure.text();
  return line;
}

std::string hashes_header(const World& world) {
  return fmt::format("hash{}{}", world.settings().life ? ",organisms" : "",
                     world.settings().terrain ? ",terrain" : "");
}

std::string hashes_row(const World& world) {
  const Layers layers = Simulation::of(world).layers();
  return world.state_hash() + (layers.life ? ',' + life_hash(layers) : "") +
         (layers.terrain ? ',' + terrain_hash(layers) : "");
}

std::string line_of(const World& world, const TableRecorder::Line& row) {
  return fmt::format("{},{}", world.tick(), row(world));
}

class RowRerun : public Rerun {
 public:
  RowRerun(const Origin& origin, const Options& options, const TableRecorder::Line& row)
      : world_(Simulation::start(origin, {options, stand_in_for(origin)})), row_(row) {}

  const World& world() const override { return world_; }
  void step() override { world_.step(); }
  bool gives(const std::string& line) override { return line == line_of(world_, row_); }

 private:
  World world_;
  const TableRecorder::Line& row_;
};

}  // namespace

TableRecorder::TableRecorder(std::filesystem::path path, std::uint64_t every, Line header, Line row)
    : Recorder(every), path_(std::move(path)), header_(std::move(header)), row_(std::move(row)) {}

std::optional<EarlierLines> TableRecorder::take_over(const Resumption& run) {
  if (!EarlierLines::exist_at(path_)) return std::nullopt;
  file_ = OutputFile::appended(path_);
  const std::uint64_t now = run.origin.tick();
  std::optional<RowRerun> rerun(std::in_place, run.origin, run.options, row_);
  const std::string header = header_of(rerun->world());
  EarlierLines lines(path_, header, now);
  const EarlierLines::Part& kept = lines.kept();
  const bool has_this_row = kept.count > 0 && kept.last_tick == now;
  // Earlier rules made other ticks, and other hashes of the same terrain.
  const bool starts_new_rules = run.origin.earlier_rules_until() == now;
  const bool can_run_from_start = !run.origin.earlier_rules_until();
  if (has_this_row && starts_new_rules && header.starts_with("tick,hash")) {
    const auto organisms_hash = [](const std::string& line) { return split(line + ",,", ',')[2]; };
    if (run.origin.settings.life)
      lines.require(organisms_hash(lines.last_kept().back()) ==
                    organisms_hash(line_of(rerun->world(), row_)));
  } else if (has_this_row) {
    lines.require(rerun->gives(lines.last_kept().back()));
  }
  if (!starts_new_rules) lines.check_past(*rerun, run.tell);

  if (kept.count > 0 && !has_this_row && lines.past().count == 0) {
    const bool misses_no_row = kept.last_tick / every() == (now - 1) / every();
    lines.require(misses_no_row);
    if (can_run_from_start)
      lines.check_kept(rerun.emplace(Origin{run.origin.settings}, run.options, row_), run.tell);
  } else if (can_run_from_start && kept.count > 1 && kept.first_tick == 0) {
    // Two runs may end alike, as when both die out. A world that a program edited at tick 0 cannot be run
    // again.
    rerun.emplace(Origin{run.origin.settings}, run.options, row_);
    if (rerun->gives(lines.first_line())) lines.check_start(*rerun);
  }

  kept_bytes_ = lines.seam();
  if (has_this_row) {
    last_tick_ = now;
    if (!is_due(now)) passing_row_ = lines.seam() - lines.last_kept().back().size() - 1;
  } else if (lines.past().count > 0) {
    kept_bytes_ = lines.end_of_first_past();
    passing_row_ = lines.seam();
  }
  return lines;
}

void TableRecorder::start(const World& world) {
  if (file_) {
    file_->cut_to(kept_bytes_);
  } else {
    file_.emplace(path_);
  }
  if (kept_bytes_ == 0) file_->write(header_of(world) + '\n');
  if (is_due(world.tick()) || file_->is_plain()) record(world);
  file_->flush();
}

std::string TableRecorder::header_of(const World& world) const { return "tick," + header_(world); }

void TableRecorder::record(const World& world) {
  if (std::exchange(last_tick_, world.tick()) == world.tick()) return;
  const std::string line = line_of(world, row_) + '\n';
  if (const auto start = std::exchange(passing_row_, std::nullopt)) {
    file_->replace_end(*start, line);
  } else {
    file_->write(line);
  }
  if (!is_due(world.tick()) && file_->is_plain()) passing_row_ = file_->size() - line.size();
}

void TableRecorder::sync(const World& world) {
  if (file_->is_plain()) record(world);
  file_->sync();
}

void TableRecorder::finish(const World& world, const Stretch& /*stretch*/) {
  record(world);
  file_->flush();
}

std::unique_ptr<Recorder> metrics_recorder(std::filesystem::path path, std::uint64_t every) {
  return std::make_unique<TableRecorder>(std::move(path), every, metrics_header, metrics_row);
}

std::unique_ptr<Recorder> hashes_recorder(std::filesystem::path path, std::uint64_t every) {
  return std::make_unique<TableRecorder>(std::move(path), every, hashes_header, hashes_row);
}

}  // namespace loam
