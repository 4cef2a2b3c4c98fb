#include "sim/organisms/stores/resource_store.hpp"

#include <fmt/format.h>

#include <bit>

#include "loam/error.hpp"

namespace loam {

std::uint64_t ResourceStore::held_bytes() const {
  std::uint64_t bytes = resident_bytes_of(held_, held_before_word_);
  for_each_column([&](const auto& column, const auto& spare) { bytes += resident_bytes_of(column, spare); },
                  storage_, spare_);
  return bytes;
}

Slot ResourceStore::find(EntityId id) const {
  const auto slot = static_cast<Slot>(std::ranges::lower_bound(storage_.ids, id) - storage_.ids.begin());
  return slot < end() && storage_.ids[slot] == id && holds(slot) ? slot : no_slot;
}

std::vector<Resource> ResourceStore::published() const {
  std::vector<Resource> all;
  all.reserve(size_);
  for_each([&](const ResourceRow& row) { all.push_back(row.published()); });
  return all;
}

void ResourceStore::reserve(std::size_t resources, jobs::Executor& executor) {
  const std::size_t slots = 2 * resources + resources / 4;
  const auto spread = [&](auto& column) {
    column.reserve(slots);
    executor.touch_first(std::as_writable_bytes(std::span(column.data(), resources)));
  };
  for_each_column(spread, storage_);
  held_.reserve(slots / 32 + 1);
  held_before_word_.reserve(slots / 32 + 1);
}

Slot ResourceStore::append(const ResourceRow& resource) {
  extend(1, resource.id);
  set(end() - 1, resource);
  return end() - 1;
}

void ResourceStore::extend(Slot count, EntityId first) {
  if (first < lowest_new_id_ || first > no_entity - count)
    throw InputError(fmt::format("resource {} is out of order: ids must ascend", first));
  if (count >= no_slot - end()) throw SimulationError("the resource store is full");
  const std::size_t slots = end() + count;
  held_.resize(slots / 32 + 1);
  for (std::size_t slot = end(); slot < slots;) {
    const std::size_t run = std::min(32 - slot % 32, slots - slot);
    held_[slot / 32] |= ~0U >> (32 - run) << slot % 32;
    slot += run;
  }
  for_each_column([&](auto& column) { column.resize(slots); }, storage_);
  lowest_new_id_ = first + count;
  size_ += count;
}

std::size_t ResourceStore::plan_growth() {
  new_pages_.clear();
  const std::size_t ahead = end() / 16;
  if (touched_end_ >= end() + ahead / 8 || ahead * sizeof(Point) < huge_page_bytes) return 0;
  const std::size_t first = std::max(touched_end_, end());
  touched_end_ = static_cast<Slot>(std::min<std::size_t>(end() + ahead, no_slot));
  const auto list_pages = [&](auto& column) {
    column.reserve(touched_end_);
    const auto bytes = std::as_writable_bytes(std::span(column.data() + first, column.data() + touched_end_));
    for (std::size_t left = bytes.size(); left > 0; left -= std::min(left, huge_page_bytes))
      new_pages_.push_back(&bytes[left - 1]);
  };
  for_each_column(list_pages, storage_);
  return new_pages_.size();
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
  for_each_column(
      [&](const auto& column, auto& spare) {
        spare.reserve(column.capacity());
        spare.resize(size_);
      },
      storage_, spare_);
}

void ResourceStore::compact_part(std::size_t part) {
  const std::size_t first = part * words_per_part;
  const std::size_t end = std::min(first + words_per_part, held_.size());
  for_each_column(
      [&](const auto& column, auto& spare) {
        Slot kept = held_before_word_[first];
        for (std::size_t word = first; word < end; ++word)
          for_each_bit(held_[word], [&](int bit) { spare[kept++] = column[word * 32 + bit]; });
      },
      storage_, spare_);
}

Slot ResourceStore::renumbered(Slot slot) const {
  if (slot == no_slot || !holds(slot)) return no_slot;
  return held_before_word_[slot / 32] + std::popcount(held_[slot / 32] & ((1U << slot % 32) - 1));
}

void ResourceStore::end_compaction() {
  std::swap(storage_, spare_);
  for_each_column([](auto& column) { column.release(); }, spare_);
  touched_end_ = 0;
  held_.assign(size_ / 32, ~0U);
  held_.push_back((1U << size_ % 32) - 1);
  oldest_ = 0;
}

}  // namespace loam
