#include "outputs/tables.hpp"

#include <fmt/format.h>

#include <iterator>

#include "outputs/figures.hpp"
#include "sim/organisms/life.hpp"
#include "sim/simulation.hpp"
#include "sim/state/state_hash.hpp"

namespace loam {
namespace {

// It is empty for nobody.
std::string id_field(EntityId id) { return id == no_entity ? "" : std::to_string(id); }

// For each species by its index. A world without any has one that is empty.
std::vector<std::string> species_fields(const Settings& settings) {
  std::vector<std::string> fields;
  for (const Species& it : inhabitants_of(*settings.life)) fields.push_back(csv_field(it.name));
  return fields;
}

std::string metrics_header(const World& world) {
  std::string line = "tick,time";
  for (const Figure& figure : all_figures(world)) line += ',' + csv_field(figure.name);
  return line;
}

void metrics_row(const World& world, AddRow add) {
  std::string line = fmt::format("{},{}", world.tick(), world.time());
  for (const Figure& figure : all_figures(world)) line += ',' + figure.text();
  add(line);
}

std::string hashes_header(const World& world) {
  return fmt::format("tick,hash{}{}", world.settings().life ? ",organisms" : "",
                     world.settings().terrain ? ",terrain" : "");
}

void hashes_row(const World& world, AddRow add) {
  const auto [whole, life, terrain] = hashes_of(Simulation::of(world).layers());
  add(fmt::format("{},{},{}{}{}", world.tick(), whole, life, life.empty() || terrain.empty() ? "" : ",",
                  terrain));
}

std::string organisms_header(const World& /*world*/) {
  return "tick,id,species,x,y,vx,vy,heading,age,energy,speed,sight,turn_rate,wander,generation,parent,"
         "founder,born";
}

void organisms_rows(const World& world, AddRow add) {
  const Life* life = Simulation::of(world).life.get();
  if (life == nullptr) return;
  const std::vector<std::string> species = species_fields(world.settings());
  fmt::memory_buffer line;
  life->for_each_row([&](const Population& population, RowRef ref) {
    const OrganismRow it = population.organisms.blocks()[ref.block].at(ref.lane);
    const Ancestry ancestry = population.organisms.ancestry(ref);
    line.clear();
    fmt::format_to(std::back_inserter(line), "{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{}",
                   world.tick(), it.id, species[it.species], it.x, it.y, it.vx, it.vy, it.heading, it.age,
                   it.energy, it.speed, it.sight, it.turn_rate, it.wander, it.generation,
                   id_field(ancestry.parent), id_field(ancestry.founder), ancestry.born);
    add({line.data(), line.size()});
  });
}

}  // namespace

const SampledTable metrics_table{"metrics", metrics_header, metrics_row};
const SampledTable hashes_table{"hashes", hashes_header, hashes_row};
const SampledTable organisms_table{"organisms", organisms_header, organisms_rows, false};

bool is_sampled(const World& world, std::uint64_t every) {
  const std::optional<Fork>& fork = Simulation::of(world).fork;
  return world.tick() % every == 0 || (fork && fork->tick == world.tick());
}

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
