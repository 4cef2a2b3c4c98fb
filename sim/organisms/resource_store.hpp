#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "core/bitmap.hpp"
#include "core/huge_pages.hpp"
#include "core/prefetch.hpp"
#include "core/resident_bytes.hpp"
#include "loam/snapshot.hpp"

namespace loam {

// A resource's place in its store. Slots ascend with ids, and stay valid until the store is compacted.
using Slot = std::uint32_t;
inline constexpr Slot no_slot = ~Slot{0};

// Compares as neither near nor far.
inline constexpr Point nowhere{std::numeric_limits<double>::quiet_NaN(),
                               std::numeric_limits<double>::quiet_NaN()};

// Columns of resources by ascending id. Removing one only clears a bit; the gaps are closed in bulk.
class ResourceStore {
 public:
  std::size_t size() const { return size_; }
  std::uint64_t held_bytes() const {
    return resident_bytes_of(ids_, positions_, remaining_, held_, held_before_word_);
  }
  // The slot that the next resource gets.
  Slot end() const { return static_cast<Slot>(ids_.size()); }

  bool holds(Slot slot) const { return (held_[slot / 32] >> slot % 32 & 1) != 0; }
  void prefetch_held(Slot slot) const { prefetch_line(&held_[slot / 32]); }
  // The same as a bitmap, which is never empty.
  std::span<const std::uint32_t> held() const { return held_; }

  // These also take no_slot, which they do not branch on.
  void prefetch_position(Slot slot) const { prefetch_line(positions_.data() + std::min(slot, end())); }
  void prefetch(Slot slot) const {
    prefetch_position(slot);
    prefetch_line(ids_.data() + std::min(slot, end()));
    prefetch_line(remaining_.data() + std::min(slot, end()));
  }

  const EntityId& id(Slot slot) const { return ids_[slot]; }
  const Point& position(Slot slot) const { return positions_[slot]; }
  Resource at(Slot slot) const { return {id(slot), position(slot).x, position(slot).y, remaining_[slot]}; }

  // By ascending id.
  template <class Visit>
  void for_each_slot(Visit&& visit) const {
    for (std::size_t word = 0; word < held_.size(); ++word) {
      for_each_bit(held_[word], [&](int bit) { visit(static_cast<Slot>(word * 32 + bit)); });
    }
  }

  template <class Visit>
  void for_each(Visit&& visit) const {
    for_each_slot([&](Slot slot) { visit(at(slot)); });
  }

  std::vector<Resource> list() const;

  // Leaves room for the gaps that so many resources leave between compactions.
  void reserve(std::size_t resources);
  // Throws InputError unless its id is above all that came before.
  Slot append(const Resource& resource);
  // The same for many, with ids from `first` on. Each must then be set, which jobs may do at the same time.
  void extend(Slot count, EntityId first);
  void set(Slot slot, Point position, double remaining) {
    ids_[slot] = lowest_new_id_ - (end() - slot);
    positions_[slot] = position;
    remaining_[slot] = remaining;
  }
  void remove(Slot slot) {
    held_[slot / 32] &= ~(1U << slot % 32);
    --size_;
  }
  // The store must not be empty.
  Slot oldest();

  // Closing the gaps takes three steps. In the second, the columns may be compacted at the same time, and
  // whoever keeps a slot must renumber it.
  static constexpr std::size_t column_count = 3;
  bool is_worth_compacting() const { return ids_.size() - size_ > size_ + 1024; }
  void begin_compaction();
  void compact_column(std::size_t column);
  Slot renumbered(Slot slot) const;  // no_slot if it was removed.
  void end_compaction();

 private:
  HugeVector<EntityId> ids_;
  HugeVector<Point> positions_;
  HugeVector<double> remaining_;
  std::vector<std::uint32_t> held_{0};
  std::vector<Slot> held_before_word_;
  std::size_t size_ = 0;
  EntityId lowest_new_id_ = 0;
  Slot oldest_ = 0;  // No resource comes before it.
};

}  // namespace loam
