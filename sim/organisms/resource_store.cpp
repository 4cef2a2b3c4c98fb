#include "sim/organisms/resource_store.hpp"

#include <fmt/core.h>

#include <bit>

#include "loam/error.hpp"

namespace loam {

std::vector<Resource> ResourceStore::list() const {
  std::vector<Resource> all;
  all.reserve(size_);
  for_each([&](const Resource& resource) { all.push_back(resource); });
  return all;
}

void ResourceStore::reserve(std::size_t resources) {
  const std::size_t slots = resources + resources / 2;
  ids_.reserve(slots);
  positions_.reserve(slots);
  remaining_.reserve(slots);
  held_.reserve(slots / 32 + 1);
  held_before_word_.reserve(slots / 32 + 1);
}

Slot ResourceStore::append(const Resource& resource) {
  if (resource.id < lowest_new_id_ || resource.id == no_entity) {
    throw InputError(fmt::format("resource {} is out of order: ids must ascend", resource.id));
  }
  const auto slot = static_cast<Slot>(ids_.size());
  if (slot == no_slot) throw SimulationError("the resource store is full");
  lowest_new_id_ = resource.id + 1;
  ids_.push_back(resource.id);
  positions_.push_back({resource.x, resource.y});
  remaining_.push_back(resource.remaining);
  if (slot / 32 == held_.size()) held_.push_back(0);
  held_[slot / 32] |= 1U << slot % 32;
  ++size_;
  return slot;
}

Slot ResourceStore::oldest() {
  while (!holds(oldest_)) ++oldest_;
  return oldest_;
}

void ResourceStore::begin_compaction() {
  held_before_word_.clear();
  Slot count = 0;
  for (const std::uint32_t word : held_) {
    held_before_word_.push_back(count);
    count += std::popcount(word);
  }
}

void ResourceStore::compact_column(std::size_t column) {
  const auto compact = [&](auto& values) {
    std::size_t kept = 0;
    for_each_slot([&](Slot slot) { values[kept++] = values[slot]; });
    values.resize(kept);
  };
  if (column == 0) compact(ids_);
  if (column == 1) compact(positions_);
  if (column == 2) compact(remaining_);
}

Slot ResourceStore::renumbered(Slot slot) const {
  if (slot == no_slot || !holds(slot)) return no_slot;
  return held_before_word_[slot / 32] + std::popcount(held_[slot / 32] & ((1U << slot % 32) - 1));
}

void ResourceStore::end_compaction() {
  held_.assign(size_ / 32, ~0U);
  held_.push_back((1U << size_ % 32) - 1);
  oldest_ = 0;
}

}  // namespace loam
