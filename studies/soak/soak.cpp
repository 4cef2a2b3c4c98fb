#include "studies/soak/soak.hpp"

#include <fmt/format.h>

#include <algorithm>

#include <filesystem>
#include <optional>
#include "core/files.hpp"
#include "core/text.hpp"
#include "jobs/timing.hpp"
#include "loam/scenario.hpp"
#include "sim/simulation.hpp"
#include "sim/state/checkpoint.hpp"
#include "studies/machine.hpp"
#include "studies/study_folder.hpp"

namespace loam::studies {
namespace {

// A soak's folder, with its log and checkpoints. Other checkpoints may lie there too, so the log names each
// of the soak's own from before it is written until it is removed, and no other is ever touched.
class SoakFiles {
 public:
  // `fresh` is the world that the plan starts from.
  SoakFiles(const SoakPlan& plan, const World& fresh);

  // The newest checkpoint that is whole, with the log wound back to it. Empty if none was saved yet. One that
  // is damaged or was replaced is left where it is, and forgotten.
  std::optional<Origin> wind_back();
  // Keeps this one and the one before.
  void save(const World& world);
  void save_broken(const World& world, const std::string& breakage);

  std::filesystem::path newest() const { return folder_ / log_.checkpoint_files.back(); }
  std::filesystem::path broken() const { return folder_ / log_.broken_file; }
  SoakLog& log() { return log_; }

 private:
  void forget(std::size_t checkpoint);
  void remove_spares();
  void write_log() const { log_.write(folder_ / "log.json"); }

