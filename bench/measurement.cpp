#include "bench/measurement.hpp"

#include <algorithm>

#include "jobs/stopwatch.hpp"

namespace loam::bench {
namespace {

void add_bounds(PhaseCost& cost, const jobs::PhaseTime& time) {
  double work = 0;
  for (const jobs::Interval& job : time.jobs) work += job.seconds();
  // The gaps between jobs are the clock's own cost, and count as neither.
  const double serial = time.parallel ? time.planning : time.whole.seconds();
  cost.serial_seconds += serial;
  for (unsigned cores = 1; cores <= most_predicted_cores; ++cores)
    cost.bound[cores - 1] += serial + std::max(time.critical_path, work / cores);
}

}  // namespace

std::optional<Measurement> measure(const Origin& origin, const Setup& setup, std::uint64_t warmup,
                                   jobs::Timing timing, FunctionRef<bool()> keep_going) {
  World world = Simulation::start(origin, setup);
  Simulation& simulation = Simulation::of(world);
  for (; warmup > 0 && keep_going(); --warmup) world.step();

  Measurement result;
  for (const jobs::PhaseTime& phase : simulation.graph.times())
    result.phases.push_back({phase.name, phase.parallel});
  const Work before = world.work();
  simulation.graph.set_timing(timing);
  while (world.tick() < origin.settings.ticks) {
    if (!keep_going()) return std::nullopt;
    const jobs::Stopwatch watch;
    world.step();
    result.seconds += watch.seconds();
    for (auto cost = result.phases.begin(); const jobs::PhaseTime& time : simulation.graph.times()) {
      cost->seconds += time.whole.seconds();
      cost->jobs += time.job_count;
      if (timing == jobs::Timing::jobs) add_bounds(*cost, time);
      ++cost;
    }
  }
  const Work after = world.work();
  result.work = {after.organism_ticks - before.organism_ticks, after.cell_moves - before.cell_moves,
                 after.awake_chunk_ticks - before.awake_chunk_ticks};
  result.threads_used = simulation.executor.threads_used();
  result.ends_idle = world.life() ? world.is_extinct() : world.terrain()->awake_chunks == 0;
  result.hash = world.state_hash();
  return result;
}

}  // namespace loam::bench
