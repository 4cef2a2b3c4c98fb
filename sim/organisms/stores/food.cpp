#include "sim/organisms/stores/food.hpp"

#include <algorithm>
#include <array>
#include <cstring>

namespace loam {

void FoodIndexer::plan(Slot first) {
  constexpr std::size_t resources_per_stripe = 256;
  first_ = first;
  stripe_of_.resize(resources_.end() - first);
  stripes_ =
      std::min<std::size_t>((stripe_of_.size() + resources_per_stripe - 1) / resources_per_stripe, no_stripe);
  overflow_.prepare(stripes_);
}

FoodIndexer::Batch FoodIndexer::batch(std::size_t job) const {
  return {static_cast<Slot>(first_ + job * batch_size),
          static_cast<Slot>(first_ + std::min((job + 1) * batch_size, stripe_of_.size()))};
}

void FoodIndexer::sort_batch(std::size_t job) {
  const std::uint64_t stripes_per_cell = (std::uint64_t{stripes_} << 32) / grid_.cell_count();  // In 2^-32.
  for (auto [slot, end] = batch(job); slot < end; ++slot) {
    const auto stripe =
        static_cast<std::uint8_t>(grid_.cell_of(resources_.position(slot)) * stripes_per_cell >> 32);
    stripe_of_[slot - first_] = resources_.holds(slot) ? stripe : no_stripe;
  }
}

void FoodIndexer::fill_stripe(std::size_t job) {
  const std::uint8_t* next = stripe_of_.data();
  const std::uint8_t* const end = next + stripe_of_.size();
  std::array<Slot, 32> slots{};
  for (std::size_t count = slots.size(); count == slots.size();) {
    for (count = 0; count < slots.size(); ++count, ++next) {
      next = static_cast<const std::uint8_t*>(std::memchr(next, static_cast<int>(job), end - next));
      if (next == nullptr) break;
      slots[count] = static_cast<Slot>(first_ + (next - stripe_of_.data()));
      prefetch_line(&resources_.position(slots[count]));
    }
    for (const Slot slot : std::span(slots).first(count)) grid_.prefetch(resources_.position(slot));
    for (const Slot slot : std::span(slots).first(count)) grid_.mark_arrival(resources_.position(slot));
    for (const Slot slot : std::span(slots).first(count)) {
      if (!grid_.try_insert(slot, resources_.position(slot))) overflow_[job].push_back(slot);
    }
  }
}

void FoodIndexer::finish() {
  overflow_.drain([&](Slot slot) { grid_.insert(slot, resources_.position(slot)); });
  stripe_of_.clear();
  stripes_ = 0;
}

void FoodIndexer::do_the_rest() {
  stripes_ = std::min<std::size_t>(stripes_, 1);
  for (std::size_t job = 0; job < batch_count(); ++job) sort_batch(job);
  for (std::size_t job = 0; job < stripe_count(); ++job) fill_stripe(job);
  finish();
}

}  // namespace loam
