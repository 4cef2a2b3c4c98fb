#include "studies/soak/soak.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>

#include "core/text.hpp"
#include "jobs/timing.hpp"
#include "outputs/figures.hpp"
#include "sim/fields/fields.hpp"
#include "sim/organisms/life.hpp"
#include "sim/particles/terrain.hpp"
#include "sim/simulation.hpp"
#include "studies/machine.hpp"
#include "studies/soak/soak_files.hpp"
#include "studies/soak/work_meter.hpp"

namespace loam::studies {
namespace {

// However long the soak is.
constexpr std::uint64_t sample_count = 500;
constexpr std::uint64_t usual_checkpoints = 20;

void widen(Bands& bands, const Simulation& simulation) {
  bands.awake_chunks.add(simulation.terrain ? simulation.terrain->awake_chunks() : 0);
  bands.awake_field_chunks.add(simulation.fields ? simulation.fields->awake_chunks() : 0);
  bands.population.add(simulation.life ? simulation.life->population() : 0);
  if (!has_species(simulation.settings)) return;
  bands.species.resize(simulation.life->populations.size());
  for (const Population& it : simulation.life->populations) bands.species[it.index].add(it.organisms.size());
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
    log_.samples.reserve(2 * sample_count);
    // A kill must not leave an older verdict standing.
    if (is_unfinished()) write_report(soak_report(plan_, result()), plan_.folder);
    if (is_unfinished()) log_.processes.push_back({machine_name()});
    for (bool wanted = true; wanted && is_unfinished();) {
      const jobs::Stopwatch watch;
      if (!step()) break;
      wanted = after_tick(world_);
      note_tick(watch.seconds());
      const bool samples = world_.tick() % sample_every_ == 0 || world_.tick() == end_;
      const bool saves = world_.tick() % checkpoint_every_ == 0 || !wanted;
      if (!samples && !saves) continue;
      log_.processes.back().readings = memory_.values().size();
      log_.processes.back().memory = Trend::of(memory_.values());
      if (!is_valid()) continue;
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

  std::string machine_name() const {
    const Simulation& simulation = Simulation::of(world_);
    return fmt::format("{}, {}, {}, Loam {}", cpu_name(), simulation.isa.name(),
                       counted(simulation.executor.threads(), "thread"), version);
  }

  bool step() {
    const std::uint64_t tick = world_.tick() + 1;
    try {
      world_.step();
      return true;
    } catch (const SimulationError& error) {
      files_.note_failed_rule(tick, error.what());
      return false;
    }
  }

  void note_tick(double seconds) {
    log_.tick_times.add(seconds);
    Interval& recent = log_.interval;
    recent.last_tick = world_.tick();
    ++recent.ticks;
    recent.seconds += seconds;
    recent.times.add(seconds);
    recent.units += meter_.units_of_tick(world_);

    const Simulation& simulation = Simulation::of(world_);
    widen(recent.bands, simulation);
    if (memory_.is_due(++log_.processes.back().ticks))
      memory_.add(megabytes_beyond(resident_bytes(), simulation.held_bytes()));
  }

  bool is_valid() {
    const std::vector<Violation> broken = world_.validate();
    if (!broken.empty()) files_.save_broken(world_, describe(broken));
    return broken.empty();
  }

  void take_sample() {
    const Interval recent = std::exchange(log_.interval, {});
    const double units_per_tick =
        recent.units / static_cast<double>(recent.ticks) + WorkMeter::units_of_crowds(world_);
    const LifeSummary life = world_.life().value_or(LifeSummary{});
    log_.samples.push_back({world_.tick(), log_.processes.size(), recent.seconds, recent.times.quantile(0.5),
                            recent.times.quantile(0.99), recent.times.quantile(0.25) / units_per_tick,
                            resident_bytes(), Simulation::of(world_).held_bytes(), life.population,
                            world_.terrain().value_or(TerrainSummary{}).awake_chunks, world_.state_hash()});
    log_.samples.back().bands = recent.bands;
    log_.samples.back().awake_field_chunks = world_.awake_field_chunks();
    for (const SpeciesSummary& it : world_.species())
      log_.samples.back().populations.push_back(it.population);
    for (const Figure& it : measure_figures(world_)) log_.samples.back().measures.push_back(it.number());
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
    } else if (log_.broken_file.empty()) {
      result.failed_rule = log_.breakage;
    } else {
      invariants = {
          "invariants", Finding::failed,
          fmt::format("broken at tick {}: {}", with_commas(log_.broken_tick), in_one_line(log_.breakage))};
      result.bad_state = files_.broken();
    }
    if (!log_.breakage.empty()) {
      result.tick = log_.broken_tick;
      result.replay = fmt::format("loam run {} --ticks {} --validate-every 1", shell_word(files_.newest()),
                                  log_.broken_tick);
    }
    result.checks = {invariants, check_activity(world_, log_.samples, plan_.thresholds),
                     check_memory(log_, plan_.thresholds), check_speed(log_, plan_.thresholds)};
    if (!result.failed_rule.empty())
      result.checks.insert(result.checks.begin(),
                           {"rules", Finding::failed, split(result.failed_rule, '\n').front()});
    const Finding worst = std::ranges::max(result.checks, {}, &Check::finding).finding;
    constexpr std::array verdicts{Verdict::pass, Verdict::inconclusive, Verdict::fail};
    if (!is_unfinished()) result.verdict = verdicts[static_cast<std::size_t>(worst)];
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

  WorkMeter meter_{plan_.origin.settings};
  Readings memory_;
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
