#pragma once

#include <atomic>
#include <mutex>
#include <optional>
#include <vector>

#include "outputs/output_file.hpp"
#include "studies/sweep/table_parts.hpp"

namespace loam::studies {

// One task of a job array, which takes the runs of every `count`th number. `number` goes from 1 to `count`.
struct Shard {
  std::size_t number = 1;
  std::size_t count = 1;

  bool has(std::uint64_t run_number) const { return run_number % count == number - 1; }
};

// Hands out the runs that are missing, and writes down each result as it comes. Any thread may use it.
class RunQueue {
 public:
  static constexpr std::string_view journal_name = "journal.jsonl";
  static constexpr std::string_view shards_name = "shard-journals";

  // Reads the folder's journals. Runs that failed or lack their tables count as missing. A shard takes only
  // its own runs, and has a journal of its own. Throws InputError for a foreign line, a seed that the plan
  // lacks, or a shard that is running already.
  RunQueue(const std::filesystem::path& folder, const SweepPlan& plan, const TableParts& parts,
           std::optional<Shard> shard);

  std::optional<std::size_t> exchange(const std::optional<RunResult>& result);
  // From now on it hands out nothing.
  void stop() { is_stopped_ = true; }
  // Until then, the results may not have reached the disk.
  void close();

  std::size_t wanted() const { return wanted_; }
  std::size_t done() const { return done_; }
  // By run. Read it once the workers have stopped.
  const std::vector<std::optional<RunResult>>& results() const { return results_; }

 private:
  bool wants(std::size_t run) const { return shard_.has(plan_.number_of(run)); }
  // Returns the lines that it took.
  std::string read(const std::filesystem::path& journal, const TableParts& parts);

  const SweepPlan& plan_;
  Shard shard_;
  std::size_t wanted_ = 0;
  std::mutex mutex_;
  std::vector<std::optional<RunResult>> results_;
  std::optional<OutputFile> journal_;
  std::size_t next_ = 0;
  std::atomic<std::size_t> done_ = 0;
  std::atomic<bool> is_stopped_ = false;
};

}  // namespace loam::studies
