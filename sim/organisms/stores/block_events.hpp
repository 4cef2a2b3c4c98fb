#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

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
    for (std::vector<Event>& events : groups_) events.clear();
    sizes_ = {};
    counts_ = {};
  }

  [[gnu::always_inline]] void record(EventGroup group, const Event& event) {
    const auto number = static_cast<std::size_t>(group);
    count_event(event, counts_);
    Event& kept = groups_[number].emplace_back(event);
    kept.tick = tick_;
    kept.species = species_;
    ++sizes_[number];
  }

  bool empty() const { return std::ranges::count(sizes_, 0) == event_group_count; }
  const ByEventGroup<std::uint16_t>& sizes() const { return sizes_; }
  const Metrics& counts() const { return counts_; }
  std::span<const Event> group(std::size_t number) const { return groups_[number]; }

  std::uint64_t held_bytes() const {
    std::uint64_t bytes = 0;
    for (const std::vector<Event>& events : groups_) bytes += resident_bytes_of(events);
    return bytes;
  }

 private:
  std::uint64_t tick_ = 0;
  std::uint8_t species_ = 0;
  ByEventGroup<std::uint16_t> sizes_{};  // Apart from the lists, since a serial phase reads them.
  Metrics counts_;
  ByEventGroup<List<Event>> groups_;
};

}  // namespace loam
