#pragma once

#include <atomic>
#include <mutex>
#include <optional>
#include <vector>

#include "outputs/output_file.hpp"
#include "studies/sweep/table_parts.hpp"

namespace loam::studies {

// One task of a job array, which takes every `count`th run. `number` goes from 1 to `count`.
struct Shard {
  std::size_t number = 1;
  std::size_t count = 1;

  bool has(std::size_t run) const { return run % count == number - 1; }
};

// Hands out the runs that are missing, and writes down each result as it comes. Any thread may use it.
class RunQueue {
 public:
  static constexpr std::string_view journal_name = "journal.jsonl";
  static constexpr std::string_view shards_name = "shard-journals";

  // Reads the folder's journals. Runs that failed or lack their tables count as missing. A shard takes only
  // its own runs, and has a journal of its own. Throws InputError for a foreign line, or a shard that is
  // running already.
  RunQueue(const std::filesystem::path& folder, std::size_t runs, const TableParts& parts,
           std::optional<Shard> shard);

  std::optional<std::size_t> exchange(const std::optional<RunResult>& result);
  // From now on it hands out nothing.
  void close() { closed_ = true; }

  std::size_t wanted() const { return (results_.size() + shard_.count - shard_.number) / shard_.count; }
  std::size_t done() const { return done_; }
  // By run. Read it once the workers have stopped.
  const std::vector<std::optional<RunResult>>& results() const { return results_; }

 private:
  // Returns the lines that it took.
  std::string read(const std::filesystem::path& journal, const TableParts& parts);

  Shard shard_;
  std::mutex mutex_;
  std::vector<std::optional<RunResult>> results_;
  std::optional<OutputFile> journal_;
  std::size_t next_ = 0;
  std::atomic<std::size_t> done_ = 0;
  std::atomic<bool> closed_ = false;
};

}  // namespace loam::studies
