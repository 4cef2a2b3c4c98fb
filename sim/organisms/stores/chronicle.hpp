#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "sim/organisms/stores/event_log.hpp"
#include "sim/organisms/stores/population.hpp"

namespace loam {

// A tick's events come in this order, then by species, and then by id.
enum class Chapter : std::uint8_t { moves, meals, digs, upkeep, births, deaths };
inline constexpr std::size_t chapter_count = 6;

// What befell one block in one tick, as its own jobs write it down.
class Chronicle {
 public:
  // Sums of energy are kept in quanta, so that they do not depend on where blocks end.
  struct Tally {
    Metrics counts;
    std::uint64_t consumed = 0;
    std::uint64_t wasted = 0;
  };

  void begin(std::uint64_t tick, const Population& population, const EnergyQuanta& waste_quanta) {
    tick_ = tick;
    population_ = &population;
    waste_quanta_ = &waste_quanta;
    if (size_ == 0) return;
    for (std::vector<Event>& events : chapters_) events.clear();
    tally_ = {};
    size_ = 0;
  }

  // Events go into this chapter from now on.
  Chronicle& open(Chapter chapter) {
    open_ = static_cast<std::size_t>(chapter);
    return *this;
  }

  void record(Event event) {
    event.tick = tick_;
    event.species = population_->index;
    count_event(event, tally_.counts);
    tally_.counts.energy_consumed = tally_.counts.energy_wasted = 0;
    tally_.consumed += population_->rules.quanta.in(event.gained);
    tally_.wasted += waste_quanta_->in(event.wasted);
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
  const Population* population_ = nullptr;
  const EnergyQuanta* waste_quanta_ = nullptr;
  std::size_t open_ = 0;
  std::size_t size_ = 0;
  Tally tally_;
  std::array<std::vector<Event>, chapter_count> chapters_;
};

}  // namespace loam
