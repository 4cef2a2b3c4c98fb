#pragma once

#include <atomic>
#include <mutex>
#include <optional>
#include <vector>

#include "outputs/output_file.hpp"
#include "studies/report/report.hpp"
#include "studies/study_folder.hpp"
#include "studies/sweep/plan.hpp"
#include "studies/sweep/run_result.hpp"

namespace loam::studies {

// A worker hands in its last result, if it has one, and gets its next run, if there is one.
using Exchange = FunctionRef<std::optional<std::size_t>(const std::optional<RunResult>&)>;

// Hands out the runs that are missing, and writes down each result as it comes. Any thread may use it.
class RunQueue {
 public:
  // Reads the folder's journal. Runs that failed count as missing. Throws InputError for a foreign line.
  RunQueue(const StudyFolder& folder, std::size_t runs);

  std::optional<std::size_t> exchange(const std::optional<RunResult>& result);
  // From now on it hands out nothing.
  void close() { closed_ = true; }

  // Of the runs that are done.
  std::size_t done_under_earlier_rules() const;
  std::size_t done() const { return done_; }
  // By run. Read it once the workers have stopped.
  const std::vector<std::optional<RunResult>>& results() const { return results_; }

 private:
  std::mutex mutex_;
  std::vector<std::optional<RunResult>> results_;
  std::optional<OutputFile> journal_;
  std::size_t next_ = 0;
  std::atomic<std::size_t> done_ = 0;
  std::atomic<bool> closed_ = false;
};

// How many worlds run side by side on these threads: all of them if they are small, and one if large.
unsigned worlds_at_once(const SweepPlan& plan, unsigned threads, std::size_t runs_left);

// Performs runs until the exchange has no more, or `keep_going` says no.
void work_on(const SweepPlan& plan, const Options& options, std::size_t runs_left, Exchange exchange,
             FunctionRef<bool()> keep_going);

// A row for each run that has a result.
Table runs_table(const SweepPlan& plan, const RunQueue& queue);
Report sweep_report(const std::string& name, const SweepPlan& plan, const RunQueue& queue, unsigned threads);

}  // namespace loam::studies
