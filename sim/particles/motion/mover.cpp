#include "sim/particles/motion/mover.hpp"

#include <bit>

namespace loam {

std::size_t Mover::plan(jobs::ChunkSet& chunks) {
  planned_ = &chunks;
  const std::size_t jobs = chunks.cut_into_jobs();
  ground_.activity.prepare(jobs);
  if (jobs > tallies_.size()) tallies_.resize(jobs);
  return jobs;
}

std::size_t Mover::plan_turn(int turn) {
  const std::size_t jobs = plan(ground_.activity.awake().color(turn ^ ground_.first_column()));
  crossings_[turn].prepare(jobs);
  awake_chunk_ticks_ += planned_->size();
  return jobs;
}

void Mover::move_chunks(int turn, std::size_t job) {
  for (const ChunkCoord chunk : planned_->chunks(job))
    tallies_[job].moves += move_chunk(chunk, job, crossings_[turn][job]);
}

std::uint64_t Mover::move_chunk(ChunkCoord chunk, std::size_t job, std::vector<DeferredStep>& deferred) {
  ChunkActivity& activity = ground_.activity[chunk];
  const Mask due = ground_.activity.due_rows(chunk);
  if (due == 0) {
    if (activity.unstable == 0) ground_.activity.request_sleep(job, chunk);
    return 0;
  }
  ChunkPass pass(ground_, chunk, deferred);
  const Mask visited = kernel_.move_chunk(pass, due);
  activity.watchful = (activity.watchful & ~visited) | pass.watchful;
  // A pass that lifts into the top row makes it due in the next tick, which clears this.
  activity.raised = pass.record.raised;
  ground_.activity.record(job, chunk, pass.record.change);
  return pass.record.moves;
}

// A drop may run toward a hole while its own weight presses the cell beneath it into that hole. If both
// happened, drop and hole would trade places for ever.
bool Mover::still_has_cause(const DeferredStep& step) const {
  const Cell mover = step.before[0];
  if (step.pressed) return ground_.cells[step.from + Offset{0, 1}] == mover;
  return !ground_.materials.falls_through(mover, ground_.cells[step.from + Offset{0, -1}]);
}

void Mover::apply_crossings() {
  for (auto& steps : crossings_) {
    steps.drain([&](const DeferredStep& step) {
      if (!step.is_possible(ground_.cells) || !still_has_cause(step)) return;
      ground_.commit(step);
      ++tallies_[0].moves;
    });
  }
}

std::size_t Mover::plan_seams() { return plan(ground_.activity.awake().all()); }

// No two seams share a cell, so their order cannot show. A job has whole columns of chunks, which makes
// the chunk beneath its own too.
void Mover::drop_seams(std::size_t job) {
  for (const ChunkCoord chunk : planned_->whole_columns(job)) {
    if (chunk.y == 0) continue;
    const ChunkCoord beneath = {chunk.x, chunk.y - 1};
    const Mask fell = kernel_.drop_bottom_row(ground_, chunk, ground_.activity[beneath].raised);
    if (fell == 0) continue;
    ground_.activity.record(job, chunk, {bit(0), fell});
    ground_.activity.record(job, beneath, {bit(top_row), fell});
    tallies_[job].moves += std::popcount(fell);
  }
}

std::uint64_t Mover::held_bytes() const {
  std::uint64_t bytes = 0;
  for (const auto& crossings : crossings_) bytes += crossings.held_bytes();
  return bytes;
}

std::uint64_t Mover::cell_moves() const {
  std::uint64_t moves = 0;
  for (const Tally& tally : tallies_) moves += tally.moves;
  return moves;
}

}  // namespace loam
