#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <tuple>
#include <utility>

#include "core/list.hpp"
#include "core/pages.hpp"
#include "sim/organisms/stores/event_log.hpp"

namespace loam {

// A tick's events come in this order, then by species, and then by id.
enum class EventGroup : std::uint8_t { moves, meals, digs, upkeep, births, deaths };
inline constexpr std::size_t event_group_count = 6;
template <class Value>
using ByEventGroup = std::array<Value, event_group_count>;

// The events of one block in one tick, which its own jobs record. A later phase copies them to the log.
class BlockEvents {
 public:
  void begin(std::uint64_t tick, std::uint8_t species) {
    tick_ = tick;
    species_ = species;
    if (empty()) return;
    events_.clear();
    sizes_ = {};
    counts_ = {};
  }

  // A group's events must follow each other.
  [[gnu::always_inline]] void record(EventGroup group, const Event& event) {
    const auto number = static_cast<std::size_t>(group);
    if (sizes_[number]++ == 0) starts_[number] = static_cast<std::uint32_t>(events_.size());
    count_event(event, counts_);
    events_.emplace_back().pack(event);
  }

  bool empty() const { return events_.empty(); }
  const ByEventGroup<std::uint16_t>& sizes() const { return sizes_; }
  const Metrics& counts() const { return counts_; }
  void read(std::size_t group, std::size_t index, Event& event) const {
    event = {.tick = tick_, .species = species_};
    events_[starts_[group] + index].unpack(event);
  }

  std::uint64_t held_bytes() const { return resident_bytes_of(events_); }

 private:
  // Only the members that its type uses, since a large world makes far more events than the log keeps.
  struct Packed {
    [[gnu::always_inline]] void pack(const Event& it) {
      type = it.type;
      cause = it.cause;
      organism = it.organism;
      other = std::min({it.resource, it.parent, it.hunter});
      position = it.position;
      numbers = {it.amount, it.gained};
      if (it.type == EventType::organism_born) numbers.x = std::bit_cast<double>(~it.mate);
      if (it.type == EventType::organism_moved) numbers = it.from;
      if (it.type == EventType::energy_changed) numbers = {it.previous, it.current};
    }

    void unpack(Event& it) const {
      it.type = type;
      it.cause = cause;
      it.organism = organism;
      it.position = position;
      switch (type) {
        case EventType::organism_moved: it.from = numbers; break;
        case EventType::energy_changed:
          std::tie(it.previous, it.current) = std::pair(numbers.x, numbers.y);
          break;
        case EventType::organism_born:
          it.parent = other;
          it.mate = ~std::bit_cast<EntityId>(numbers.x);
          break;
        case EventType::organism_died: it.hunter = other; break;
        case EventType::cell_dug: it.amount = numbers.x; break;
        case EventType::resource_spawned:
        case EventType::resource_lost:
        case EventType::resource_consumed:
        case EventType::cell_consumed:
        case EventType::prey_consumed:
          it.resource = other;
          it.amount = numbers.x;
          it.gained = numbers.y;
          it.wasted = it.amount - it.gained;
      }
    }

    EventType type;
    Cause cause;
    EntityId organism, other;
    Point position, numbers;
  };

  std::uint64_t tick_ = 0;
  std::uint8_t species_ = 0;
  ByEventGroup<std::uint16_t> sizes_{};
  ByEventGroup<std::uint32_t> starts_{};
  List<Packed, 128> events_;
  Metrics counts_;
};

}  // namespace loam
