#include "sim/organisms/stores/food.hpp"

#include <algorithm>
#include <array>

namespace loam {

void FoodIndexer::plan(Slot first, bool afresh) {
  constexpr std::size_t items_per_stripe = 32;
  starts_afresh_ = afresh;
  first_ = afresh ? 0 : first;
  end_ = resources_.end();
  const std::size_t items = end_ - first_ + (afresh ? grid_.cell_count() : 0);
  stripes_ = std::min((items + items_per_stripe - 1) / items_per_stripe, most_bands);
  batch_size_ = std::clamp<std::size_t>((end_ - first_) / most_bands, 128, block_capacity);
  cells_per_stripe_ = static_cast<std::uint32_t>(grid_.cell_count() / std::max<std::size_t>(stripes_, 1) + 1);
  partition_.prepare(batch_count(), stripes_);
  overflow_.prepare(stripes_);
}

FoodIndexer::Batch FoodIndexer::batch(std::size_t job) const {
  return {static_cast<Slot>(first_ + job * batch_size_),
          static_cast<Slot>(std::min<std::size_t>(first_ + (job + 1) * batch_size_, end_))};
}

void FoodIndexer::sort_batch(std::size_t job) {
  Column<Slot> slots;
  Column<std::uint8_t> stripes;
  std::size_t count = 0;
  for (auto [slot, end] = batch(job); slot < end; ++slot) {
    slots[count] = slot;
    stripes[count] = static_cast<std::uint8_t>(grid_.cell_of(resources_.position(slot)) / cells_per_stripe_);
    count += resources_.holds(slot) ? 1 : 0;
  }
  partition_.send(job, std::span(stripes).first(count),
                  [&](std::size_t i, std::uint16_t /*place*/, Slot& sent) { sent = slots[i]; });
}

void FoodIndexer::fill_stripe(std::size_t job) {
  if (starts_afresh_) grid_.clear_cells(job * cells_per_stripe_, (job + 1) * cells_per_stripe_);
  std::array<Slot, 32> slots;
  std::size_t count = 0;
  const auto flush = [&] {
    const auto waiting = std::span(slots).first(std::exchange(count, 0));
    for (const Slot slot : waiting) grid_.prefetch(resources_.position(slot));
    for (const Slot slot : waiting) grid_.mark_arrival(resources_.position(slot));
    for (const Slot slot : waiting) {
      if (!grid_.try_insert(slot, resources_.position(slot))) overflow_[job].push_back(slot);
    }
  };
  partition_.for_each_in(job, [&](std::size_t /*sender*/, Slot slot) {
    resources_.prefetch_position(slots[count++] = slot);
    if (count == slots.size()) flush();
  });
  flush();
}

void FoodIndexer::finish() {
  overflow_.drain([&](Slot slot) { grid_.insert(resources_, slot); });
  if (batch_count() > 2 * most_bands && starts_afresh_)
    partition_ = {};  // It has held far more than a tick brings.
  first_ = end_;
  stripes_ = 0;
  starts_afresh_ = false;
}

void FoodIndexer::do_the_rest(jobs::Executor& executor) {
  const std::size_t new_bytes = starts_afresh_ ? grid_.cell_count() * sizeof(FoodGrid::Bucket) : 0;
  executor.touch_first(new_bytes, batch_count(), [&](std::size_t job) { sort_batch(job); });
  executor.touch_first(new_bytes, stripe_count(), [&](std::size_t job) { fill_stripe(job); });
  finish();
}

}  // namespace loam
