// Dirty tracking and sleep: which chunks need a visit.
//
// A chunk notes the rows that changed in each of the last four ticks. A stage looks at a chunk if anything
// that its rule reads is in those notes, its own or a neighbor's. Nobody is told of a change, so a job writes
// only its own column of chunks.
//
// All of this is a cache: a visit to a chunk that is not due changes nothing.

#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <optional>
#include <utility>

#include "core/clock.hpp"
#include "jobs/atomic_bitmap.hpp"
#include "jobs/chunk_set.hpp"
#include "sim/particles/grid/cell_grid.hpp"
#include "sim/particles/grid/contact.hpp"

namespace loam {

// A dirty rectangle, as masks: the rows and columns in which cells, or their motion states, have changed. It
// also stands for those that some cells lie in.
struct Change {
  Mask rows = 0;
  Mask columns = 0;

  static Change at(CellCoord cell) { return {bit(cell.row()), bit(cell.column())}; }

  Change& operator|=(const Change& more) {
    rows |= more.rows;
    columns |= more.columns;
    return *this;
  }
};

// What a chunk may hold, besides kinds::heavy and kinds::light.
namespace contents {
inline constexpr std::uint8_t solid = 32;
inline constexpr std::uint8_t stopped = 64;  // Something heavy that is neither falling nor fresh.
inline constexpr std::uint8_t anything = kinds::mobile | solid | stopped;
}  // namespace contents

struct alignas(128) ChunkActivity {
  // A row must have been tried both ways before it may sleep.
  static constexpr std::uint64_t memory = 3;

  std::uint64_t tick = 0;  // Of the latest note.
  // [i] is all that changed from i ticks before that one on.
  std::array<Mask, memory + 1> rows{};
  std::array<Mask, memory> columns{};
  std::uint8_t contents = 0;
  bool has_waiting_droplet = false;  // Pressure has yet to look at it.
  bool is_among_changed = false;
  bool has_rare_decay = false;
  bool lay_still = false;  // When it last had its turn to fall, whatever the coins.
  // At least the rows that hold such cells. The stages at the end of a tick find them.
  Mask resting_rows = 0;                // Heavy ones.
  Mask held_up_rows = 0;                // Heavy ones that are held up, but for powders.
  Mask buried_rows = 0;                 // Liquid that is buried in grains.
  Mask gas_rows = 0;                    // Light ones.
  Change hanging;                       // Light ones at rest, with their columns.
  Change fluid;                         // Heavy fluids at rest.
  Mask unstable = 0;                    // Rows with a common reaction or decay that another draw could fire.
  std::optional<Contact> rare_contact;  // Any one with a rare reaction, if there are some.
  std::uint64_t version = 0;
  Mask unmapped_rows = 0;  // Their cells have changed since the organisms' map was drawn.

  bool may_react() const { return unstable != 0 || rare_contact || has_rare_decay; }
  bool may_hold(std::uint8_t any_of) const { return (contents & any_of) != 0; }
};

// Columns of the chunk to the left, of a chunk itself, and of that to the right.
using Watch = std::array<Mask, 3>;

// With one more column on each side.
constexpr Watch wider(const Watch& it) {
  return {it[0] | it[0] >> 1 | it[1] << last_column, it[1] | it[1] << 1 | it[1] >> 1,
          it[2] | it[2] << 1 | it[1] >> last_column};
}

class Activity {
 public:
  Activity(const CellGrid& cells, const Clock& clock, bool may_sleep);

  ChunkActivity& operator[](ChunkCoord chunk) { return chunks_[chunk]; }
  const ChunkActivity& operator[](ChunkCoord chunk) const { return chunks_[chunk]; }
  jobs::ChunkSet& awake() { return awake_; }
  const jobs::ChunkSet& awake() const { return awake_; }

