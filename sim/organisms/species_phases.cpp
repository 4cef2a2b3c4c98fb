#include "sim/organisms/species_phases.hpp"

#include "sim/organisms/systems/digging.hpp"
#include "sim/organisms/systems/heredity.hpp"
#include "sim/settings/limits.hpp"

namespace loam {
namespace {

constexpr std::size_t troops_per_run = 16;  // Whose tallies one job adds up.

Tally empty_tally(const Species& eater, const Settings& settings) {
  double largest_meal =
      is_listed(eater.eats, food_name) ? settings.life->resources.energy_value : limits::smallest;
  const auto serve = [&](const std::string& name, double energy) {
    if (is_listed(eater.eats, name)) largest_meal = std::max(largest_meal, energy);
  };
  for (const Species& it : settings.life->species) serve(it.name, it.organisms.max_energy);
  if (settings.terrain) {
    for (const Material& it : settings.terrain->matter.materials) serve(it.name, it.nutrition);
  }
  return Tally::empty(eater.organisms.max_energy, largest_meal);
}

}  // namespace

SpeciesPhases::SpeciesPhases(Life& life, const Settings& settings, FoodPhases& food, KernelChoice choice,
                             const std::optional<Controller>& controller)
    : life_(life),
      food_(food),
      niches_(niches_of(settings, life.habitat(), controller)),
      sensing_(life, niches_, choice),
      minds_(choice, controller),
      contests_(life.food, life.habitat(), settings.height),
      feeding_(life, niches_, sensing_, contests_, choice),
      move_(movement::move(choice)),
      burn_(metabolism::burn(choice)),
      find_dying_(death::find_dying(choice)) {
  for (const Species& it : settings.life->species) empty_tallies_.push_back(empty_tally(it, settings));
}

std::uint64_t SpeciesPhases::held_bytes() const {
  std::uint64_t bytes = sensing_.held_bytes() + contests_.held_bytes() +
                        resident_bytes_of(troops_, notes_, applications_, packed_);
  for (const Notes& it : notes_)
    bytes += it.chronicle.held_bytes() +
             resident_bytes_of(it.food_claims, it.digs, it.births, it.starts, it.energy_before_burn);
  for (const vacancies::Applications& it : applications_) bytes += resident_bytes_of(it.applicants);
  return bytes;
}

void SpeciesPhases::begin_tick() {
  troops_.clear();
  first_troops_.assign(1, 0);
  for (Population& population : life_.populations) {
    niches_[population.index].take_orders(population.orders.has_value());
    for (std::size_t block = 0; block < population.organisms.blocks().size(); ++block)
      troops_.push_back({&population, block});
    first_troops_.push_back(troops_.size());
  }
  make_room_for(notes_, troops_.size());
  make_room_for(applications_, troops_.size());
  sensing_.begin_tick();
  contests_.plan(troops_, life_.lots());
}

// Nobody else reads a troop's columns now: the others have sensed it through its index.
void SpeciesPhases::decide_and_move(std::size_t job) {
  const Troop& troop = troops_[job];
  OrganismBlock& it = troop.block();
  const Rules& rules = troop.rules();
  const Niche& niche = niche_of(troop);
  Notes& notes = notes_[job];
  notes.chronicle.begin(life_.clock.tick, troop.population->index, empty_tallies_[troop.population->index]);

  Percepts percepts;
  alignas(64) Column<double> turn;
  alignas(64) Column<double> thrust;
  sensing_.perceive(troop, percepts);
  minds_.decide(troop, niche, life_.clock.tick, percepts, turn, thrust);

  if (rules.verbose()) it.positions().copy_to(notes.starts);
  const TraitColumns traits = troop.traits();
  move_(rules, life_.habitat(), {turn, thrust, traits.speed, traits.turn_rate, it.energy},
        {it.x, it.y, it.vx, it.vy, it.heading, it.targets.clearance, it.count}, notes.digs);
  if (rules.verbose())
    movement::record(it.id, notes.starts, it.positions(), notes.chronicle.open(Chapter::moves));
  sensing_.post_prey(troop);
  if (!niche.hunts()) claim(job);
}

// Hunters claim once everybody has moved.
void SpeciesPhases::strike(std::size_t job) {
  if (niche_of(troops_[job]).hunts()) claim(job);
}

void SpeciesPhases::claim(std::size_t job) {
  Notes& notes = notes_[job];
  contests_.open(job, niche_of(troops_[job]).is_hunted);
  feeding_.claim(job, troops_[job], first_troops_, notes.food_claims);
  for (const Dig& dig : notes.digs) contests_.claim(job, dig.lane, Prize::cell(dig.cell), true);
  contests_.close(job);
}

// All that befalls an organism by itself: it eats, pays and ages, and may then be due to divide or to die.
void SpeciesPhases::update_bodies(std::size_t job) {
  const Troop& troop = troops_[job];
  const OrganismBlock& it = troop.block();
  Notes& notes = notes_[job];
  const std::span<const Claim> wins = contests_.wins(job);
  notes.ledger = {.eaten = Feeding::eat(troop, wins, notes.chronicle)};
  const Surroundings around(life_.habitat(), it.positions());
  pay(troop, wins, around, notes);

  const std::span<const EntityId> hunters = contests_.hunters(job);
  LaneSet victims;
  for (std::size_t lane = 0; lane < hunters.size(); ++lane) {
    if (hunters[lane] != no_entity) victims.insert(lane);
  }
  vacancies::apply(troop, life_.clock.tick, victims, applications_[job]);
  notes.dying = find_dying_(troop.rules().organisms.max_age, around, it.count, it.age, it.energy);
  notes.dying.insert_all(victims);
  notes.deaths = notes.dying.size();
  death::record(notes.dying, life_.habitat(), it.id, it.positions(), it.energy, hunters,
                notes.chronicle.open(Chapter::deaths));
}

void SpeciesPhases::pay(const Troop& troop, std::span<const Claim> wins, const Surroundings& around,
                        Notes& notes) {
  OrganismBlock& it = troop.block();
  const Rules& rules = troop.rules();
  notes.digs.clear();
  for (const Claim& won : wins) {
    if (won.is_dig) notes.digs.push_back({won.lane, won.prize.as_cell(), won.worth});
  }
  notes.ledger.spent += digging::pay(rules.quanta, notes.digs, it.energy);
  digging::record(it.id, notes.digs, notes.chronicle.open(Chapter::digs));

  if (rules.verbose()) it.copy_energy_to(notes.energy_before_burn);
  notes.ledger.spent += burn_(rules, around, {it.count, it.vx, it.vy, troop.traits()}, it.energy, it.age);
  if (rules.verbose())
    metabolism::record(it.id, notes.energy_before_burn, it.used(it.energy),
                       notes.chronicle.open(Chapter::upkeep));
}

// Children get their ids and rows in the order of their parents.
std::size_t SpeciesPhases::plan_births() {
  const EntityId first_id = life_.totals.next_id;
  for (Population& population : life_.populations) {
    const auto applications = of_species(applications_, population);
    vacancies::grant(applications, population.vacancies());
    std::size_t births = 0;
    for (const vacancies::Applications& it : applications) births += it.granted;
    if (births == 0) continue;
    RowRef cradle = population.organisms.extend(births);
    for (std::size_t i = 0; Notes & notes : of_species(notes_, population)) {
      const std::size_t granted = applications[i++].granted;
      notes.first_child = std::exchange(life_.totals.next_id, life_.totals.next_id + granted);
      notes.first_cradle = std::exchange(cradle, population.organisms.after(cradle, granted));
    }
  }
  return life_.totals.next_id > first_id ? troops() : 0;
}

void SpeciesPhases::deliver_births(std::size_t job) {
  if (applications_[job].granted == 0) return;
  const Troop& troop = troops_[job];
  Population& population = *troop.population;
  OrganismBlock& it = troop.block();
  Notes& notes = notes_[job];
  notes.births.clear();
  for (const vacancies::Applicant& parent : vacancies::parents(applications_[job])) {
    notes.births.push_back({parent.lane, it.id[parent.lane],
                            reproduction::child_of(reproduction::Parents::in(it), parent.lane, troop.rules(),
                                                   life_.clock.tick)});
    notes.births.back().child.species = population.index;
  }
  reproduction::deliver(troop.rules().quanta, notes.births.size(), notes.births, it.energy, notes.first_child,
                        notes.ledger);
  for (std::size_t i = 0; const reproduction::Birth& birth : notes.births) {
    const RowRef cradle = population.organisms.after(notes.first_cradle, i++);
    population.organisms.blocks()[cradle.block].set(cradle.lane, birth.child);
    population.organisms.note_birth(cradle, {troop.index, birth.lane}, life_.clock.tick);
    heredity::pass_on_genes(population, {troop.index, birth.lane}, cradle);
  }
  reproduction::record(notes.births, notes.chronicle.open(Chapter::births));
}

void SpeciesPhases::sum_up_run(const Troop& first) {
  const std::span<Notes> rest = of_species(notes_, *first.population).subspan(first.index);
  Tally sum = empty_tallies_[first.population->index];
  for (const Notes& notes : rest.first(std::min(rest.size(), troops_per_run))) {
    if (!notes.chronicle.is_empty()) sum.add(notes.chronicle.tally());
  }
  rest.front().subtotal = sum;
}

void SpeciesPhases::add_to_metrics(Population& population) {
  const std::span<Notes> notes = of_species(notes_, population);
  Tally sum = empty_tallies_[population.index];
  for (std::size_t first = 0; first < notes.size(); first += troops_per_run) sum.add(notes[first].subtotal);
  add(population.totals.metrics, sum.metrics());
  add(life_.totals.metrics, sum.metrics());
}

void SpeciesPhases::announce() const {
  food_.announce();
  for (std::size_t chapter = 0; chapter < chapter_count; ++chapter) {
    for (const Notes& notes : std::span(notes_).first(troops()))
      life_.log.announce(notes.chronicle.chapter(chapter));
  }
}

// Only a listener makes this walk the events.
std::size_t SpeciesPhases::plan_records() {
  contents_ = {};
  for (Notes& notes : std::span(notes_).first(troops()))
    notes.events_before = contents_.add(notes.chronicle.sizes());
  if (life_.log.has_listener()) announce();
  food_jobs_ = food_.plan_records(contents_.until_end());
  return food_jobs_ + (contents_.until_end() > 0 ? troops() : 0);
}

void SpeciesPhases::record_and_remove_dead(std::size_t job) {
  if (job < food_jobs_) {
    food_.record(job);
    return;
  }
  const Troop& troop = troops_[job - food_jobs_];
  Notes& notes = notes_[job - food_jobs_];
  if (troop.index % troops_per_run == 0) sum_up_run(troop);
  for (std::size_t chapter = 0; chapter < chapter_count; ++chapter)
    life_.log.keep(notes.chronicle.chapter(chapter),
                   contents_.until_end(chapter) - notes.events_before[chapter]);
  if (notes.deaths == 0) return;
  notes.ledger.lost = death::energy_of(notes.dying, troop.rules().quanta, troop.block().energy);
  troop.population->organisms.remove(troop.index, notes.dying);
}

std::size_t SpeciesPhases::plan_packing() {
  packed_.clear();
  for (Population& population : life_.populations) {
    for (const Notes& notes : of_species(notes_, population)) population.organisms.note_removed(notes.deaths);
    for (std::size_t block = 0, blocks = population.organisms.plan_packing(); block < blocks; ++block)
      packed_.push_back({&population, block});
  }
  return packed_.size();
}

void SpeciesPhases::pack(std::size_t job) {
  packed_[job].population->organisms.pack_block(packed_[job].index);
}

void SpeciesPhases::finish_tick() {
  for (Population& population : life_.populations) {
    if (contents_.until_end() > 0) add_to_metrics(population);
    population.organisms.finish_packing();
  }
  for (const Notes& notes : std::span(notes_).first(troops())) life_.totals.ledger += notes.ledger;
  life_.food.grid.forget_arrivals();  // All who eat food have perceived them.
  food_.finish();
  life_.note_extinction();
}

}  // namespace loam
