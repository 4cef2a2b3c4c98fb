#include "sim/io/output/table_recorder.hpp"

#include <fmt/format.h>

#include <utility>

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

void TableRecorder::start(const World& world) {
  const std::string header = fmt::format("tick,{}\n", header_(world));
  if (world.tick() == 0) {
    file_.emplace(path_).write(header);
  } else {
    const auto fits = [&](const Seam& seam) {
      if (!seam.first_cut) return !seam.last_kept || seam.last_kept->tick + every() > world.tick();
      return seam.first_cut->tick > world.tick() || seam.first_cut->text == line_of(world);
    };
    // The row at which the earlier run stopped stays only if an unbroken run would have it too.
    file_ = OutputFile::continued(path_, header, world.tick() - 1, fits);
  }
  if (is_due(world.tick())) record(world);
}

std::string TableRecorder::line_of(const World& world) const {
  return fmt::format("{},{}", world.tick(), row_(world));
}

void TableRecorder::record(const World& world) { file_->write(line_of(world) + '\n'); }

void TableRecorder::finish(const World& world, const Stretch& /*stretch*/) {
  if (!is_due(world.tick())) record(world);
  file_->flush();
}

std::unique_ptr<Recorder> metrics_recorder(std::filesystem::path path, std::uint64_t every) {
  return std::make_unique<TableRecorder>(std::move(path), every, metrics_header, metrics_row);
}

std::unique_ptr<Recorder> hashes_recorder(std::filesystem::path path, std::uint64_t every) {
  return std::make_unique<TableRecorder>(std::move(path), every, hashes_header, hashes_row);
}

}  // namespace loam
