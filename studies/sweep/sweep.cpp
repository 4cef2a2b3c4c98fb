#include "studies/sweep/sweep.hpp"

#include <algorithm>

#include "jobs/executor.hpp"
#include "sim/settings/memory.hpp"

namespace loam::studies {

unsigned worlds_at_once(const SweepPlan& plan, unsigned threads, std::size_t runs_left) {
  // About here a world leaves the cache, and its ticks share out well.
  constexpr double large_bytes = 30e6;
  double largest = 0;
  for (const Settings& variant : plan.variants()) largest = std::max(largest, memory_needed(variant));
  // A world may have outgrown its scenario.
  if (plan.parent) largest = std::max(largest, 2 * static_cast<double>(plan.parent->origin.state->bytes()));
  if (largest > large_bytes || largest * threads > memory_available() / 2) return 1;
  return static_cast<unsigned>(std::clamp<std::size_t>(runs_left, 1, threads));
}

void work_on(const SweepPlan& plan, const Options& options, std::size_t runs_left,
             const Dispatcher& dispatcher) {
  const unsigned workers = worlds_at_once(plan, options.threads, runs_left);
  Options each = options;
  each.threads /= workers;
  jobs::Executor({.threads = workers}).for_each(workers, [&](std::size_t /*worker*/) {
    std::optional<RunResult> result;
    while (const auto run = dispatcher.exchange(result)) {
      result = dispatcher.keep_going() ? perform_run(plan, *run, each, dispatcher.keep, dispatcher.keep_going)
                                       : std::nullopt;
      if (!result) return;
    }
  });
}

}  // namespace loam::studies
