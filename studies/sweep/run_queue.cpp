#include "studies/sweep/run_queue.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <system_error>

#include "core/atomic_file.hpp"
#include "core/text.hpp"

namespace loam::studies {
namespace {

void require_seed(const SweepPlan& plan, std::uint64_t number, const std::filesystem::path& holder) {
  if (plan.run_numbered(number)) return;
  throw InputError(
      fmt::format("{} has the seed {}, which this sweep leaves out; --seeds may add to a folder's seeds, but "
                  "must list them all",
                  holder.string(), plan.seed_numbered(number)));
}

}  // namespace

RunQueue::RunQueue(const std::filesystem::path& folder, const SweepPlan& plan, const TableParts& parts,
                   std::optional<Shard> shard)
    : plan_(plan), shard_(shard.value_or(Shard{})), results_(plan.size()) {
  for (std::size_t number = 0; number < plan.first_seeds.size(); ++number) require_seed(plan, number, folder);
  for (std::size_t run = 0; run < plan.size(); ++run) wanted_ += wants(run) ? 1 : 0;
  const std::filesystem::path shards = folder / shards_name;
  const std::filesystem::path own =
      shard ? shards / fmt::format("{}-of-{}.jsonl", shard->number, shard->count) : folder / journal_name;
  if (shard) create_directories(shards);
  if (is_being_written(own))
    throw InputError(fmt::format("{}: another process is running this shard", own.string()));
  std::string kept = read(folder / journal_name, parts);
  using Files = std::filesystem::directory_iterator;
  for (const auto& file : exists(shards) ? Files(shards) : Files()) {
    if (file.path().extension() == ".jsonl") kept += read(file.path(), parts);
  }
  write_atomically(own, kept);
  journal_ = OutputFile::appended(own);
}

std::string RunQueue::read(const std::filesystem::path& journal, const TableParts& parts) {
  std::string taken;
  if (!exists(journal)) return taken;
  std::ifstream file(journal);
  for (std::string line; std::getline(file, line);) {
    if (const auto number = RunResult::run_in(line);
        number && !shard_.has(*number) && plan_.run_numbered(*number))
      continue;  // Quicker than reading it.
    auto result = RunResult::from_line(line);
    if (!result && !RunResult::could_be_cut_short(line)) {
      throw InputError(fmt::format("{}: this sweep did not write the line {}; move the file away",
                                   journal.string(), in_quotes(excerpt(line))));
    }
    if (!result || result->failed()) continue;
    require_seed(plan_, result->run, journal);
    result->run = *plan_.run_numbered(result->run);
    if (results_[result->run] || !parts.has(*result)) continue;
    taken += line + '\n';
    results_[result->run] = std::move(result);
    ++done_;
  }
  if (!file.eof()) throw std::system_error(errno, std::generic_category(), "cannot read " + journal.string());
  return taken;
}

std::optional<std::size_t> RunQueue::exchange(const std::optional<RunResult>& result) {
  const std::string line = result ? result->to_line(plan_.number_of(result->run)) + '\n' : "";
  const std::scoped_lock lock(mutex_);
  if (result) {
    journal_->write(line);
    journal_->flush();
    results_.at(result->run) = result;
    ++done_;
  }
  while (next_ < results_.size() && (results_[next_] || !wants(next_))) ++next_;
  if (is_stopped_ || next_ == results_.size()) return std::nullopt;
  return next_++;
}

void RunQueue::close() {
  journal_->sync();
  journal_->close();
}

}  // namespace loam::studies
