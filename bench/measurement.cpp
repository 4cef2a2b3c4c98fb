#include "bench/measurement.hpp"

#include "jobs/timing.hpp"

namespace loam::bench {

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
  simulation.graph.set_timing(timing);
  while (world.tick() < origin.settings.ticks) {
    if (!keep_going()) return std::nullopt;
    const jobs::Stopwatch watch;
    world.step();
    result.seconds += watch.seconds();
    for (auto cost = result.phases.begin(); const jobs::PhaseTime& time : simulation.graph.times()) {
      cost->seconds += time.whole.seconds();
      cost->jobs += time.job_count;
      cost->serial_seconds += serial_seconds(time);
      for (const unsigned cores : forecast.cores)
        cost->predicted_seconds[cores] += replay(time, cores, forecast.overheads);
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
