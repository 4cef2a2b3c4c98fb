#include "outputs/lineage.hpp"

#include <fmt/format.h>

#include "sim/organisms/life.hpp"
#include "sim/simulation.hpp"

namespace loam {

// An organism is still in its store when its death is announced.
EventListener Lineage::listener() {
  return [this](const Event& event) {
    if (event.type != EventType::organism_died) return;
    const OrganismStore& store = Simulation::of(*world_).life->populations[event.species].organisms;
    const RowRef ref = store.find(event.organism).value();
    dead_.push_back(
        {store.blocks()[ref.block].at(ref.lane).published(), store.ancestry(ref), event.tick, event.cause});
  };
}

void Lineage::watch(const World& world) {
  world_ = &world;
  if (world.settings().life) species_ = species_fields(world.settings());
}

void Lineage::take_dead(AddRow add) {
  for (const Entry& it : dead_) add(row_of(it));
  dead_.clear();
}

void Lineage::list_living(AddRow add) const {
  const Life* life = Simulation::of(*world_).life.get();
  if (life == nullptr) return;
  life->for_each_row([&](const Population& it, RowRef ref) {
    add(row_of({it.organisms.blocks()[ref.block].at(ref.lane).published(), it.organisms.ancestry(ref)}));
  });
}

std::string Lineage::row_of(const Entry& it) const {
  const auto& [speed, sight, turn_rate, wander] = it.organism.traits;
  const std::string death =
      it.cause == Cause::none ? "," : fmt::format("{},{}", it.died, facts_of(it.cause).name);
  return fmt::format("{},{},{},{},{},{},{},{},{},{},{}", it.organism.id, id_field(it.ancestry.parent),
                     id_field(it.ancestry.founder), species_[it.organism.species], it.ancestry.born, death,
                     it.organism.generation, speed, sight, turn_rate, wander);
}

}  // namespace loam
