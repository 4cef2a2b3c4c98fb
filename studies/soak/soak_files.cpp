#include "studies/soak/soak_files.hpp"

#include <fmt/format.h>

#include <future>
#include <utility>

#include "core/files.hpp"
#include "loam/scenario.hpp"
#include "outputs/activity.hpp"
#include "sim/state/checkpoint.hpp"

namespace loam::studies {
namespace {

constexpr std::size_t kept_checkpoints = 2;

std::string identity_of(const Origin& origin, const World& fresh) {
  return (origin.state ? fmt::format("from tick {}, state {}\n", origin.tick(), fresh.state_hash()) : "") +
         scenario_text(origin.settings);
}

std::vector<std::string> files_of(const Settings& settings) {
  std::vector<std::string> names{"log.json", "tick-time.svg", "unit-cost.svg", "memory.svg"};
  if (settings.life) names.emplace_back("population.svg");
  if (settings.terrain || updates_cells(settings)) names.emplace_back("awake-chunks.svg");
  for (const Measure& it : settings.measures) names.push_back(fmt::format("measure-{}.svg", it.name));
  return names;
}

}  // namespace

SoakFiles::SoakFiles(const SoakPlan& plan, const World& fresh)
    : plan_(plan),
      folder_(plan.folder, "soak", identity_of(plan.origin, fresh), files_of(plan.origin.settings)),
      log_(SoakLog::read(folder_ / "log.json")) {
  plan.on_claim();
}

std::optional<Origin> SoakFiles::wind_back() {
  std::optional<Origin> newest;
  std::string fault;
  for (std::size_t i = log_.checkpoints.size(); i-- > 0;) {
    const std::filesystem::path file = folder_ / log_.checkpoint_files[i];
    try {
      Origin saved = checkpoint::read(file);
      if (saved.settings == plan_.origin.settings && saved.tick() == log_.checkpoints[i]) {
        if (!newest) newest = std::move(saved);
        continue;
      }
      fault = fmt::format("{} has been replaced by a checkpoint of another run", file.string());
    } catch (const InputError& damage) {
      fault = damage.what();
    }
    forget(i);
  }
  if (!newest && !fault.empty()) throw InputError(fault);
  if (newest) std::erase_if(log_.samples, [&](const Sample& sample) { return sample.tick > newest->tick(); });
  if (!newest || newest->tick() != log_.interval.last_tick) log_.interval = {};
  remove_spares();
  return newest;
}

void SoakFiles::save(const World& world) {
  const std::string name =
      free_path(folder_ / fmt::format("checkpoint-{}", world.tick()), ".loam").filename();
  log_.spare_files = {name};
  write_log();
  // Saving takes buffers as large as the world. In this thread's heap they would stay, and grow like a leak.
  std::async(std::launch::async, [&] { world.save(folder_ / name); }).get();

  log_.checkpoints.push_back(world.tick());
  log_.checkpoint_files.push_back(name);
  log_.spare_files.clear();
  if (log_.checkpoints.size() > kept_checkpoints) {
    log_.spare_files = {log_.checkpoint_files.front()};
    forget(0);
  }
  write_log();
  remove_spares();
}

void SoakFiles::save_broken(const World& world, const std::string& breakage) {
  log_.breakage = breakage;
  log_.broken_tick = world.tick();
  log_.broken_file = free_path(folder_ / "failed", ".loam").filename();
  write_log();
  world.save(broken());
}

void SoakFiles::note_failed_rule(std::uint64_t tick, const std::string& message) {
  log_.breakage = message;
  log_.broken_tick = tick;
  log_.broken_file.clear();
  write_log();
}

void SoakFiles::forget(std::size_t checkpoint) {
  const auto index = static_cast<std::ptrdiff_t>(checkpoint);
  log_.checkpoints.erase(log_.checkpoints.begin() + index);
  log_.checkpoint_files.erase(log_.checkpoint_files.begin() + index);
}

void SoakFiles::remove_spares() {
  if (log_.spare_files.empty()) return;
  for (const std::string& name : std::exchange(log_.spare_files, {})) remove(folder_ / name);
  write_log();
}

}  // namespace loam::studies
