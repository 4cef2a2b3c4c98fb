#pragma once

#include <span>

#include "core/list.hpp"
#include "sim/organisms/stores/block_events.hpp"
#include "sim/organisms/stores/population.hpp"

// Organisms with enough energy divide. The room below a cap goes to the highest priorities.
namespace loam::reproduction {

struct Candidate {
  std::uint64_t priority;
  std::size_t lane;
};

// Those of one block who are ready, with the highest priority first.
struct Candidates {
  List<Candidate> list;
  std::size_t granted = 0;
};

// The steps, in order. `hunters` is empty, or has who caught each. Victims are no candidates.
void find_candidates(const SpeciesBlock& block, std::uint64_t tick, std::span<const EntityId> hunters,
                     Candidates& candidates);
// Serial, for the blocks of one species. It bisects for the lowest priority that wins, and walks no list.
// Returns how many divide.
std::uint64_t grant(std::span<Candidates> blocks, std::uint64_t vacancies);
// Leaves those who may divide, by ascending lane.
std::span<const Candidate> parents(Candidates& candidates);
// Fills the child's row, but for what it inherits.
void divide(Population& population, RowRef parent, RowRef child, EntityId id, std::uint64_t tick,
            EnergyLedger& ledger, BlockEvents& events);

}  // namespace loam::reproduction
