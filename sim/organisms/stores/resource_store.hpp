#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "core/bitmap.hpp"
#include "core/pages.hpp"
#include "core/prefetch.hpp"
#include "jobs/executor.hpp"
#include "loam/snapshot.hpp"
#include "sim/settings/sections.hpp"

namespace loam {

// A resource's place in its store. Slots ascend with ids, and stay valid until the store is compacted.
using Slot = std::uint32_t;
inline constexpr Slot no_slot = ~Slot{0};

// Compares as neither near nor far.
inline constexpr Point nowhere{std::numeric_limits<double>::quiet_NaN(),
                               std::numeric_limits<double>::quiet_NaN()};

// A column is one line here, which begins with its section. It starts at 0 in new food.
#define LOAM_RESOURCE_COLUMNS(FIELD) FIELD(organisms, double, remaining)

// The store keeps these three in its own way, since a search reads x and y together.
#define LOAM_RESOURCE_FIELDS(FIELD) \
  FIELD(organisms, EntityId, id)    \
  FIELD(organisms, double, x)       \
  FIELD(organisms, double, y)       \
  LOAM_RESOURCE_COLUMNS(FIELD)

struct ResourceRow {
  LOAM_FIELDS(LOAM_RESOURCE_FIELDS)

  // What the public headers promise of it.
  Resource published() const { return {id, x, y, remaining}; }
};

// Each is indexed by Slot.
struct ResourceColumns {
  LOAM_COLUMNS(LOAM_RESOURCE_COLUMNS, HugeVector)
};

// Columns of resources by ascending id. Removing one only clears a bit; the gaps are closed in bulk.
class ResourceStore {
 public:
  std::size_t size() const { return size_; }
  std::uint64_t held_bytes() const;
  // The slot that the next resource gets.
  Slot end() const { return static_cast<Slot>(storage_.ids.size()); }

  bool holds(Slot slot) const { return (held_[slot / 32] >> slot % 32 & 1) != 0; }
  void prefetch_held(Slot slot) const { prefetch_line(&held_[slot / 32]); }
  // The same as a bitmap, which is never empty.
  std::span<const std::uint32_t> held() const { return held_; }

  // Also takes no_slot, which it does not branch on.
  void prefetch_position(Slot slot) const {
    prefetch_line(storage_.positions.data() + std::min(slot, end()));
  }

  void prefetch_row(Slot slot) const {
    for_each_column([&](const auto& column) { prefetch_line(&column[slot]); }, storage_);
    prefetch_held(slot);
  }

  // A removed resource can be read until the next compaction.
  const EntityId& id(Slot slot) const { return storage_.ids[slot]; }
  const Point& position(Slot slot) const { return storage_.positions[slot]; }
  const ResourceColumns& columns() const { return storage_.columns; }
  ResourceColumns& columns() { return storage_.columns; }
  ResourceRow at(Slot slot) const {
    ResourceRow row{id(slot), position(slot).x, position(slot).y};
    ResourceColumns::for_each_field(
        [&](FieldId /*id*/, auto& field, const auto& column) { field = column[slot]; }, row,
        storage_.columns);
    return row;
  }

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

  // no_slot unless it holds that one.
  Slot find(EntityId id) const;
  std::vector<Resource> published() const;

  // Leaves room for the gaps that so many resources leave between compactions.
  void reserve(std::size_t resources, jobs::Executor& executor);
  // Throws InputError unless its id is above all that came before.
  Slot append(const ResourceRow& resource);
  // The same for many, with ids from `first` on. Each must then be set, which jobs may do at the same time.
  void extend(Slot count, EntityId first);
  // Jobs that write new resources would all wait for the one that touches a new huge page. So a large store
  // takes many pages at a time, with a job for each. The plan, which follows `extend`, counts them.
  std::size_t plan_growth();
  void grow(std::size_t job) { *new_pages_[job] = {}; }
  // The id follows from the slot.
  void set(Slot slot, const ResourceRow& row) {
    storage_.ids[slot] = lowest_new_id_ - (end() - slot);
    storage_.positions[slot] = {row.x, row.y};
    ResourceColumns::for_each_field(
        [&](FieldId /*id*/, const auto& field, auto& column) { column[slot] = field; }, row,
        storage_.columns);
  }
  void remove(Slot slot) {
    remove_as_owner(slot);
    --size_;
  }
  // The same for jobs at the same time, whose total must then be noted. An owner shares no word of held()
  // with another.
  void remove_as_owner(Slot slot) { held_[slot / 32] &= ~(1U << slot % 32); }
  void remove_in_job(Slot slot) {
    std::atomic_ref(held_[slot / 32]).fetch_and(~(1U << slot % 32), std::memory_order_relaxed);
  }
  void note_removed(std::size_t count) { size_ -= count; }
  // The store must not be empty.
  Slot oldest();

  // Closing the gaps takes three steps. In the second, the parts may be compacted at the same time, and
  // whoever keeps a slot must renumber it.
  bool is_worth_compacting() const { return storage_.ids.size() - size_ > size_ + 1024; }
  void begin_compaction();
  std::size_t part_count() const { return (held_.size() + words_per_part - 1) / words_per_part; }
  void compact_part(std::size_t part);
  Slot renumbered(Slot slot) const;  // no_slot if it was removed.
  void end_compaction();

 private:
  static constexpr std::size_t words_per_part = 64;

  struct Storage {
    HugeVector<EntityId> ids;
    HugeVector<Point> positions;
    ResourceColumns columns;
  };

  static void for_each_column(auto visit, auto&... storages) {
    visit(storages.ids...);
    visit(storages.positions...);
    ResourceColumns::for_each_field([&](FieldId /*id*/, auto&... columns) { visit(columns...); },
                                    storages.columns...);
  }

  Storage storage_;
  Storage spare_;  // To compact into.
  std::vector<std::uint32_t> held_{0};
  std::vector<Slot> held_before_word_;
  Slot touched_end_ = 0;
  std::vector<std::byte*> new_pages_;
  std::size_t size_ = 0;
  EntityId lowest_new_id_ = 0;
  Slot oldest_ = 0;  // No resource comes before it.
};

}  // namespace loam
