#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "jobs/job_buffers.hpp"
#include "sim/organisms/stores/food_grid.hpp"

namespace loam {

// Brings new resources into the grid. They land all over it, and each costs two cache misses, so the work
// is shared: batches of resources first note the stripe of the grid that each falls in, and then each
// stripe takes its own.
class FoodIndexer {
 public:
  struct Batch {
    Slot first;
    Slot end;
  };

  FoodIndexer(const ResourceStore& resources, FoodGrid& grid) : resources_(resources), grid_(grid) {}

  // The steps, in order. `first` is the first slot that the grid lacks.
  void plan(Slot first);
  std::size_t batch_count() const { return (stripe_of_.size() + batch_size - 1) / batch_size; }
  Batch batch(std::size_t job) const;
  void sort_batch(std::size_t job);
  std::size_t stripe_count() const { return stripes_; }
  void fill_stripe(std::size_t job);
  void finish();

  // All steps after the plan, on this thread.
  void do_the_rest();

  std::uint64_t held_bytes() const { return resident_bytes_of(stripe_of_) + overflow_.held_bytes(); }

 private:
  static constexpr std::size_t batch_size = 512;
  static constexpr std::uint8_t no_stripe = 255;

  const ResourceStore& resources_;
  FoodGrid& grid_;
  Slot first_ = 0;
  std::size_t stripes_ = 0;
  std::vector<std::uint8_t> stripe_of_;
  jobs::JobBuffers<Slot> overflow_;  // They need a new bucket, which only a serial phase may add.
};

// The resources and their index.
struct Food {
  Food(double width, double height) : grid(width, height) {}

  ResourceStore store;
  FoodGrid grid;
  FoodIndexer indexer{store, grid};
};

}  // namespace loam
