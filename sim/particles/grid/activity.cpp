#include "sim/particles/grid/activity.hpp"

namespace loam {
namespace {

// The rows of a reader that are affected by a change in the chunk at (dx, dy) from it.
[[gnu::always_inline]] inline Mask rows_affected(const Change& change, int dx, int dy,
                                                 const ChunkActivity& reader) {
  Mask rows = change.rows | change.rows << 1 | change.rows >> 1;
  if (dy < 0) rows = change.rows >> top_row;
  if (dy > 0) rows = change.rows << top_row;
  const bool touches = dx == 0 || (change.columns & bit(dx > 0 ? 0 : last_column)) != 0;
  return touches ? rows : rows & reader.watchful;
}

// Unrolled, so that the tests on dx and dy fold away.
template <class Visit>
[[gnu::always_inline]] inline void for_each_around(Visit visit) {
#pragma GCC unroll 9
  for (int i = 0; i < 9; ++i) visit(i % 3 - 1, i / 3 - 1);
}

}  // namespace

Activity::Activity(const CellGrid& grid, const Clock& clock, bool may_sleep)
    : grid_(grid),
      clock_(clock),
      may_sleep_(may_sleep),
      chunks_(grid.chunk_columns(), grid.chunk_rows()),
      awake_(grid.chunk_columns(), grid.chunk_rows()) {
  if (!may_sleep) grid.for_each_chunk([&](ChunkCoord chunk) { awake_.insert(chunk); });
}

Mask Activity::due_rows(ChunkCoord chunk) const {
  const ChunkActivity& reader = chunks_[chunk];
  const std::uint64_t tick = clock_.tick;
  // Spares a busy chunk the look at its neighbors.
  if (!may_sleep_ || reader.changed_in(tick - 1).rows == all_bits) return all_bits;
  Mask rows = 0;
  for_each_around([&](int dx, int dy) {
    const ChunkActivity& source = chunks_[{chunk.x + dx, chunk.y + dy}];
    rows |= rows_affected(source.changed_in(tick - 1) |= source.changed_in(tick), dx, dy, reader);
  });
  return rows;
}

template <class Wake>
void Activity::note(ChunkCoord chunk, Change change, Wake wake) {
  if (change.rows == 0) return;
  const std::uint64_t tick = clock_.tick;
  ChunkActivity& activity = chunks_[chunk];
  activity.notes[tick & 1] = {tick, activity.changed_in(tick) |= change};
  if (change.columns != 0) {
    ++activity.version;
    if (settled_tick_.load(std::memory_order_relaxed) != tick)
      settled_tick_.store(tick, std::memory_order_relaxed);
  }
  for_each_around([&](int dx, int dy) {
    const ChunkCoord reader = {chunk.x - dx, chunk.y - dy};
    if (!grid_.contains(reader) || awake_.contains(reader)) return;
    if (rows_affected(change, dx, dy, chunks_[reader]) != 0) wake(reader);
  });
}

void Activity::record(std::size_t job, ChunkCoord chunk, Change change) {
  note(chunk, change, [&](ChunkCoord reader) { requests_[job].push_back({reader, true}); });
}

void Activity::record_and_wake(ChunkCoord chunk, Change change) {
  note(chunk, change, [&](ChunkCoord reader) { awake_.insert(reader); });
}

void Activity::apply_requests() {
  requests_.drain([&](const WakeRequest& request) {
    if (request.awake) {
      awake_.insert(request.chunk);
    } else {
      awake_.erase(request.chunk);
    }
  });
}

}  // namespace loam
