#pragma once

#include <array>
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
  FIELD(events, double, current)

struct EventFields {
  LOAM_FOR_EACH_FIELD(LOAM_EVENT_FIELDS)
};
// Its two points are two fields each.
static_assert(LOAM_FIELD_COUNT(LOAM_EVENT_FIELDS) == member_count<Event>() + 2,
              "list each member of Event above");

// Every event passes through here, in a serial phase. Nothing else writes the metrics.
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
    count(outline, totals_.metrics);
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

  std::array<std::span<const Event>, 2> retained() const { return ring_.oldest_first(); }
  std::uint64_t held_bytes() const { return ring_.held_bytes(); }
  void retain(const Event& event) { ring_.push(event); }

 private:
  [[gnu::always_inline]] static void count(const Event& event, Metrics& metrics) {
    switch (event.type) {
      case EventType::resource_spawned: ++metrics.resources_spawned; break;
      case EventType::resource_lost: ++metrics.resources_lost; break;
      case EventType::organism_born: ++metrics.organisms_born; break;
      case EventType::organism_died: ++deaths_by(event.cause, metrics); break;
      case EventType::cell_dug: ++metrics.cells_dug; break;
      case EventType::resource_consumed:
        ++metrics.resources_consumed;
        metrics.energy_consumed += event.gained;
        metrics.energy_wasted += event.wasted;
        break;
      case EventType::organism_moved:
      case EventType::energy_changed: break;
    }
  }

  static std::uint64_t& deaths_by(Cause cause, Metrics& metrics) {
    const auto counter = facts_of(cause).deaths;
    if (counter == nullptr) throw std::logic_error("a cause of death needs a counter in facts_of()");
    return metrics.*counter;
  }

  const Clock& clock_;
  LifeTotals& totals_;
  RingBuffer<Event> ring_;
  EventListener listener_;
  std::uint64_t first_kept_ = 0;
};

}  // namespace loam
