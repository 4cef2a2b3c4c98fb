#pragma once

#include "sim/organisms/coupling/habitat.hpp"
#include "sim/organisms/stores/column.hpp"
#include "sim/organisms/stores/event_log.hpp"
#include "sim/settings/kernel_choice.hpp"

// System 8: organisms die. A birth never kills its parent, so the dying can be found before the births.
namespace loam::death {

using FindDying = LaneSet(double max_age, const Habitat* habitat, const Positions& positions, Reads age,
                          Reads energy);
FindDying* find_dying(KernelChoice choice);

// Serial.
void record(const LaneSet& dying, const Habitat* habitat, Ids ids, const Positions& positions, Reads energy,
            EventLog& log);

// The quanta of energy that are lost with them.
std::uint64_t energy_of(const LaneSet& dying, const EnergyQuanta& quanta, Reads energy);

}  // namespace loam::death
