#include "bench/measurement.hpp"

#include <algorithm>
#include <deque>
#include <span>

#include "bench/threads.hpp"
#include "jobs/timing.hpp"
#include "outputs/activity.hpp"

namespace loam::bench {
namespace {

// Keeps the times of some ticks, and replays them together. A replay after each would clear the world out of
// the caches.
class Replayer {
 public:
  Replayer(const Forecast& forecast, std::vector<PhaseCost>& costs) : forecast_(forecast), costs_(costs) {}

  void add(std::span<const jobs::PhaseTime> tick) {
    constexpr std::size_t most_jobs = 200'000;
    if (forecast_.cores.empty()) return;
    for (const jobs::PhaseTime& time : tick) jobs_ += times_.emplace_back(time).jobs.size() + 1;
    if (jobs_ > most_jobs) finish();
  }

  void finish() {
    for (std::size_t i = 0; i < times_.size(); ++i) {
      for (const unsigned cores : forecast_.cores)
        costs_[i % costs_.size()].predicted_seconds[cores] += replay(times_[i], cores, forecast_.overheads);
    }
    times_.clear();
    jobs_ = 0;
  }

 private:
  const Forecast& forecast_;
  std::vector<PhaseCost>& costs_;
  std::deque<jobs::PhaseTime> times_;
  std::size_t jobs_ = 0;
};

}  // namespace

const PhaseCost& Measurement::phase_named(std::string_view name) const {
  return *std::ranges::find(phases, name, &PhaseCost::name);
}

std::optional<Measurement> measure(const Origin& origin, const Setup& setup, std::uint64_t warmup,
                                   jobs::Timing timing, FunctionRef<bool()> keep_going,
                                   const Forecast& forecast) {
  World world = Simulation::start(origin, setup);
  Simulation& simulation = Simulation::of(world);
  for (; warmup > 0 && keep_going(); --warmup) world.step();

  Measurement result;
  for (const jobs::PhaseTime& phase : simulation.graph.times())
    result.phases.push_back({phase.name, phase.parallel});
  const Work before = world.work();
  Replayer replayer(forecast, result.phases);
  simulation.graph.set_timing(timing);
  while (world.tick() < origin.settings.ticks) {
    if (!keep_going()) return std::nullopt;
    std::optional<CpuStopwatch> on_the_core;  // It costs a system call, which a tiny world's time would show.
    if (!forecast.cores.empty()) on_the_core.emplace();
    const jobs::Stopwatch watch;
    world.step();
    const double seconds = watch.seconds();
    result.seconds += seconds;
    if (on_the_core) result.interrupted_seconds += std::max(seconds - on_the_core->seconds(), 0.0);
    for (auto cost = result.phases.begin(); const jobs::PhaseTime& time : simulation.graph.times()) {
      cost->seconds += time.whole.seconds();
      cost->jobs += time.job_count;
      cost->serial_seconds += serial_seconds(time);
      ++cost;
    }
    replayer.add(simulation.graph.times());
  }
  replayer.finish();
  const Work after = world.work();
  result.work = {after.organism_ticks - before.organism_ticks, after.cell_moves - before.cell_moves,
                 after.awake_chunk_ticks - before.awake_chunk_ticks,
                 after.cell_updates - before.cell_updates};
  result.threads_used = simulation.executor.threads_used();
  result.ends_idle = world.life() ? world.is_extinct() : is_at_rest(world);
  result.hash = world.state_hash();
  return result;
}

}  // namespace loam::bench
