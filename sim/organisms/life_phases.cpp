#include "sim/organisms/life_phases.hpp"

#include "sim/organisms/systems/digging.hpp"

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
      find_dying_(death::find_dying(choice)) {}

std::uint64_t LifePhases::held_bytes() const {
  std::uint64_t bytes = resident_bytes_of(notes_);
  for (const Notes& it : notes_) {
    bytes += resident_bytes_of(it.claims, it.meals, it.births, it.digs, it.starts, it.energy_before_burn,
                               it.energy_after_burn);
  }
  return bytes;
}

void LifePhases::begin_tick() {
  blocks_ = population_.organisms.size() > 0 ? population_.organisms.blocks().size() : 0;
  if (blocks_ > notes_.size()) notes_.resize(blocks_);
}

void LifePhases::perceive(std::size_t job) {
  OrganismBlock& it = block(job);
  Notes& notes = notes_[job];
  notes.seeing = look_(life_.food_search(), it.positions(), population_.traits_of(it).sight, it.targets);
  notes.wanderers = static_cast<std::uint32_t>(it.count - notes.seeing.size());
}

// The k-th wanderer by id gets the tick's k-th draw, so each block leaps to its own place in the stream.
void LifePhases::deal_draws() {
  std::uint32_t dealt = 0;
  for (Notes& notes : std::span(notes_).first(blocks_))
    notes.first_draw = std::exchange(dealt, dealt + notes.wanderers);
  draws_ = std::exchange(life_.totals.world_stream, life_.totals.world_stream.after(dealt));
}

void LifePhases::decide(const Troop& troop, const Notes& notes, Writes turn, Writes thrust) const {
  const OrganismBlock& organisms = troop.block();
  const Steering steering{organisms.used(turn), organisms.used(thrust)};
  clear_padding(turn, organisms.count);
  clear_padding(thrust, organisms.count);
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
  claim_food_(life_.food_search(), rules_.reach, it.positions(), it.targets, notes.claims);
}

void LifePhases::settle_claims() {
  ResourceStore& store = life_.food.store;
  meals_ = 0;
  for (std::size_t i = 0; i < blocks_; ++i) {
    if (i + lookahead < blocks_) prefetch_items(notes_[i + lookahead].claims);
    if (i + 1 < blocks_) {
      for (const interaction::Claim& claim : notes_[i + 1].claims) store.prefetch_held(claim.slot);
    }
    if (notes_[i].claims.empty()) continue;
    interaction::settle(life_.food_search(), rules_.reach, block(i).positions(), notes_[i].claims, store);
    meals_ += notes_[i].claims.size();
  }
}

void LifePhases::settle_digs() {
  for (Notes& notes : std::span(notes_).first(blocks_)) digging::settle(*life_.habitat(), notes.digs);
}

// All that befalls an organism by itself: it eats, pays and ages, and may then be due to divide or to die.
void LifePhases::update_bodies(std::size_t job) {
  OrganismBlock& it = block(job);
  Notes& notes = notes_[job];
  notes.quanta = {};
  notes.quanta.eaten =
      interaction::eat(rules_, life_.food.store, notes.claims, it.id, it.positions(), it.energy, notes.meals);
  if (life_.habitat()) notes.quanta.spent += digging::pay(rules_.quanta, notes.digs, it.energy);

  if (rules_.verbose()) it.copy_energy_to(notes.energy_before_burn);
  notes.quanta.spent += burn_(rules_, life_.habitat(),
                              {it.positions(), it.vx, it.vy, population_.traits_of(it)}, it.energy, it.age);
  if (rules_.verbose()) it.copy_energy_to(notes.energy_after_burn);
  find_births_and_deaths(it, notes);
}

void LifePhases::find_births_and_deaths(const OrganismBlock& organisms, Notes& notes) const {
  const Positions positions = organisms.positions();
  if (rules_.reproduction.enabled) {
    reproduction::conceive(rules_, life_.clock.tick, population_.vacancies(),
                           reproduction::Parents::in(organisms), notes.births);
  }
  notes.dying =
      find_dying_(rules_.organisms.max_age, life_.habitat(), positions, organisms.age, organisms.energy);
  notes.deaths = notes.dying.size();
}

void LifePhases::deliver_births() {
  for (std::size_t i = 0; i < blocks_; ++i) {
    std::vector<reproduction::Birth>& births = notes_[i].births;
    if (births.empty()) continue;
    reproduction::deliver(rules_.quanta, population_.vacancies(), births, block(i).energy,
                          life_.totals.next_id, life_.totals.ledger);
    for (const reproduction::Birth& birth : births) population_.organisms.append(birth.child);
  }
}

// The only phase that writes the log. Events follow the order of the systems, and within each, of ids.
void LifePhases::record_events() {
  EventLog& log = life_.log;
  const bool verbose = rules_.verbose();
  food_.record(meals_);
  if (verbose)
    for_each_block(
        [&](auto& it, auto& notes) { movement::record(it.id, notes.starts, it.positions(), log); });
  for (std::size_t i = 0; meals_ > 0 && i < blocks_; ++i) {
    if (i + lookahead < blocks_) prefetch_items(notes_[i + lookahead].meals);
    interaction::record(notes_[i].meals, verbose, log);
  }
  if (life_.habitat())
    for_each_block([&](auto& it, auto& notes) { digging::record(it.id, notes.digs, log); });
  if (verbose) {
    for_each_block([&](auto& it, auto& notes) {
      metabolism::record(it.id, notes.energy_before_burn, notes.energy_after_burn, log);
    });
  }
  if (rules_.reproduction.enabled)
    for_each_block([&](auto& /*it*/, auto& notes) { reproduction::record(notes.births, log); });
  for_each_block([&](auto& it, auto& notes) {
    if (notes.deaths > 0)
      death::record(notes.dying, life_.habitat(), it.id, it.positions(), it.energy, {}, log);
  });
}

std::size_t LifePhases::plan_removal() {
  deaths_ = 0;
  for (const Notes& notes : std::span(notes_).first(blocks_)) deaths_ += notes.deaths;
  return meals_ + deaths_ > 0 ? blocks_ : 0;
}

void LifePhases::remove_dead_and_eaten(std::size_t job) {
  Notes& notes = notes_[job];
  interaction::remove_eaten(life_.food.store, notes.claims, life_.food.grid);
  if (notes.deaths == 0) return;
  notes.quanta.lost = death::energy_of(notes.dying, rules_.quanta, block(job).energy);
  population_.organisms.remove(job, notes.dying);
}

void LifePhases::finish_tick() {
  LifeTotals& totals = life_.totals;
  for (const Notes& notes : std::span(notes_).first(blocks_)) {
    totals.ledger.eaten += notes.quanta.eaten;
    totals.ledger.spent += notes.quanta.spent;
    totals.ledger.lost += notes.quanta.lost;
  }
  if (blocks_ > 0) life_.food.grid.forget_arrivals();  // Every organism has perceived them.
  food_.finish();
  if (deaths_ == 0) return;
  population_.organisms.note_removed(deaths_);
  population_.organisms.pack_if_thin();
  if (population_.organisms.size() == 0) totals.extinction_tick = life_.clock.tick;
}

}  // namespace loam
