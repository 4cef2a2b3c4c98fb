#include "sim/organisms/fair_phases.hpp"

#include <algorithm>
#include <utility>

#include "sim/organisms/systems/heredity.hpp"

namespace loam {

FairPhases::FairPhases(Life& life, const Settings& settings, KernelChoice choice,
                       const std::optional<Controller>& controller)
    : Phases(life, choice),
      plans_(plans_of(settings, life.habitat(), controller)),
      has_breeders_(std::ranges::any_of(life.populations,
                                        [](const Population& it) { return it.rules.reproduction.enabled; })),
      has_nurseries_(std::ranges::any_of(life.rulebook.species, &SpeciesCode::spawns)),
      sensing_(life, plans_, choice),
      decision_(choice, controller),
      contests_(life.food, life.habitat()),
      feeding_(life, settings, plans_, sensing_, contests_, choice),
      move_(movement::move(choice)) {}

std::uint64_t FairPhases::held_bytes() const {
  std::uint64_t bytes = Phases::held_bytes() + sensing_.held_bytes() + contests_.held_bytes() +
                        feeding_.held_bytes() + resident_bytes_of(notes_, candidates_);
  for (const Notes& it : notes_)
    bytes += resident_bytes_of(it.moves.bent, it.moves.digs, it.moves.enclosed, it.moves.harm);
  for (const reproduction::Candidates& it : candidates_) bytes += resident_bytes_of(it.list);
  return bytes;
}

void FairPhases::begin_tick() {
  Phases::begin_tick();
  for (const Population& it : life().populations) plans_[it.index].take_orders(it.orders.has_value());
  make_room_for(notes_, blocks().size());
  make_room_for(candidates_, blocks().size());
  sensing_.begin_tick();
  contests_.plan(blocks(), life().priorities());
  feeding_.begin_tick(blocks(), first_jobs());
}

// Nobody else reads a block's columns now: the others have sensed it through its index.
void FairPhases::decide_and_move(std::size_t job) {
  const SpeciesBlock& block = blocks()[job];
  Percepts percepts;
  alignas(64) Column<double> turn;
  alignas(64) Column<double> thrust;
  sensing_.perceive(block, percepts);
  decision_.decide(block, plan_of(job), life().clock.tick, percepts, turn, thrust);
  open_journal_and_move(job, [&] { move_(block, life().habitat(), turn, thrust, notes_[job].moves); });
  sensing_.index_prey(block);
  feeding_.note_paths(job, notes_[job].moves.bent);
  if (!plan_of(job).hunts()) claim(job);
}

// Hunters claim once everybody has moved.
std::size_t FairPhases::plan_strikes() {
  feeding_.list_prey();
  return blocks().size();
}

void FairPhases::strike(std::size_t job) {
  if (plan_of(job).hunts()) claim(job);
}

void FairPhases::claim(std::size_t job) {
  static_assert((most_digs + 1) * block_capacity <= 0xffff,
                "a block counts its claims and events in 16 bits");
  contests_.open(job, plan_of(job).is_hunted);
  feeding_.claim(job);
  for (const auto& [lane, cell] : notes_[job].moves.digs)
    contests_.claim(job, lane, ClaimTarget::cell(cell), true);
  contests_.close(job);
}

// All that befalls an organism by itself: it eats, pays and ages, and may then be due to divide or to die.
void FairPhases::eat_and_pay(std::size_t job) {
  feeding_.eat(job, journal(job).ledger, journal(job).events);
  if (!notes_[job].moves.digs.empty()) pay_for_digs(job);
  live_on(job, &notes_[job].moves, contests_.hunters(job));
  if (has_breeders_)
    reproduction::find_candidates(blocks()[job], life().clock.tick, contests_.hunters(job), candidates_[job]);
}

void FairPhases::pay_for_digs(std::size_t job) {
  OrganismBlock& it = blocks()[job].organisms();
  for (const Claim& dig : contests_.claims(job)) {
    if (!dig.is_dig || !dig.has_won) continue;
    journal(job).ledger.spent +=
        life().rules.quanta.lower(it.energy[dig.lane], it.energy[dig.lane] - dig.worth);
    journal(job).events.record(EventGroup::digs, {.type = EventType::cell_dug,
                                                  .organism = it.id[dig.lane],
                                                  .position = Habitat::center_of(dig.target.as_cell()),
                                                  .amount = dig.worth});
  }
}

// Those that rules have borne join only now, since they first act in the next tick.
std::size_t FairPhases::plan_admitting() {
  newborn_.clear();
  for (Population& population : life().populations) {
    Population* nursery = life().nursery_of(population.index);
    if (nursery == nullptr || nursery->organisms.size() == 0) continue;
    RowRef row = population.organisms.extend(nursery->organisms.size());
    for (std::size_t index = 0; const OrganismBlock& it : nursery->organisms.blocks())
      newborn_.emplace_back(SpeciesBlock{nursery, index++},
                            std::exchange(row, population.organisms.after(row, it.count)));
  }
  return newborn_.size();
}

void FairPhases::admit_newborn(std::size_t job) {
  const auto [block, row] = newborn_[job];
  life().populations[block.population->index].organisms.copy_block(block.population->organisms, block.index,
                                                                   row);
}

// Children get their ids and rows in the order of their parents.
std::size_t FairPhases::plan_births() {
  EntityId& next_id = life().totals.next_id;
  const EntityId first_id = next_id;
  for (Population& population : life().populations) {
    const std::size_t first = first_jobs()[population.index];
    const auto candidates = std::span(candidates_).subspan(first, first_jobs()[population.index + 1] - first);
    const std::size_t births = reproduction::grant(candidates, population.vacancies());
    if (births == 0) continue;
    RowRef row = population.organisms.extend(births);
    for (std::size_t i = 0; i < candidates.size(); ++i) {
      notes_[first + i].first_child_id = std::exchange(next_id, next_id + candidates[i].granted);
      notes_[first + i].first_child_row =
          std::exchange(row, population.organisms.after(row, candidates[i].granted));
    }
  }
  return next_id > first_id ? blocks().size() : 0;
}

void FairPhases::give_birth(std::size_t job) {
  Population& population = *blocks()[job].population;
  for (std::size_t i = 0; const reproduction::Candidate& it : reproduction::parents(candidates_[job])) {
    const RowRef parent{blocks()[job].index, it.lane};
    const RowRef child = population.organisms.after(notes_[job].first_child_row, i);
    reproduction::divide(population, parent, child, notes_[job].first_child_id + i++, life().clock.tick,
                         journal(job).ledger, journal(job).events);
    heredity::inherit(population, parent, child);
  }
}

void FairPhases::finish_tick() {
  feeding_.add_to_metrics();
  for (const Population& it : life().populations) {
    if (Population* nursery = life().nursery_of(it.index)) nursery->organisms.clear();
  }
  Phases::finish_tick();
}

}  // namespace loam
