#pragma once

#include <span>
#include <vector>

#include "sim/organisms/life.hpp"
#include "sim/organisms/stores/block_events.hpp"

namespace loam {

// What befell one block.
struct alignas(64) Journal {
  EnergyLedger ledger;
  BlockEvents events;
  ByEventGroup<std::uint64_t> events_before{};  // Those of earlier blocks.
  LaneSet dying;

  std::size_t deaths() const { return events.sizes()[static_cast<std::size_t>(EventGroup::deaths)]; }
};

// The books of a tick, or of a stage of rules. Each block keeps its own journal, and they then go into the
// log and the totals. A job is a block's number.
class Journals {
 public:
  explicit Journals(Life& life) : life_(life) {}

  Journal& operator[](std::size_t job) { return journals_[job]; }

  // The steps, in order. The blocks must last until the end.
  void prepare(std::span<const SpeciesBlock> blocks);
  Journal& open(std::size_t job);
  // The caller makes room in the log for so many, after it has announced them.
  std::uint64_t count_events();
  void announce() const;
  std::size_t job_count() const { return until_end_[0] > 0 ? blocks_.size() : 0; }
  void record_and_remove_dead(std::size_t job);
  void finish();

  std::uint64_t held_bytes() const;

 private:
  std::span<Journal> in_use() { return std::span(journals_).first(blocks_.size()); }

  Life& life_;
  std::span<const SpeciesBlock> blocks_;
  std::vector<Journal> journals_;
  ByEventGroup<std::uint64_t> until_end_{};  // The events from the start of each group on.
};

}  // namespace loam
