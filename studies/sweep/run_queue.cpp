#include "studies/sweep/run_queue.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>

#include "core/atomic_file.hpp"
#include "core/text.hpp"

namespace loam::studies {

RunQueue::RunQueue(const std::filesystem::path& folder, std::size_t runs, const TableParts& parts,
                   std::optional<Shard> shard)
    : shard_(shard.value_or(Shard{})), results_(runs) {
  const std::filesystem::path shards = folder / shards_name;
  const std::filesystem::path own =
      shard ? shards / fmt::format("{}-of-{}.jsonl", shard->number, shard->count) : folder / journal_name;
  if (shard) create_directories(shards);
  if (is_being_written(own))
    throw InputError(fmt::format("{}: another process is running this shard", own.string()));
  std::string kept = read(folder / journal_name, parts);
  std::error_code absent;
  for (const auto& file : std::filesystem::directory_iterator(shards, absent)) {
    if (file.path().extension() == ".jsonl") kept += read(file.path(), parts);
  }
  write_atomically(own, kept);
  journal_ = OutputFile::appended(own);
}

std::string RunQueue::read(const std::filesystem::path& journal, const TableParts& parts) {
  std::string taken;
  std::ifstream file(journal);
  for (std::string line; std::getline(file, line);) {
    if (const auto run = RunResult::run_in(line); run && !shard_.has(*run))
      continue;  // Quicker than reading it.
    auto result = RunResult::from_line(line);
    if (!result && !RunResult::could_be_cut_short(line)) {
      throw InputError(fmt::format("{}: this sweep did not write the line {}; move the file away",
                                   journal.string(), in_quotes(excerpt(line))));
    }
    if (!result || result->run >= results_.size() || result->failed() || results_[result->run] ||
        !parts.has(*result))
      continue;
    taken += line + '\n';
    results_[result->run] = std::move(result);
    ++done_;
  }
  return taken;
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
  while (next_ < results_.size() && (results_[next_] || !shard_.has(next_))) ++next_;
  if (closed_ || next_ == results_.size()) return std::nullopt;
  return next_++;
}

}  // namespace loam::studies
