#pragma once

#include "sim/organisms/coupling/surroundings.hpp"
#include "sim/organisms/stores/column.hpp"
#include "sim/organisms/stores/event_log.hpp"
#include "sim/settings/kernel_choice.hpp"

// System 8: organisms die. A birth never kills its parent, so the dying can be found before the births.
namespace loam::death {

using FindDying = LaneSet(double max_age, const Surroundings& around, std::size_t count, Reads age,
                          Reads energy);
FindDying* find_dying(KernelChoice choice);

// Of one that nobody has caught.
Cause cause_of(const Medium& medium, double energy);

// `hunters` has who caught each, or no_entity. It is empty if nobody hunts them.
void record(const LaneSet& dying, const Habitat* habitat, Ids ids, const Positions& positions, Reads energy,
            std::span<const EntityId> hunters, auto& log) {
  dying.for_each([&](std::size_t lane) {
    const EntityId hunter = hunters.empty() ? no_entity : hunters[lane];
    const Medium medium = habitat ? habitat->at(positions[lane]) : Medium{};
    log.record({.type = EventType::organism_died,
                .cause = hunter != no_entity ? Cause::predation : cause_of(medium, energy[lane]),
                .organism = ids[lane],
                .position = positions[lane],
                .hunter = hunter});
  });
}

// The quanta of energy that are lost with them.
std::uint64_t energy_of(const LaneSet& dying, const EnergyQuanta& quanta, Reads energy);

}  // namespace loam::death
