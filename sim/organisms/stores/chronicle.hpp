#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/fixed_sum.hpp"
#include "core/list.hpp"
#include "sim/organisms/stores/event_log.hpp"

namespace loam {

// A tick's events come in this order, then by species, and then by id.
enum class Chapter : std::uint8_t { moves, meals, digs, upkeep, births, deaths };
inline constexpr std::size_t chapter_count = 6;
constexpr std::size_t number_of(Chapter chapter) { return static_cast<std::size_t>(chapter); }

// The metrics of some events of one species. Its sums do not depend on where blocks end.
struct Tally {
  // Nothing, for one that can hold and be served so much energy at most.
  static Tally empty(double max_energy, double largest_meal) {
    return {{}, FixedSum(std::min(max_energy, largest_meal)), FixedSum(largest_meal)};
  }

  void add(const Tally& other) {
    loam::add(counts, other.counts);
    consumed.add(other.consumed);
    wasted.add(other.wasted);
  }

  Metrics metrics() const {
    Metrics whole = counts;
    whole.energy_consumed = consumed.value();
    whole.energy_wasted = wasted.value();
    return whole;
  }

  Metrics counts;
  FixedSum consumed;
  FixedSum wasted;
};

// What befell one block in one tick, as its own jobs write it down.
class Chronicle {
 public:
  void begin(std::uint64_t tick, std::uint8_t species, const Tally& empty) {
    tick_ = tick;
    species_ = species;
    tally_ = empty;
    if (size_ == 0) return;
    for (std::vector<Event>& events : chapters_) events.clear();
    size_ = 0;
  }

  // Events go into this chapter from now on.
  Chronicle& open(Chapter chapter) {
    open_ = number_of(chapter);
    return *this;
  }

  void record(Event event) {
    event.tick = tick_;
    event.species = species_;
    count_event(event, tally_.counts);
    tally_.consumed.add(event.gained);
    tally_.wasted.add(event.wasted);
    chapters_[open_].push_back(event);
    ++size_;
  }

  std::size_t size() const { return size_; }
  const Tally& tally() const { return tally_; }
  const std::vector<Event>& chapter(std::size_t number) const { return chapters_[number]; }

  std::uint64_t held_bytes() const {
    std::uint64_t bytes = 0;
    for (const std::vector<Event>& events : chapters_) bytes += resident_bytes_of(events);
    return bytes;
  }

 private:
  std::uint64_t tick_ = 0;
  std::uint8_t species_ = 0;
  std::size_t open_ = 0;
  std::size_t size_ = 0;
  Tally tally_;
  std::array<List<Event>, chapter_count> chapters_;
};

}  // namespace loam
