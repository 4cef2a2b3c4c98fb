// Which rows need a visit.
//
// A chunk notes the rows that changed in this tick and in the last. A row is due if anything that its rules
// read is in those notes, its own chunk's or a neighbor's. Nobody is told of a change, so a job writes only
// its own chunk; it sends a request only to wake a sleeping neighbor or to fall asleep.
//
// All of this is a cache: a visit to a row that is not due changes nothing.

#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <vector>

#include "core/clock.hpp"
#include "jobs/checkerboard.hpp"
#include "jobs/job_buffers.hpp"
#include "sim/particles/grid/cell_grid.hpp"

namespace loam {

struct Change {
  Mask rows = 0;
  Mask columns = 0;  // 0 if the rows need another visit although no cell changed.

  static Change at(CellCoord cell) { return {bit(cell.row()), bit(cell.column())}; }

  Change& operator|=(const Change& more) {
    rows |= more.rows;
    columns |= more.columns;
    return *this;
  }
};

struct alignas(128) ChunkActivity {
  struct Note {
    std::uint64_t tick = 0;
    Change change;
  };

  std::array<Note, 2> notes;  // By the parity of the tick.
  Mask watchful = 0;          // Rows whose rules look far into the chunks beside them.
  Mask unstable = 0;          // Rows with a reaction or decay that another draw could fire.
  Mask raised = 0;            // Cells of the top row that the chunk's last pass lifted.
  std::uint64_t version = 0;

  Change changed_in(std::uint64_t tick) const {
    return notes[tick & 1].tick == tick ? notes[tick & 1].change : Change{};
  }
};

struct WakeRequest {
  ChunkCoord chunk;
  bool awake;
};

class Activity {
 public:
  Activity(const CellGrid& grid, const Clock& clock, bool may_sleep);

  ChunkActivity& operator[](ChunkCoord chunk) { return chunks_[chunk]; }
  const ChunkActivity& operator[](ChunkCoord chunk) const { return chunks_[chunk]; }
  jobs::Checkerboard& awake() { return awake_; }
  const jobs::Checkerboard& awake() const { return awake_; }

  Mask due_rows(ChunkCoord chunk) const;

  // The last tick that changed a cell.
  std::uint64_t settled_tick() const { return settled_tick_; }
  void set_settled_tick(std::uint64_t tick) { settled_tick_ = tick; }

  // A parallel phase prepares for its jobs, which record changes to their own chunks, and is followed by
  // apply_requests().
  void prepare(std::size_t jobs) { requests_.prepare(jobs); }
  void record(std::size_t job, ChunkCoord chunk, Change change);
  void request_sleep(std::size_t job, ChunkCoord chunk) { requests_[job].push_back({chunk, false}); }
  void apply_requests();

  // For a serial phase.
  void record_and_wake(ChunkCoord chunk, Change change);

 private:
  template <class Wake>
  void note(ChunkCoord chunk, Change change, Wake wake);

  const CellGrid& grid_;
  const Clock& clock_;
  bool may_sleep_;
  ChunkPlane<ChunkActivity> chunks_;
  jobs::Checkerboard awake_;
  jobs::JobBuffers<WakeRequest> requests_;
  std::atomic<std::uint64_t> settled_tick_ = 0;
};

}  // namespace loam
