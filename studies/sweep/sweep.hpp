#pragma once

#include <optional>

#include "studies/report/report.hpp"
#include "studies/sweep/run_queue.hpp"

namespace loam::studies {

// All that a worker has of the rest of the sweep.
struct Dispatcher {
  // It hands in its last result, if it has one, and gets its next run, if there is one.
  FunctionRef<std::optional<std::size_t>(const std::optional<RunResult>&)> exchange;
  KeepPiece keep;
  FunctionRef<bool()> keep_going;
};

// How many worlds run side by side on these threads: all of them if they are small, and one if large.
unsigned worlds_at_once(const SweepPlan& plan, unsigned threads, std::size_t runs_left);

// Performs runs until the exchange has no more, or `keep_going` says no.
void work_on(const SweepPlan& plan, const Options& options, std::size_t runs_left,
             const Dispatcher& dispatcher);

// Of each run that is done, if today's would end otherwise.
std::vector<unsigned> earlier_rules_in(const SweepPlan& plan, const RunQueue& queue);

// A line for each varied key that made no difference to a finished sweep.
std::vector<std::string> keys_without_effect(const SweepPlan& plan, const RunQueue& queue);

// A row for each run that has a result.
Table runs_table(const SweepPlan& plan, const RunQueue& queue);
Report sweep_report(const std::string& name, const SweepPlan& plan, const RunQueue& queue, unsigned threads);

}  // namespace loam::studies
