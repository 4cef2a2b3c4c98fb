#include "sim/organisms/systems/reproduction.hpp"

#include <algorithm>
#include <functional>

#include "core/exact_math.hpp"

namespace loam::reproduction {
namespace {

std::uint64_t grant_from(std::uint64_t lowest, std::span<Candidates> blocks) {
  std::uint64_t total = 0;
  for (auto& [list, granted] : blocks) {
    granted = std::ranges::upper_bound(list, lowest, std::greater{}, &Candidate::priority) - list.begin();
    total += granted;
  }
  return total;
}

}  // namespace

void find_candidates(const SpeciesBlock& block, std::uint64_t tick, std::span<const EntityId> hunters,
                     Candidates& candidates) {
  std::vector<Candidate>& list = candidates.list;
  list.clear();
  const Rules& rules = block.rules();
  const std::uint64_t room = block.population->vacancies();
  if (!rules.reproduction.enabled || room == 0) return;
  const OrganismBlock& it = block.organisms();
  const Dice priorities = rules.dice(LifePurpose::vacancy, tick);
  const double enough = rules.reproduction.threshold * rules.organisms.max_energy;
  const double old_enough = rules.reproduction.min_age;
  for (std::size_t lane = 0; lane < it.count; ++lane) {
    if (std::min(it.energy[lane] - enough, it.age[lane] - old_enough) >= 0 &&
        (hunters.empty() || hunters[lane] == no_entity))
      list.push_back({priorities.with(it.id[lane]).bits(), lane});
  }
  const auto hopeful = static_cast<std::ptrdiff_t>(std::min<std::uint64_t>(list.size(), room));
  // No ties: different ids have different priorities.
  std::ranges::partial_sort(list, list.begin() + hopeful, std::greater{}, &Candidate::priority);
  list.resize(hopeful);
}

std::uint64_t grant(std::span<Candidates> blocks, std::uint64_t vacancies) {
  std::uint64_t lowest = 0;
  std::uint64_t granted = grant_from(lowest, blocks);
  if (granted <= vacancies) return granted;
  for (std::uint64_t step = std::uint64_t{1} << 63; granted != vacancies; step /= 2) {
    granted = grant_from(lowest + step, blocks);
    if (granted > vacancies) lowest += step;
  }
  return granted;
}

std::span<const Candidate> parents(Candidates& candidates) {
  candidates.list.resize(candidates.granted);
  // No ties: each is listed once.
  std::ranges::sort(candidates.list, {}, &Candidate::lane);
  return candidates.list;
}

void divide(Population& population, RowRef parent, RowRef child, EntityId id, std::uint64_t tick,
            EnergyLedger& ledger, BlockEvents& events) {
  const Rules& rules = population.rules;
  OrganismBlock& it = population.organisms.blocks()[parent.block];
  double& energy = it.energy[parent.lane];
  const OrganismRow row{
      .id = id,
      .x = it.x[parent.lane],
      .y = it.y[parent.lane],
      .heading = exact::wrap(rules.dice(LifePurpose::birth, tick).with(id).unit() * exact::two_pi),
      .energy = energy * rules.reproduction.child_share,
      .generation = it.generation[parent.lane] + 1,
      .species = population.index};
  ledger.passed_on += rules.quanta.lower(energy, energy - row.energy);
  ledger.inherited += rules.quanta.in(row.energy);
  population.organisms.blocks()[child.block].set(child.lane, row);
  population.organisms.note_birth(child, parent, tick);
  events.record(EventGroup::births, {.type = EventType::organism_born,
                                     .organism = id,
                                     .parent = it.id[parent.lane],
                                     .position = {row.x, row.y}});
}

}  // namespace loam::reproduction
