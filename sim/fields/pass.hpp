// One step that all cells take at once: a substep of diffusion, a stage of rules, or the one and then the
// other while a few rows are in the cache. A job is a chunk.
//
// A pass is a pure function of each cell's neighborhood. So a chunk is due only if something that it reads
// has changed since its last visit, or if that visit found it restless. Skipping any other changes no bit.

#pragma once

#include <atomic>

#include "jobs/atomic_bitmap.hpp"
#include "sim/fields/cell_runner.hpp"
#include "sim/fields/diffusion.hpp"
#include "sim/fields/transmutations.hpp"

namespace loam {

struct CellWork {
  std::uint64_t updates = 0;
  std::uint64_t operations = 0;  // A rough measure of their cost, which rules make differ a hundredfold.
};

class Pass {
 public:
  // What the passes of a world share.
  struct Shared {
    struct Worker {
      CellRunner runner;
      PageVector<float> diffused;  // For each field that the rules go on with, a strip.
      CellWork work;
    };

    const GridView& grid;
    FieldStore& store;
    bool may_sleep;
    std::vector<Worker> workers;
    Transmutations transmutations;
    std::vector<Pass*> listeners;
    int rim = 0;  // The longest reach of those.

    // Makes chunks due wherever these layers are read. Jobs may do so at the same time.
    void announce(language::LayerSet changed, const CellBox& box) const;
  };

  // Every chunk is due at first. With diffusions, the routine reads no other cell.
  Pass(Shared& shared, std::vector<Diffusion> diffusions, std::optional<CellRoutine> routine);

  language::LayerSet layers() const { return layers_; }
  int reach() const { return reach_; }
  bool assigns_material() const;
  std::size_t due_chunks() const { return is_all_due_ ? shared_.grid.shape.chunk_count() : due_.count(); }

  // The steps, in order. All but the third are serial.
  void set_globals(std::span<const double> globals);
  std::size_t plan();
  void visit(std::size_t job, std::size_t worker);
  void commit();

  // Runs it on a sample, and returns how many pages it would make in all chunks. It changes nothing.
  double estimate_pages();
  // For one that never runs again.
  void drop_drafts();

  std::uint64_t held_bytes() const { return resident_bytes_of(chunks_, changed_); }

 private:
  using FieldSet = std::uint32_t;  // A bit for each.

  struct Outcome {
    FieldSet drafted = 0;
    bool is_due_again = false;  // It is restless, or is already known to have changed.
    bool has_failed = false;
  };

  Outcome compute(std::size_t job, ChunkCoord chunk, Shared::Worker& worker);
  bool store_outputs(std::size_t job, const CellBox& rows, CellRunner& runner);

  Shared& shared_;
  std::vector<Diffusion> diffusions_;
  std::optional<CellRoutine> routine_;
  language::LayerSet layers_ = 0;  // Those that it reads or writes.
  FieldSet assigned_ = 0;
  int reach_ = 0;
  std::uint64_t cost_ = 0;  // In operations for a cell.

  bool is_all_due_ = true;
  jobs::AtomicBitmap due_;
  // That one chunk among blank ones has stayed blank. All others would too, so a vast and empty world wakes
  // at little cost.
  std::atomic<bool> keeps_blanks_ = false;
  PageVector<std::uint32_t> chunks_;  // For each job, as is the next.
  PageVector<FieldSet> changed_;
};

}  // namespace loam
