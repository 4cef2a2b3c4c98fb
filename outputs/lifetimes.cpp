#include "outputs/lifetimes.hpp"

#include <fmt/format.h>

#include <charconv>

#include "outputs/figures.hpp"
#include "sim/organisms/life.hpp"
#include "sim/organisms/stores/event_kinds.hpp"
#include "sim/simulation.hpp"

namespace loam {
namespace {

Lifetime lifetime_at(const Population& population, RowRef ref) {
  const OrganismStore& store = population.organisms;
  Lifetime it{store.blocks()[ref.block].at(ref.lane).published(), store.ancestry(ref),
              std::vector<double>(population.species.state.size())};
  for (std::size_t i = 0; i < it.state.size(); ++i) it.state[i] = population.state(ref, i);
  return it;
}

}  // namespace

// An organism is still in a store when its death is announced.
EventListener LifetimeTable::listener() {
  return [this](const Event& event) {
    if (event.type != EventType::organism_died) return;
    const auto [population, ref] = Simulation::of(*world_).life->locate(event.species, event.organism);
    Lifetime& it = dead_.emplace_back(lifetime_at(*population, ref));
    it.died = event.tick;
    it.cause = event.cause;
  };
}

void LifetimeTable::take_dead(AddRow add) {
  for (const Lifetime& it : dead_) add(row_of(it));
  dead_.clear();
}

void LifetimeTable::list_living(AddRow add) const {
  const Life* life = Simulation::of(*world_).life.get();
  if (life == nullptr) return;
  life->for_each_row([&](const Population& it, RowRef ref) { add(row_of(lifetime_at(it, ref))); });
}

void Lineage::watch(const World& world) {
  LifetimeTable::watch(world);
  fields_.emplace(world.settings());
}

std::string Lineage::header() const {
  return "id,parent,founder,species,born,died,cause,generation,speed,sight,turn_rate,wander" +
         fields_->names_from_rules();
}

std::string Lineage::text_of_death(const Event& death) const {
  return fmt::format("{},{}", death.tick, facts_of(death.cause).name);
}

std::string Lineage::row_of(const Lifetime& it) const {
  const auto& [speed, sight, turn_rate, wander] = it.organism.traits;
  const std::string death =
      it.cause == Cause::none ? "," : text_of_death({.cause = it.cause, .tick = it.died});
  std::string row =
      fmt::format("{},{},{},{},{},{},{},{},{},{},{}", it.organism.id, id_field(it.ancestry.parent),
                  id_field(it.ancestry.founder), fields_->species(it.organism.species), it.ancestry.born,
                  death, it.organism.generation, speed, sight, turn_rate, wander);
  fields_->add_from_rules(row, it.organism.species, it.ancestry.mate,
                          [&](std::size_t i) { return it.state[i]; });
  return row;
}

void Phylogeny::watch(const World& world) {
  LifetimeTable::watch(world);
  parents_without_rows_ = {no_entity};
  for (const Ancestry& it : world.ancestry()) parents_without_rows_.insert({it.parent, it.mate});
  if (const Life* life = Simulation::of(world).life.get())
    life->for_each_organism([&](const OrganismRow& it) { parents_without_rows_.erase(it.id); });
}

void Phylogeny::note_earlier_row(std::string_view row) {
  if (EntityId id = 0; std::from_chars(row.begin(), row.end(), id).ec == std::errc{} && id != no_entity)
    parents_without_rows_.erase(id);
}

std::string Phylogeny::row_of(const Lifetime& it) const {
  std::string parents;
  for (const EntityId id : {it.ancestry.parent, it.ancestry.mate}) {
    if (!parents_without_rows_.contains(id)) parents += fmt::format("{}{}", parents.empty() ? "" : ",", id);
  }
  return fmt::format("{},{},{},{}", it.organism.id,
                     csv_field(fmt::format("[{}]", parents.empty() ? "NONE" : parents)), it.ancestry.born,
                     it.cause == Cause::none ? "" : std::to_string(it.died));
}

}  // namespace loam
