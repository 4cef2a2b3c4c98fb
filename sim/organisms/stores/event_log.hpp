#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <span>
#include <stdexcept>
#include <utility>

#include "core/clock.hpp"
#include "core/ring_buffer.hpp"
#include "sim/organisms/stores/event_kinds.hpp"
#include "sim/organisms/stores/totals.hpp"

namespace loam {

// Event is public, so its header spells the members out.
#define LOAM_EVENT_FIELDS(FIELD)     \
  FIELD(events, EventType, type)     \
  FIELD(events, Cause, cause)        \
  FIELD(events, std::uint64_t, tick) \
  FIELD(events, EntityId, organism)  \
  FIELD(events, EntityId, resource)  \
  FIELD(events, EntityId, parent)    \
  FIELD(events, double, position.x)  \
  FIELD(events, double, position.y)  \
  FIELD(events, double, from.x)      \
  FIELD(events, double, from.y)      \
  FIELD(events, double, amount)      \
  FIELD(events, double, gained)      \
  FIELD(events, double, wasted)      \
  FIELD(events, double, previous)    \
  FIELD(events, double, current)     \
  FIELD(species, EntityId, hunter)   \
  FIELD(species, std::uint8_t, species)

struct EventFields {
  LOAM_FOR_EACH_FIELD(LOAM_EVENT_FIELDS)
};
// Its two points are two fields each.
static_assert(LOAM_FIELD_COUNT(LOAM_EVENT_FIELDS) == member_count<Event>() + 2,
              "list each member of Event above");

inline std::uint64_t& deaths_by(Cause cause, Metrics& metrics) {
  const auto counter = facts_of(cause).deaths;
  if (counter == nullptr) throw std::logic_error("a cause of death needs a counter in facts_of()");
  return metrics.*counter;
}

// The metrics follow from the events, by this function alone.
[[gnu::always_inline]] inline void count_event(const Event& event, Metrics& metrics) {
  const auto count_meal = [&](std::uint64_t& meals) {
    ++meals;
    metrics.energy_consumed += event.gained;
    metrics.energy_wasted += event.wasted;
  };
  switch (event.type) {
    case EventType::resource_spawned: ++metrics.resources_spawned; break;
    case EventType::resource_lost: ++metrics.resources_lost; break;
    case EventType::organism_born: ++metrics.organisms_born; break;
    case EventType::organism_died: ++deaths_by(event.cause, metrics); break;
    case EventType::cell_dug: ++metrics.cells_dug; break;
    case EventType::resource_consumed: count_meal(metrics.resources_consumed); break;
    case EventType::cell_consumed: count_meal(metrics.cells_consumed); break;
    case EventType::prey_consumed: count_meal(metrics.prey_consumed); break;
    case EventType::organism_moved:
    case EventType::energy_changed: break;
  }
}

// Every event passes through here: one by one in a serial phase, or in batches that jobs have made.
class EventLog {
 public:
  EventLog(const Clock& clock, LifeTotals& totals, std::size_t capacity, EventListener listener)
      : clock_(clock), totals_(totals), ring_(capacity), listener_(std::move(listener)) {}

  // A promise that at least so many events follow at once. Those that the ring would lose again are then
  // only counted.
  void expect(std::uint64_t count) {
    if (!listener_ && count > ring_.capacity())
      first_kept_ = totals_.events_emitted + count - ring_.capacity();
  }

  // The outline has what the metrics need. `complete` adds the rest, if anybody will see it.
  template <class Complete>
  [[gnu::always_inline]] void record(const Event& outline, Complete complete) {
    count_event(outline, totals_.metrics);
    if (totals_.events_emitted++ < first_kept_) return;
    Event& event = ring_.push(outline);
    event.tick = clock_.tick;
    complete(event);
    if (listener_) listener_(event);
  }

  [[gnu::always_inline]] void record(const Event& event) {
    record(event, [](Event& /*whole*/) {});
  }

  // `record_item` records the events of one item. The first loop compiles to little more than counting.
  template <class RecordItem>
  [[gnu::flatten]] void record_each(std::size_t items, RecordItem record_item) {
    std::size_t item = 0;
    for (; item < items && totals_.events_emitted < first_kept_; ++item) record_item(item);
    for (; item < items; ++item) record_item(item);
  }

  // Batches take three steps. The first is serial: it makes room for events that the caller has counted.
  void make_room(std::uint64_t count) {
    totals_.events_emitted += count;
    ring_.advance(count);
  }
  // So is this, for each batch in order.
  void announce(std::span<const Event> batch) const {
    if (listener_) std::ranges::for_each(batch, std::cref(listener_));
  }
  // Jobs may do this at the same time. `until_end` counts the batch's own events and all that follow it.
  void keep(std::span<const Event> batch, std::uint64_t until_end) {
    const std::uint64_t lost = until_end - std::min<std::uint64_t>(until_end, ring_.capacity());
    for (std::uint64_t i = lost; i < batch.size(); ++i) ring_.from_end(until_end - i) = batch[i];
  }

  std::array<std::span<const Event>, 2> retained() const { return ring_.oldest_first(); }
  std::uint64_t held_bytes() const { return ring_.held_bytes(); }
  void retain(const Event& event) { ring_.push(event); }

 private:
  const Clock& clock_;
  LifeTotals& totals_;
  RingBuffer<Event> ring_;
  EventListener listener_;
  std::uint64_t first_kept_ = 0;
};

}  // namespace loam
