#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "jobs/executor.hpp"
#include "jobs/job_buffers.hpp"
#include "sim/organisms/stores/band_partition.hpp"
#include "sim/organisms/stores/food_grid.hpp"

namespace loam {

// Brings new resources into the grid. They land all over it, and each costs two cache misses, so the work
// is shared: batches of resources send each to the stripe of the grid that it falls in, and then each stripe
// takes its own.
class FoodIndexer {
 public:
  struct Batch {
    Slot first;
    Slot end;
  };

  FoodIndexer(const ResourceStore& resources, FoodGrid& grid) : resources_(resources), grid_(grid) {}

  // The steps, in order. `first` is the first slot that the grid lacks, unless it starts afresh.
  void plan(Slot first, bool afresh);
  bool starts_afresh() const { return starts_afresh_; }
  std::size_t batch_count() const {
    return first_ == end_ ? 0 : (end_ - first_ + batch_size_ - 1) / batch_size_;
  }
  Batch batch(std::size_t job) const;
  void sort_batch(std::size_t job);
  std::size_t stripe_count() const { return stripes_; }
  void fill_stripe(std::size_t job);
  void finish();

  // All steps after the plan.
  void do_the_rest(jobs::Executor& executor);

  std::uint64_t held_bytes() const { return partition_.held_bytes() + overflow_.held_bytes(); }

 private:
  const ResourceStore& resources_;
  FoodGrid& grid_;
  bool starts_afresh_ = false;
  Slot first_ = 0;
  Slot end_ = 0;
  std::size_t batch_size_ = 1;
  std::size_t stripes_ = 0;
  std::uint32_t cells_per_stripe_ = 1;
  BandPartition<Slot> partition_;
  jobs::JobBuffers<Slot> overflow_;  // They need a new bucket, which only a serial phase may add.
};

// The resources and their index.
struct Food {
  explicit Food(const Box& area) : grid(area) {}

  // Takes them out of the grid. Jobs may do so at the same time, while nobody searches.
  void unindex(std::span<const Slot> slots) {
    for (const Slot slot : slots) store.prefetch_position(slot);
    for (const Slot slot : slots) grid.prefetch(store.position(slot));
    for (const Slot slot : slots) grid.erase(slot, store.position(slot));
  }

  ResourceStore store;
  FoodGrid grid;
  FoodIndexer indexer{store, grid};
};

}  // namespace loam
