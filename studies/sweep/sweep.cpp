#include "studies/sweep/sweep.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>

#include "core/atomic_file.hpp"
#include "core/text.hpp"
#include "jobs/executor.hpp"
#include "sim/settings/memory.hpp"

namespace loam::studies {

RunQueue::RunQueue(const StudyFolder& folder, std::size_t runs) : results_(runs) {
  const std::filesystem::path path = folder / "journal.jsonl";
  std::string kept;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    auto result = RunResult::from_line(line);
    if (!result && !RunResult::could_be_cut_short(line)) {
      throw InputError(fmt::format("{}: this sweep did not write the line {}; move the file away",
                                   path.string(), in_quotes(excerpt(line))));
    }
    if (!result || result->run >= runs || result->failed() || results_[result->run]) continue;
    kept += line + '\n';
    results_[result->run] = std::move(result);
    ++done_;
  }
  write_atomically(path, kept);
  journal_ = OutputFile::appended(path);
}

std::optional<std::size_t> RunQueue::exchange(const std::optional<RunResult>& result) {
  const std::string line = result ? result->to_line() + '\n' : "";
  const std::scoped_lock lock(mutex_);
  if (result) {
    journal_->write(line);
    journal_->flush();
    results_.at(result->run) = result;
    ++done_;
  }
  while (next_ < results_.size() && results_[next_]) ++next_;
  if (closed_ || next_ == results_.size()) return std::nullopt;
  return next_++;
}

std::size_t RunQueue::done_under_earlier_rules() const {
  return std::ranges::count_if(results_,
                               [](const auto& result) { return result && result->rules < terrain_rules; });
}

unsigned worlds_at_once(const SweepPlan& plan, unsigned threads, std::size_t runs_left) {
  // About here a world leaves the cache, and its ticks share out well.
  constexpr double large_bytes = 30e6;
  double largest = 0;
  for (const Settings& variant : plan.variants()) largest = std::max(largest, memory_needed(variant));
  if (largest > large_bytes || largest * threads > memory_available() / 2) return 1;
  return static_cast<unsigned>(std::clamp<std::size_t>(runs_left, 1, threads));
}

void work_on(const SweepPlan& plan, const Options& options, std::size_t runs_left, Exchange exchange,
             FunctionRef<bool()> keep_going) {
  const unsigned workers = worlds_at_once(plan, options.threads, runs_left);
  Options each = options;
  each.threads /= workers;
  jobs::Executor({.threads = workers}).for_each(workers, [&](std::size_t /*worker*/) {
    std::optional<RunResult> result;
    while (const auto run = exchange(result)) {
      result = keep_going() ? perform_run(*run, plan.settings_of(*run), each, keep_going) : std::nullopt;
      if (!result) return;
    }
  });
}

}  // namespace loam::studies
