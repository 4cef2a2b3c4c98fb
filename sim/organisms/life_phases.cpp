#include "sim/organisms/life_phases.hpp"

namespace loam {
namespace {

// Each block's lists lie somewhere else in memory, where the processor would not look ahead by itself.
constexpr std::size_t lookahead = 4;  // In blocks.

template <class Item>
void prefetch_items(const std::vector<Item>& items) {
  for (std::size_t i = 0; i < items.size(); i += std::max<std::size_t>(64 / sizeof(Item), 1))
    prefetch_line(&items[i]);
}

}  // namespace

LifePhases::LifePhases(Life& life, FoodPhases& food, KernelChoice choice,
                       const std::optional<Controller>& controller)
    : life_(life),
      food_(food),
      population_(life.populations.front()),
      rules_(life.rules),
      controller_(controller),
      look_(perception::look(choice)),
      aim_(decision::aim(choice)),
      move_(movement::move(choice)),
      claim_food_(interaction::claim_food(choice)),
      burn_(metabolism::burn(choice)),
      find_dying_(death::find_dying(choice)) {
  if (life.habitat()) sites_.emplace(*life.habitat());
}

std::uint64_t LifePhases::held_bytes() const {
  std::uint64_t bytes = resident_bytes_of(notes_) + (sites_ ? sites_->held_bytes() : 0);
  for (const Notes& it : notes_) {
    bytes += resident_bytes_of(it.claims, it.meals.portions, it.meals.details, it.births, it.digs, it.starts,
                               it.energy_before_burn, it.energy_after_burn);
  }
  return bytes;
}

void LifePhases::begin_tick() {
  blocks_ = population_.organisms.size() > 0 ? population_.organisms.blocks().size() : 0;
  if (blocks_ > interaction::most_blocks) throw SimulationError("the organism store is full");
  make_room_for(notes_, blocks_);
  if (sites_) sites_->prepare(blocks_);
}

void LifePhases::perceive(std::size_t job) {
  OrganismBlock& it = block(job);
  Notes& notes = notes_[job];
  notes.seeing = look_(life_.food_search(), it.positions(), population_.traits_of(it).sight, it.targets);
  notes.wanderers = static_cast<std::uint32_t>(it.count - notes.seeing.size());
}

// The k-th wanderer by id gets the tick's k-th draw, so each block leaps to its own place in the stream.
void LifePhases::deal_draws() {
  if (population_.orders) return;
  std::uint32_t dealt = 0;
  for (Notes& notes : all_notes()) notes.first_draw = std::exchange(dealt, dealt + notes.wanderers);
  draws_ = std::exchange(life_.totals.world_stream, life_.totals.world_stream.after(dealt));
}

void LifePhases::decide(const Troop& troop, const Notes& notes, Writes turn, Writes thrust) const {
  const OrganismBlock& organisms = troop.block();
  const Steering steering{organisms.used(turn), organisms.used(thrust)};
  clear_padding(turn, organisms.count);
  clear_padding(thrust, organisms.count);
  if (population_.orders) {
    decision::obey(*population_.orders, troop.index, steering);
    return;
  }
  aim_(organisms.positions(), organisms.heading, organisms.targets, notes.seeing, turn);
  if (controller_) {
    decision::consult(*controller_, rules_.seed, decision::introspect(troop, life_.clock.tick),
                      organisms.targets, notes.seeing, steering);
  } else {
    decision::forage(notes.seeing, troop.traits().wander, rules_.dt,
                     draws_.after(notes.wanderers > 0 ? notes.first_draw : 0), steering);
  }
}

void LifePhases::decide_move_and_claim(std::size_t job) {
  OrganismBlock& it = block(job);
  Notes& notes = notes_[job];
  alignas(64) Column<double> turn;
  alignas(64) Column<double> thrust;
  decide({&population_, job}, notes, turn, thrust);

  if (rules_.verbose()) it.positions().copy_to(notes.starts);
  const TraitColumns traits = population_.traits_of(it);
  move_(rules_, life_.habitat(), {turn, thrust, traits.speed, traits.turn_rate, it.energy},
        {it.x, it.y, it.vx, it.vy, it.heading, it.targets.clearance, it.count}, notes.digs);
  if (sites_) sites_->post(job, notes.digs);
  claim_food_(life_.food_search(), rules_.reach, it.positions(), it.targets, notes.claims);
  interaction::contest(
      life_.food_search(), rules_.reach, job, life_.food.store,
      [&](std::size_t index) { return claimants(index); }, are_meals_crowded_);
}

void LifePhases::settle_crowded_meals() {
  if (!are_meals_crowded_) return;
  are_meals_crowded_ = false;
  for (std::size_t i = 0, food_left = life_.food.store.size(); i < blocks_; ++i)
    interaction::settle_in_order(life_.food_search(), rules_.reach, claimants(i), life_.food, food_left);
}

// All that befalls an organism by itself: it eats, pays and ages, and may then be due to divide or to die.
void LifePhases::update_bodies(std::size_t job) {
  OrganismBlock& it = block(job);
  Notes& notes = notes_[job];
  notes.ledger = {.eaten = interaction::eat(rules_, life_.food, notes.claims, it.id, it.positions(),
                                            it.energy, notes.meals)};
  digging::Sites::drop_losers(notes.digs);
  notes.ledger.spent += digging::pay(rules_.quanta, notes.digs, it.energy);

  if (rules_.verbose()) it.copy_energy_to(notes.energy_before_burn);
  const Surroundings around(life_.habitat(), it.positions());
  notes.ledger.spent +=
      burn_(rules_, around, {it.count, it.vx, it.vy, population_.traits_of(it)}, it.energy, it.age);
  if (rules_.verbose()) it.copy_energy_to(notes.energy_after_burn);
  if (rules_.reproduction.enabled) {
    reproduction::conceive(rules_, life_.clock.tick, population_.vacancies(), reproduction::Parents::in(it),
                           notes.births);
  }
  notes.dying = find_dying_(rules_.organisms.max_age, around, it.count, it.age, it.energy);
  const auto count = [&](Chapter chapter, std::size_t events) {
    notes.events_of(chapter) = static_cast<std::uint16_t>(events);
  };
  count(Chapter::moves, notes.starts.size());
  count(Chapter::meals, notes.meals.portions.size() * (rules_.verbose() ? 2 : 1));
  count(Chapter::digs, notes.digs.size());
  count(Chapter::upkeep, notes.energy_before_burn.size());
  count(Chapter::births, notes.births.size());
  count(Chapter::deaths, notes.dying.size());
}

// The lowest ids get the vacancies.
std::size_t LifePhases::plan_births() {
  births_ = 0;
  for (Notes& notes : all_notes()) {
    std::uint16_t& granted = notes.events_of(Chapter::births);
    if (granted == 0) continue;
    granted = static_cast<std::uint16_t>(std::min<std::uint64_t>(granted, population_.vacancies() - births_));
    notes.first_child = std::exchange(births_, births_ + granted);
  }
  if (births_ == 0) return 0;
  first_cradle_ = population_.organisms.extend(births_);
  life_.totals.next_id += births_;
  return blocks_;
}

void LifePhases::deliver_births(std::size_t job) {
  Notes& notes = notes_[job];
  EntityId next_id = life_.totals.next_id - births_ + notes.first_child;
  reproduction::deliver(rules_.quanta, notes.events_of(Chapter::births), notes.births, block(job).energy,
                        next_id, notes.ledger);
  for (std::size_t child = notes.first_child; const reproduction::Birth& birth : notes.births) {
    const RowRef cradle = population_.organisms.after(first_cradle_, child++);
    block(cradle.block).set(cradle.lane, birth.child);
    population_.organisms.note_birth(cradle, {job, birth.lane}, life_.clock.tick);
  }
}

void LifePhases::tell(Chapter chapter, std::size_t index, auto&& log) {
  const OrganismBlock& it = block(index);
  Notes& notes = notes_[index];
  if (notes.events_of(chapter) == 0) return;
  switch (chapter) {
    case Chapter::moves: return movement::record(it.id, notes.starts, it.positions(), log);
    case Chapter::meals: return interaction::record(notes.meals, rules_.verbose(), log);
    case Chapter::digs: return digging::record(it.id, notes.digs, log);
    case Chapter::upkeep:
      return metabolism::record(it.id, notes.energy_before_burn, notes.energy_after_burn, log);
    case Chapter::births: return reproduction::record(notes.births, log);
    case Chapter::deaths:
      return death::record(notes.dying, life_.habitat(), it.id, it.positions(), it.energy, {}, log);
  }
}

void LifePhases::announce() {
  food_.announce();
  for (std::size_t chapter = 0; chapter < chapter_count; ++chapter) {
    for (std::size_t i = 0; i < blocks_; ++i) tell(static_cast<Chapter>(chapter), i, life_.log.herald());
  }
}

// Only a listener makes this walk the events.
std::size_t LifePhases::plan_records() {
  contents_ = {};
  for (Notes& notes : all_notes()) notes.events_before = contents_.add(notes.events);
  const std::uint64_t events = contents_.until_end();
  if (life_.log.has_listener()) announce();
  food_jobs_ = food_.plan_records(events);
  return (events > 0 ? blocks_ : 0) + food_jobs_;
}

// The model adds the meals' energies one by one, and binary64 sums have no other order.
void LifePhases::count_meals() {
  Metrics metrics = life_.totals.metrics;
  for (std::size_t i = 0; i < blocks_; ++i) {
    if (i + lookahead < blocks_) prefetch_items(notes_[i + lookahead].meals.portions);
    interaction::count(notes_[i].meals, metrics);
  }
  life_.food.store.note_removed(metrics.resources_consumed - life_.totals.metrics.resources_consumed);
  life_.totals.metrics = metrics;
}

void LifePhases::record_and_remove_dead(std::size_t job) {
  if (job < food_jobs_) {
    food_.record(job);
    return;
  }
  const std::size_t index = job - food_jobs_;
  if (index == 0 && contents_.size_of(Chapter::meals) > 0) count_meals();
  Notes& notes = notes_[index];
  for (std::size_t chapter = 0; chapter < chapter_count; ++chapter) {
    const std::uint64_t until_end = contents_.until_end(chapter) - notes.events_before[chapter];
    if (life_.log.kept_of(notes.events[chapter], until_end) > 0)
      tell(static_cast<Chapter>(chapter), index, EventLog::Scribe(life_.log, until_end));
  }
  if (notes.events_of(Chapter::deaths) == 0) return;
  notes.deaths = {};
  tell(Chapter::deaths, index, EventCounter{notes.deaths});
  notes.ledger.lost = death::energy_of(notes.dying, rules_.quanta, block(index).energy);
  population_.organisms.remove(index, notes.dying);
}

std::size_t LifePhases::plan_packing() {
  const std::uint64_t deaths = contents_.size_of(Chapter::deaths);
  population_.organisms.note_removed(deaths);
  return deaths + births_ > 0 ? population_.organisms.plan_packing() : 0;
}

void LifePhases::finish_tick() {
  LifeTotals& totals = life_.totals;
  totals.metrics.organisms_born += births_;
  totals.metrics.cells_dug += contents_.size_of(Chapter::digs);
  for (Notes& notes : all_notes()) {
    totals.ledger += notes.ledger;
    if (sites_) sites_->book(notes.digs);
    if (notes.events_of(Chapter::deaths) > 0) add(totals.metrics, notes.deaths);
  }
  population_.organisms.finish_packing();
  if (blocks_ > 0) life_.food.grid.forget_arrivals();  // Every organism has perceived them.
  food_.finish();
  life_.note_extinction();
}

}  // namespace loam
