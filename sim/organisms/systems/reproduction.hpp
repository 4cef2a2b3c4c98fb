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
};

struct Birth {
  std::size_t lane;
  EntityId parent;
  OrganismRow child;  // It has its id once it is delivered.
};

// Lists no more than there are vacancies.
void conceive(const Rules& rules, std::uint64_t tick, std::uint64_t vacancies, const Parents& parents,
              std::vector<Birth>& births);

// Serial. Children get ids in the order of their parents, who pay for them. Those beyond the vacancies leave
// the list, and the rest are ready to be stored.
void deliver(const EnergyQuanta& quanta, std::uint64_t vacancies, std::vector<Birth>& births, Writes energy,
             EntityId& next_id, EnergyLedger& ledger);

// Serial.
void record(std::span<const Birth> births, EventLog& log);

}  // namespace loam::reproduction
