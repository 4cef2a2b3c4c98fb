#pragma once

#include <vector>

#include "sim/organisms/coupling/stride.hpp"
#include "sim/organisms/stores/column.hpp"
#include "sim/organisms/stores/event_log.hpp"

// With terrain, between systems 5 and 6: organisms dig the cells that stopped them.
namespace loam::digging {

// Serial. Of several that want one cell, the lowest id digs it. Only those that dug stay in the list.
void settle(Habitat& habitat, std::vector<Dig>& digs);

// Returns the quanta of energy that they paid.
std::uint64_t pay(const EnergyQuanta& quanta, std::span<const Dig> digs, Writes energy);

void record(Ids ids, std::span<const Dig> digs, auto& log) {
  for (const auto& [lane, cell, cost] : digs) {
    log.record({.type = EventType::cell_dug,
                .organism = ids[lane],
                .position = Habitat::center_of(cell),
                .amount = cost});
  }
}

}  // namespace loam::digging