  const SoakPlan& plan_;
  StudyFolder folder_;
  SoakLog log_;
};

constexpr std::size_t kept_checkpoints = 2;

std::string identity_of(const Origin& origin, const World& fresh) {
  return (origin.state ? fmt::format("from tick {}, state {}\n", origin.tick(), fresh.state_hash()) : "") +
         scenario_text(origin.settings);
}

std::vector<std::string> files_of(const Settings& settings) {
  std::vector<std::string> names{"log.json", "tick-time.svg", "unit-cost.svg", "memory.svg"};
  if (settings.life) names.emplace_back("population.svg");
  if (settings.terrain) names.emplace_back("awake-chunks.svg");
  return names;
}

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
  remove_spares();
  return newest;
}

void SoakFiles::save(const World& world) {
  const std::string name =
      free_path(folder_ / fmt::format("checkpoint-{}", world.tick()), ".loam").filename();
  log_.spare_files = {name};
  write_log();
  world.save(folder_ / name);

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

// However long the soak is.
constexpr std::uint64_t sample_count = 500;
constexpr std::uint64_t usual_checkpoints = 20;

// In steps of one organism. A visit to a chunk and a move cost about this much beside it.
double units_of(const Work& work) {
  return static_cast<double>(work.organism_ticks) + 20 * static_cast<double>(work.awake_chunk_ticks) +
         static_cast<double>(work.cell_moves) / 4;
}

class Soak {
 public:
  explicit Soak(const SoakPlan& plan)
      : plan_(plan),
        end_(plan.origin.settings.ticks),
        sample_every_((end_ - plan.origin.tick() + sample_count - 1) / sample_count),
        checkpoint_every_(plan.checkpoint_every > 0 ? plan.checkpoint_every
                                                    : sample_every_ * (sample_count / usual_checkpoints)),
        fresh_(Simulation::start(plan.origin, {plan.options})),
        files_(plan, *fresh_),
        world_(resumed()),
        is_idle_(!log_.samples.empty() && has_gone_idle()) {}

  SoakResult run(FunctionRef<bool(World&)> after_tick) {
    if (is_unfinished() && starting_rules_ < terrain_rules && !is_evo(world_.settings()))
      plan_.on_new_rules(starting_rules_);
    if (log_.checkpoints.empty()) files_.save(world_);
    ++log_.stretches;
    log_.samples.reserve(2 * sample_count);
    // A kill must not leave an older verdict standing.
    if (is_unfinished()) write_report(soak_report(plan_, result()), plan_.folder);
    for (bool wanted = true; wanted && is_unfinished();) {
      const jobs::Stopwatch watch;
      world_.step();
      wanted = after_tick(world_);
      note_tick(watch.seconds());
      const bool samples = world_.tick() % sample_every_ == 0 || world_.tick() == end_;
      const bool saves = world_.tick() % checkpoint_every_ == 0 || !wanted;
      if ((!samples && !saves) || !is_valid()) continue;
      if (samples) take_sample();
      if (saves || !is_unfinished()) files_.save(world_);
    }
    SoakResult last = result();
    write_report(soak_report(plan_, last), plan_.folder);
    return last;
  }

 private:
  bool is_unfinished() const { return log_.breakage.empty() && !is_idle_ && world_.tick() < end_; }
  bool has_gone_idle() const {
    return log_.samples.back().tick == world_.tick() &&
           check_activity(world_, log_.samples, plan_.thresholds).finding == Finding::failed;
  }

  World resumed() {
    if (!log_.checkpoints.empty()) fresh_.reset();
    const std::optional<Origin> saved = files_.wind_back();
    if (const Origin& start = saved ? *saved : plan_.origin; start.state)
      starting_rules_ = start.state->rules;
    return saved ? Simulation::start(*saved, {plan_.options}) : *std::exchange(fresh_, std::nullopt);
  }

  void note_tick(double seconds) {
    log_.tick_times.add(seconds);
    recent_times_.add(seconds);
    recent_seconds_ += seconds;
    ++recent_ticks_;
  }

  bool is_valid() {
    const std::vector<Violation> broken = world_.validate();
    if (!broken.empty()) files_.save_broken(world_, describe(broken));
    return broken.empty();
  }

  void take_sample() {
    constexpr double units_of_an_empty_tick = 10;
    const double units = units_of(world_.work());
    const double units_per_tick =
        (units - std::exchange(units_, units)) / static_cast<double>(recent_ticks_) + units_of_an_empty_tick;
    const LifeSummary life = world_.life().value_or(LifeSummary{});
    log_.samples.push_back({world_.tick(), log_.stretches, recent_seconds_, recent_times_.quantile(0.5),
                            recent_times_.quantile(0.99), recent_times_.quantile(0.25) / units_per_tick,
                            resident_bytes(), Simulation::of(world_).held_bytes(), life.population,
                            world_.terrain().value_or(TerrainSummary{}).awake_chunks, world_.state_hash()});
    for (const SpeciesSummary& it : world_.species())
      log_.samples.back().populations.push_back(it.population);
    recent_times_ = {};
    recent_seconds_ = 0;
    recent_ticks_ = 0;
    is_idle_ = has_gone_idle();
  }

  SoakResult result() const {
    SoakResult result{
        .tick = world_.tick(), .threads = Simulation::of(world_).executor.threads(), .log = log_};
    Check invariants{"invariants", Finding::passed,
                     fmt::format("they held at each of {}", counted(log_.samples.size(), "sample"))};
    if (log_.breakage.empty() && !log_.samples.empty() && log_.samples.back().tick == world_.tick()) {
      // A soak that an earlier release finished keeps that one's hash.
      result.hash = log_.samples.back().hash;
      result.rules = log_.samples.back().rules;
    } else if (log_.breakage.empty()) {
      result.hash = world_.state_hash();
    } else {
      invariants = {
          "invariants", Finding::failed,
          fmt::format("broken at tick {}: {}", with_commas(log_.broken_tick), in_one_line(log_.breakage))};
      result.tick = log_.broken_tick;
      result.bad_state = files_.broken();
      result.replay = fmt::format("loam run {} --ticks {} --validate-every 1", shell_word(files_.newest()),
                                  log_.broken_tick);
    }
    result.checks = {invariants, check_activity(world_, log_.samples, plan_.thresholds),
                     check_memory(log_.samples, plan_.thresholds),
                     check_speed(log_.samples, plan_.thresholds)};
    const bool failed = std::ranges::any_of(
        result.checks, [](const Check& check) { return check.finding == Finding::failed; });
    if (!is_unfinished()) result.verdict = failed ? Verdict::fail : Verdict::pass;
    return result;
  }

  static std::string in_one_line(const std::string& lines) {
    std::string text;
    for (const std::string& line : split(trimmed(lines), '\n')) text += (text.empty() ? "" : "; ") + line;
    return text;
  }

  const SoakPlan& plan_;
  const std::uint64_t end_;
  const std::uint64_t sample_every_;
  const std::uint64_t checkpoint_every_;
  std::optional<World> fresh_;  // Made first, so that a world that cannot start claims no folder.
  SoakFiles files_;
  SoakLog& log_ = files_.log();
  unsigned starting_rules_ = terrain_rules;
  World world_;
  bool is_idle_;

  DurationHistogram recent_times_;
  double recent_seconds_ = 0;
  std::uint64_t recent_ticks_ = 0;
  double units_ = 0;
};

}  // namespace

SoakResult soak(const SoakPlan& plan, FunctionRef<bool(World&)> after_tick) {
  if (plan.origin.settings.ticks <= plan.origin.tick()) {
    throw InputError(fmt::format("there is nothing to soak: the clock reads {}, so --ticks must be more",
                                 with_commas(plan.origin.tick())));
  }
  return Soak(plan).run(after_tick);
}

}  // namespace loam::studies
