#include "studies/soak/soak.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.hpp"
#include "jobs/timing.hpp"
#include "sim/simulation.hpp"
#include "studies/machine.hpp"
#include "studies/soak/soak_files.hpp"

namespace loam::studies {
namespace {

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
        files_(plan),
        world_(resumed()),
        is_idle_(!log_.samples.empty() && has_gone_idle()) {}

  SoakResult run(FunctionRef<bool(World&)> after_tick) {
    if (is_unfinished() && starting_rules_ < terrain_rules) plan_.on_new_rules(starting_rules_);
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
