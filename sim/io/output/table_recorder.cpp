#include "sim/io/output/table_recorder.hpp"

#include <fmt/format.h>

#include <utility>

#include "sim/io/output/earlier_lines.hpp"
#include "sim/io/output/figures.hpp"
#include "sim/simulation.hpp"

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
  const Simulation& simulation = Simulation::of(world);
  return world.state_hash() + (simulation.life ? ',' + simulation.life_hash() : "") +
         (simulation.terrain ? ',' + simulation.terrain_hash() : "");
}

}  // namespace

TableRecorder::TableRecorder(std::filesystem::path path, std::uint64_t every, Line header, Line row)
    : Recorder(every), path_(std::move(path)), header_(std::move(header)), row_(std::move(row)) {}

std::string TableRecorder::take_over(const Resumption& run) {
  if (!EarlierLines::exist_at(path_)) return "";
  file_ = OutputFile::appended(path_);
  const std::uint64_t now = run.origin.tick();
  std::optional<World> world = Simulation::start(run.origin, {run.options});
  const auto remake = [&](std::uint64_t tick, const std::string& line) {
    world->run(tick - world->tick());
    return line == line_of(*world);
  };
  const EarlierLines lines(path_, header_of(*world), now);
  const EarlierLines::Part& kept = lines.kept();
  seam_ = lines.seam();

  if (kept.count > 0 && kept.last_tick == now) {
    lines.require(remake(now, lines.last_kept().back()));
    last_tick_ = now;
    if (!is_due(now)) undue_row_ = seam_ - lines.last_kept().back().size() - 1;
  } else if (kept.count > 0 && lines.past().count == 0) {
    const bool misses_no_row = kept.last_tick / every() == (now - 1) / every();
    lines.require(misses_no_row);
    run.tell(lines.replay_notice());
    world.emplace(run.origin.settings, run.options);
    lines.require_all(kept, remake);
  }
  lines.require_opening(lines.past(), remake);
  return lines.cut_notice();
}

void TableRecorder::start(const World& world) {
  if (file_) {
    file_->cut_to(seam_);
  } else {
    file_.emplace(path_);
  }
  if (seam_ == 0) file_->write(header_of(world) + '\n');
  if (is_due(world.tick()) || file_->is_plain()) record(world);
  file_->flush();
}

std::string TableRecorder::header_of(const World& world) const { return "tick," + header_(world); }

std::string TableRecorder::line_of(const World& world) const {
  return fmt::format("{},{}", world.tick(), row_(world));
}

void TableRecorder::record(const World& world) {
  if (std::exchange(last_tick_, world.tick()) == world.tick()) return;
  const std::string line = line_of(world) + '\n';
  const auto replaced = std::exchange(undue_row_, std::nullopt);
  if (replaced) file_->cut_to(*replaced);
  if (!is_due(world.tick()) && file_->is_plain()) undue_row_ = file_->size();
  file_->write(line);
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

std::unique_ptr<Recorder> metrics_recorder(std::filesystem::path path, std::uint64_t every) {
  return std::make_unique<TableRecorder>(std::move(path), every, metrics_header, metrics_row);
}

std::unique_ptr<Recorder> hashes_recorder(std::filesystem::path path, std::uint64_t every) {
  return std::make_unique<TableRecorder>(std::move(path), every, hashes_header, hashes_row);
}

}  // namespace loam
