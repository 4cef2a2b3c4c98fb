#include "sim/particles/grid/activity.hpp"

namespace loam {
namespace {

// With the rows next to those that changed, also in the chunks beneath and above.
Mask widened(auto changed_at_dy) {
  const Mask level = changed_at_dy(0);
  return level | level << 1 | level >> 1 | changed_at_dy(-1) >> top_row | changed_at_dy(1) << top_row;
}

}  // namespace

Activity::Activity(const CellGrid& cells, const Clock& clock, bool may_sleep)
    : clock_(clock),
      sleepless_(may_sleep ? 0 : all_bits),
      chunks_(cells.chunk_columns(), cells.chunk_rows()),
      awake_(cells.chunk_columns(), cells.chunk_rows()),
      changed_(static_cast<std::size_t>(cells.chunk_columns()) * cells.chunk_rows()) {
  if (may_sleep) return;
  cells.for_each_chunk([&](ChunkCoord chunk) { awake_.insert(chunk); });
}

Mask Activity::touched_rows(ChunkCoord chunk, std::uint64_t ticks, Watch watch) const {
  if (changed_rows(chunk, ticks) == all_bits) return all_bits;  // Spares a busy chunk the rest.
  return widened([&](int dy) {
    Mask rows = 0;
    for (const int dx : {-1, 0, 1}) {
      const Change change = changes(chunk + Offset{dx, dy}, ticks);
      rows |= change.rows & -Mask{(change.columns & watch[dx + 1]) != 0};
    }
    return rows;
  });
}

Mask Activity::changed_rows_nearby(ChunkCoord chunk) const {
  const auto changed = [&](int dx, int dy) {
    return changed_rows({chunk.x + dx, chunk.y + dy}, ChunkActivity::memory);
  };
  if (changed(0, 0) == all_bits) return all_bits;
  return widened([&](int dy) { return changed(-1, dy) | changed(0, dy) | changed(1, dy); });
}

void Activity::age(ChunkActivity& chunk) const {
  const std::uint64_t ticks = clock_.tick - chunk.tick;
  const auto shift = [&](auto& notes) {
    for (std::size_t i = notes.size(); i-- > 0;) notes[i] = i >= ticks ? notes[i - ticks] : 0;
  };
  shift(chunk.rows);
  shift(chunk.columns);
  chunk.tick = clock_.tick;
}

}  // namespace loam
