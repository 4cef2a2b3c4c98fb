#include "outputs/tables.hpp"

#include <fmt/format.h>

#include <iterator>

#include "outputs/figures.hpp"
#include "outputs/organism_fields.hpp"
#include "sim/organisms/life.hpp"
#include "sim/simulation.hpp"
#include "sim/state/state_hash.hpp"

namespace loam {
namespace {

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
                     world.settings().terrain ? ",terrain" : "") +
         (has_fields(world.settings()) ? ",fields" : "");
}

void hashes_row(const World& world, AddRow add) {
  const auto [whole, life, terrain, fields] = hashes_of(Simulation::of(world).layers());
  std::string row = fmt::format("{},{}", world.tick(), whole);
  for (const std::string& part : {life, terrain, fields}) row += part.empty() ? "" : ',' + part;
  add(row);
}

std::string organisms_header(const World& world) {
  return "tick,id,species,x,y,vx,vy,heading,age,energy,speed,sight,turn_rate,wander,generation,parent,"
         "founder,born" +
         OrganismFields(world.settings()).names_from_rules();
}

void organisms_rows(const World& world, AddRow add) {
  const Life* life = Simulation::of(world).life.get();
  if (life == nullptr) return;
  const OrganismFields fields(world.settings());
  fmt::memory_buffer line;  // fmt fills it faster than a string.
  std::string row;
  life->for_each_row([&](const Population& population, RowRef ref) {
    const OrganismRow it = population.organisms.blocks()[ref.block].at(ref.lane);
    const Ancestry ancestry = population.organisms.ancestry(ref);
    line.clear();
    fmt::format_to(std::back_inserter(line), "{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{}",
                   world.tick(), it.id, fields.species(it.species), it.x, it.y, it.vx, it.vy, it.heading,
                   it.age, it.energy, it.speed, it.sight, it.turn_rate, it.wander, it.generation,
                   id_field(ancestry.parent), id_field(ancestry.founder), ancestry.born);
    row.assign(line.data(), line.size());
    fields.add_from_rules(row, it.species, ancestry.mate,
                          [&](std::size_t i) { return population.state(ref, i); });
    add(row);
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

}  // namespace loam
