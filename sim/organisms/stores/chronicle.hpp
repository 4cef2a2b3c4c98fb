#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <vector>

#include "core/fixed_sum.hpp"
#include "core/list.hpp"
#include "sim/organisms/stores/event_log.hpp"

namespace loam {

// A tick's events come in this order, then by species, and then by id.
enum class Chapter : std::uint8_t { moves, meals, digs, upkeep, births, deaths };
inline constexpr std::size_t chapter_count = 6;
constexpr std::size_t number_of(Chapter chapter) { return static_cast<std::size_t>(chapter); }

template <class Count>
using ByChapter = std::array<Count, chapter_count>;

// Gives each chapter of each block its place in the log.
class TableOfContents {
 public:
  // For each block in turn. Returns how many events of each chapter come before the block's.
  ByChapter<std::uint64_t> add(const auto& counts) {
    const ByChapter<std::uint64_t> before = sizes_;
    for (std::size_t chapter = 0; chapter < chapter_count; ++chapter) sizes_[chapter] += counts[chapter];
    return before;
  }

  std::uint64_t size_of(Chapter chapter) const { return sizes_[number_of(chapter)]; }
  // The events from the start of this chapter on.
  std::uint64_t until_end(std::size_t chapter = 0) const {
    return std::accumulate(sizes_.begin() + chapter, sizes_.end(), std::uint64_t{0});
  }

 private:
  ByChapter<std::uint64_t> sizes_{};
};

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
    if (is_empty()) return;
    for (std::vector<Event>& events : chapters_) events.clear();
    sizes_ = {};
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
    ++sizes_[open_];
  }

  bool is_empty() const { return sizes_ == ByChapter<std::uint16_t>{}; }
  const ByChapter<std::uint16_t>& sizes() const { return sizes_; }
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
  ByChapter<std::uint16_t> sizes_{};  // Apart from the lists, since a serial phase reads them.
  Tally tally_;
  ByChapter<List<Event>> chapters_;
};

}  // namespace loam
