#include "outputs/tables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "core/text.hpp"
#include "outputs/figures.hpp"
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
                     world.settings().terrain ? ",terrain" : "");
}

void hashes_row(const World& world, AddRow add) {
  const Layers layers = Simulation::of(world).layers();
  add(fmt::format("{},{}{}{}", world.tick(), world.state_hash(), layers.life ? ',' + life_hash(layers) : "",
                  layers.terrain ? ',' + terrain_hash(layers) : ""));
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

const SampledTable metrics_table{metrics_header, metrics_row};
const SampledTable hashes_table{hashes_header, hashes_row};
const SampledTable organisms_table{organisms_header, organisms_rows, false};

bool is_sampled(const World& world, std::uint64_t every) {
  const std::optional<Fork>& fork = Simulation::of(world).fork;
  return world.tick() % every == 0 || (fork && fork->tick == world.tick());
}

bool is_same_row(std::string_view header, const std::string& found, const std::string& made) {
  if (found == made) return true;
  const std::vector<std::string> names = split(header, ',');
  const auto column = [&](const char* name) { return std::ranges::find(names, name) - names.begin(); };
  const std::vector<std::string> fields = split(found, ',');
  std::vector<std::string> expected = split(made, ',');
  if (column("founder") >= std::ssize(names) || fields.size() != names.size()) return false;
  expected[column("founder")].clear();
  if (fields[column("parent")].empty()) expected[column("parent")].clear();
  return fields == expected;
}

std::string id_field(EntityId id) { return id == no_entity ? "" : std::to_string(id); }

std::vector<std::string> species_fields(const Settings& settings) {
  std::vector<std::string> fields;
  for (const Species& it : inhabitants_of(*settings.life)) fields.push_back(csv_field(it.name));
  return fields;
}

}  // namespace loam