  // The rows that changed in this tick or the `ticks` before it.
  Mask changed_rows(ChunkCoord chunk, std::uint64_t ticks) const {
    const ChunkActivity& it = chunks_[chunk];
    const std::uint64_t age = clock_.tick - it.tick;
    return (age <= ticks ? it.rows[ticks - age] : 0) | sleepless_;
  }
  // The same with the columns, for less than the memory.
  Change changes(ChunkCoord chunk, std::uint64_t ticks) const {
    const ChunkActivity& it = chunks_[chunk];
    const std::uint64_t age = clock_.tick - it.tick;
    const std::uint64_t note = age <= ticks ? ticks - age : 0;
    const Mask is_recent = -Mask{age <= ticks};
    return {(it.rows[note] & is_recent) | sleepless_, (it.columns[note] & is_recent) | sleepless_};
  }
  // For a stage that moves this kind along columns: whether the chunk has changed since the last tick began,
  // or the nearest row of the one that goes before it.
  bool is_due(ChunkCoord chunk, std::uint8_t kind, int earlier_dy) const {
    const Mask nearest = bit(earlier_dy < 0 ? top_row : 0);
    return chunks_[chunk].may_hold(kind) &&
           (changed_rows(chunk, 1) | (changed_rows({chunk.x, chunk.y + earlier_dy}, 1) & nearest)) != 0;
  }
  // The rows in which, or next to which, a watched column has changed in that time.
  Mask touched_rows(ChunkCoord chunk, std::uint64_t ticks, Watch watch) const;
  // The rows that are, or lie next to, a row that changed within the memory, as far as the chunks to each
  // side.
  Mask changed_rows_nearby(ChunkCoord chunk) const;

  // For a serial phase of one reader: the chunks whose cells have changed since it last asked.
  void take_changed(auto visit) {
    changed_.take([&](std::size_t index) {
      const ChunkCoord chunk{static_cast<int>(index / awake_.rows()),
                             static_cast<int>(index % awake_.rows())};
      chunks_[chunk].is_among_changed = false;
      visit(chunk);
    });
  }

  std::uint64_t held_bytes() const { return chunks_.held_bytes(); }

  // The last tick that changed a cell.
  std::uint64_t settled_tick() const { return settled_tick_; }
  void set_settled_tick(std::uint64_t tick) { settled_tick_ = tick; }

  // A change of motion states, or a reason to come back. No neighbor's job may be reading the notes.
  void note(ChunkCoord chunk, Change change) {
    if (change.rows == 0) return;
    ChunkActivity& it = chunks_[chunk];
    if (it.tick != clock_.tick) age(it);
    for (Mask& rows : it.rows) rows |= change.rows;
    for (Mask& columns : it.columns) columns |= change.columns;
    awake_.insert(chunk);
  }

  // A change of cells, some of which may now be of these kinds.
  void record(ChunkCoord chunk, Change change, std::uint8_t new_kinds) {
    if (change.rows == 0) return;
    note(chunk, change);
    ++chunks_[chunk].version;
    chunks_[chunk].unmapped_rows |= change.rows;
    if (!std::exchange(chunks_[chunk].is_among_changed, true))
      changed_.mark(static_cast<std::size_t>(chunk.x) * awake_.rows() + chunk.y);
    chunks_[chunk].contents |= new_kinds & kinds::mobile;
    if ((new_kinds & kinds::light) != 0) chunks_[chunk].gas_rows |= change.rows;
    if (settled_tick_.load(std::memory_order_relaxed) != clock_.tick)
      settled_tick_.store(clock_.tick, std::memory_order_relaxed);
  }

  // At the end of a tick. Returns whether the chunk was awake in it.
  bool sleep_if_settled(ChunkCoord chunk) {
    if (!awake_.contains(chunk)) return false;
    const ChunkActivity& it = chunks_[chunk];
    if (changed_rows(chunk, ChunkActivity::memory - 1) == 0 && !it.may_react() && !it.has_waiting_droplet)
      awake_.erase(chunk);
    return true;
  }

 private:
  void age(ChunkActivity& chunk) const;

  const Clock& clock_;
  Mask sleepless_;
  ChunkPlane<ChunkActivity> chunks_;
  jobs::ChunkSet awake_;
  jobs::AtomicBitmap changed_;
  alignas(128) std::atomic<std::uint64_t> settled_tick_ = 0;
};

}  // namespace loam
