#pragma once

#include <vector>

#include "sim/organisms/stores/event_log.hpp"
#include "sim/organisms/stores/organism_store.hpp"
#include "sim/organisms/stores/rules.hpp"

// System 7: organisms with enough energy divide.
namespace loam::reproduction {

struct Parents {
  Ids ids;
  Positions positions;
  Reads age, energy;
  std::span<const std::uint64_t> generation;
  TraitColumns traits;

  static Parents in(const OrganismBlock& it) {
    return {it.id, it.positions(), it.age, it.energy, it.generation, it.traits()};
  }
};

struct Birth {
  std::size_t lane;
  EntityId parent;
  OrganismRow child;  // It has its id once it is delivered.
};

// It has no id or species yet.
OrganismRow child_of(const Parents& parents, std::size_t lane, const Rules& rules, std::uint64_t tick);

// Lists no more than there are vacancies.
void conceive(const Rules& rules, std::uint64_t tick, std::uint64_t vacancies, const Parents& parents,
              std::vector<Birth>& births);

// Children get ids in the order of their parents, who pay for them. Those beyond the vacancies leave
// the list, and the rest are ready to be stored.
void deliver(const EnergyQuanta& quanta, std::uint64_t vacancies, std::vector<Birth>& births, Writes energy,
             EntityId& next_id, EnergyLedger& ledger);

void record(std::span<const Birth> births, auto& log) {
  for (const auto& [lane, parent, child] : births) {
    log.record({.type = EventType::organism_born,
                .organism = child.id,
                .parent = parent,
                .position = {child.x, child.y}});
  }
}

}  // namespace loam::reproduction
