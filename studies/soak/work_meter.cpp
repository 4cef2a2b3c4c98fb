#include "studies/soak/work_meter.hpp"

#include <algorithm>
#include <utility>

#include "sim/organisms/life.hpp"
#include "sim/settings/species.hpp"
#include "sim/simulation.hpp"

namespace loam::studies {
namespace {

constexpr double empty_tick = 10;
constexpr double chunk_visit = 20;
constexpr double cell_move = 0.25;
constexpr double search_for_organisms = 4;
constexpr double kin_in_sight = 1.0 / 64;
constexpr double member_of_a_group = 0.25;
constexpr double operation_on_a_cell = 1.0 / 500;

// Estimated from a few of them, and as if the world did not wrap.
double pairs_in_sight(const OrganismStore& organisms) {
  constexpr std::size_t probe_count = 16;
  const std::size_t every = std::max<std::size_t>(organisms.size() / probe_count, 1);
  std::vector<OrganismRow> probes;
  std::size_t row = 0;
  organisms.for_each([&](const OrganismRow& it) {
    if (row++ % every == 0) probes.push_back(it);
  });
  std::size_t pairs = 0;
  organisms.for_each([&](const OrganismRow& it) {
    pairs += std::ranges::count_if(probes, [&](const OrganismRow& probe) {
      const Point away{it.x - probe.x, it.y - probe.y};
      return away.x * away.x + away.y * away.y < probe.sight * probe.sight;
    });
  });
  return static_cast<double>(pairs * every);
}

}  // namespace

WorkMeter::WorkMeter(const Settings& settings) {
  if (!has_species(settings)) return;
  for (const Species& it : settings.life->species) {
    const bool watches_others = std::ranges::any_of(settings.life->species, [&](const Species& other) {
      return is_listed(it.eats, other.name) || is_listed(it.flees, other.name);
    });
    surcharges_.push_back(watches_others || senses_kin(it) || !it.rules.empty() ? search_for_organisms : 0);
  }
}

double WorkMeter::units_of_tick(const World& world) {
  const Work work = world.work();
  const Life* life = Simulation::of(world).life.get();
  const double total = static_cast<double>(work.organism_ticks) +
                       member_of_a_group * static_cast<double>(life ? life->members_found : 0) +
                       chunk_visit * static_cast<double>(work.awake_chunk_ticks) +
                       cell_move * static_cast<double>(work.cell_moves) +
                       operation_on_a_cell * static_cast<double>(Simulation::of(world).cell_operations());
  double units = empty_tick + total - std::exchange(counted_, total);
  for (std::size_t i = 0; i < surcharges_.size(); ++i)
    units += surcharges_[i] * static_cast<double>(life->populations[i].organisms.size());
  return units;
}

double WorkMeter::units_of_crowds(const World& world) {
  double units = 0;
  if (!has_species(world.settings())) return units;
  for (const Population& it : Simulation::of(world).life->populations) {
    if (senses_kin(it.species)) units += kin_in_sight * pairs_in_sight(it.organisms);
  }
  return units;
}

}  // namespace loam::studies
