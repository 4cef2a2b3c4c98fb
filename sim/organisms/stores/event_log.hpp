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
#define LOAM_EVENT_FIELDS(FIELD)        \
  FIELD(events, EventType, type)        \
  FIELD(events, Cause, cause)           \
  FIELD(events, std::uint64_t, tick)    \
  FIELD(events, EntityId, organism)     \
  FIELD(events, EntityId, resource)     \
  FIELD(events, EntityId, parent)       \
  FIELD(events, double, position.x)     \
  FIELD(events, double, position.y)     \
  FIELD(events, double, from.x)         \
  FIELD(events, double, from.y)         \
  FIELD(events, double, amount)         \
  FIELD(events, double, gained)         \
  FIELD(events, double, wasted)         \
  FIELD(events, double, previous)       \
  FIELD(events, double, current)        \
  FIELD(species, EntityId, hunter)      \
  FIELD(species, std::uint8_t, species) \
  FIELD(mates, EntityId, mate)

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

// What an event adds to the counters. The energies of meals are summed by each model in its own way.
[[gnu::always_inline]] inline void count_event(const Event& event, Metrics& metrics) {
  switch (event.type) {
    case EventType::resource_spawned: ++metrics.resources_spawned; break;
    case EventType::resource_lost:
      ++(event.cause == Cause::edit ? metrics.resources_removed : metrics.resources_lost);
      break;
    case EventType::organism_born: ++metrics.organisms_born; break;
    case EventType::organism_died: ++deaths_by(event.cause, metrics); break;
    case EventType::cell_dug: ++metrics.cells_dug; break;
    case EventType::resource_consumed: ++metrics.resources_consumed; break;
    case EventType::cell_consumed: ++metrics.cells_consumed; break;
    case EventType::prey_consumed: ++metrics.prey_consumed; break;
    case EventType::organism_moved:
    case EventType::energy_changed: break;
  }
}

// Every event passes through here: one by one in a serial phase, or in batches that jobs have made.
class EventLog {
 public:
  EventLog(const Clock& clock, LifeTotals& totals, std::size_t capacity, EventListener listener)
      : clock_(clock), totals_(totals), ring_(capacity), listener_(std::move(listener)) {}

  // Between two ticks.
  void replace_listener(EventListener listener) { listener_ = std::move(listener); }

  // A promise that at least so many events follow at once. Those that the ring would lose again are then
  // only counted.
  void expect(std::uint64_t count) {
    if (!listener_ && count > ring_.capacity())
      first_kept_ = totals_.events_emitted + count - ring_.capacity();
  }

  void record(const Event& event) {
    count_event(event, totals_.metrics);
    if (totals_.events_emitted++ < first_kept_) return;
    Event& kept = ring_.push(event);
    kept.tick = clock_.tick;
    if (listener_) listener_(kept);
  }

  // Batches take three steps, and their makers add them to the metrics. The first is serial, and tells the
  // listener of each event in order. If that throws, the log is as it was.
  bool has_listener() const { return static_cast<bool>(listener_); }
  void announce(const Event& event) const { listener_(event); }
  // So is the second, which makes room for events that the caller has counted.
  void make_room(std::uint64_t count) {
    totals_.events_emitted += count;
    ring_.advance(count);
  }
  // In the third, jobs write their batches at the same time. `until_end` counts a batch's own events and all
  // that follow it.
  void keep(std::uint64_t count, std::uint64_t until_end, auto write) {
    for (std::uint64_t i = count - kept_of(count, until_end); i < count; ++i)
      write(i, ring_.from_end(until_end - i));
  }
  // How many of a batch's last events the log keeps.
  std::uint64_t kept_of(std::uint64_t count, std::uint64_t until_end) const {
    return std::min<std::uint64_t>(
        count, ring_.capacity() - std::min<std::uint64_t>(until_end - count, ring_.capacity()));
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
