#include "sim/organisms/life.hpp"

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

Life::Life(const Settings& settings, const Options& options, Isa isa, const Clock& clock, Terrain* terrain,
           std::optional<Controller> controller)
    : world(settings, clock, terrain, options.on_event),
      controller_(std::move(controller)),
      look_(perception::look({options.kernel, isa})),
      aim_(decision::aim({options.kernel, isa})),
      move_(movement::move({options.kernel, isa})),
      find_meals_(interaction::find_meals({options.kernel, isa})),
      burn_(metabolism::burn({options.kernel, isa})),
      find_dying_(death::find_dying({options.kernel, isa})) {}

std::uint64_t Life::held_bytes() const {
  const Food& food = world.food;
  std::uint64_t bytes = world.organisms.held_bytes() + food.store.held_bytes() + food.grid.held_bytes() +
                        food.indexer.held_bytes() + world.log.held_bytes() + resident_bytes_of(notes_);
  for (const Notes& it : notes_)
    bytes +=
        resident_bytes_of(it.births, it.meals.claims, it.meals.gains, it.meals.details, it.verbose, it.digs);
  return bytes;
}

void Life::sow_food() {
  organism_ticks_ += world.organisms.size();
  blocks_ = world.organisms.size() > 0 ? world.organisms.blocks().size() : 0;
  if (blocks_ > notes_.size()) notes_.resize(blocks_);
  crop_ = environment::sow(world);
}

void Life::look(std::size_t job) {
  Notes& notes = notes_[job];
  notes.seeing = look_(world, block(job), block(job).memory);
  notes.wanderers = static_cast<std::uint32_t>(block(job).count - notes.seeing.size());
}

// The k-th wanderer by id gets the tick's k-th draw, so each block leaps to its own place in the stream.
void Life::deal_draws() {
  if (blocks_ > 0) world.food.grid.forget_arrivals();
  if (controller_) return;
  std::uint32_t dealt = 0;
  for (Notes& notes : std::span(notes_).first(blocks_))
    notes.first_draw = std::exchange(dealt, dealt + notes.wanderers);
  draws_ = std::exchange(world.totals.world_stream, world.totals.world_stream.after(dealt));
}

void Life::act(std::size_t job) {
  OrganismBlock& organisms = block(job);
  Notes& notes = notes_[job];
  alignas(64) Column<double> turn;
  alignas(64) Column<double> thrust;
  clear_padding(turn, organisms.count);
  clear_padding(thrust, organisms.count);
  const Steering steering{organisms.used(turn), organisms.used(thrust)};

  aim_(organisms, notes.seeing, steering.turn);
  if (controller_) {
    decision::consult(*controller_, world, organisms, notes.seeing, steering);
  } else {
    decision::forage(world, organisms, notes.seeing, draws_.after(notes.wanderers > 0 ? notes.first_draw : 0),
                     steering);
  }

  if (world.rules.verbose()) movement::note_starts(organisms, notes.verbose);
  move_(world, organisms, steering, movement::Bodies(organisms), notes.digs);
  if (world.rules.verbose()) movement::note_ends(organisms, notes.verbose);

  find_meals_(world, organisms, notes.meals);
}

void Life::settle_meals() {
  std::size_t meals = 0;
  for (std::size_t i = 0; i < blocks_; ++i) {
    if (i + lookahead < blocks_) prefetch_items(notes_[i + lookahead].meals.claims);
    if (i + 1 < blocks_) {
      for (const auto& claim : notes_[i + 1].meals.claims) world.food.store.prefetch_held(claim.slot);
    }
    meals += interaction::settle_contests(world, notes_[i].meals);
  }
  announce_food_and_meals(meals);
  for (std::size_t i = 0; world.habitat && i < blocks_; ++i) settle_digs(world, block(i), notes_[i].digs);
}

void Life::metabolize(std::size_t job) {
  OrganismBlock& organisms = block(job);
  Notes& notes = notes_[job];
  notes.eaten = interaction::digest(world.rules, notes.meals, organisms.energy, world.food.grid);
  notes.spent = pay_for_digs(world.rules, notes.digs, organisms.energy);

  if (world.rules.verbose()) metabolism::note_starts(organisms, notes.verbose);
  notes.spent += burn_(world, organisms, organisms.energy, organisms.age);
  if (world.rules.verbose()) metabolism::note_ends(organisms, notes.verbose);

  if (world.rules.reproduction.enabled) reproduction::conceive(world, organisms, notes.births);
  notes.dying = find_dying_(world, organisms);
  notes.deaths = notes.dying.size();
}

void Life::settle_lives() {
  record_verbose_events();
  for (std::size_t i = 0; world.rules.reproduction.enabled && i < blocks_; ++i)
    reproduction::deliver(world, i, notes_[i].births);
  deaths_ = 0;
  for (std::size_t i = 0; i < blocks_; ++i) {
    world.totals.ledger.eaten += notes_[i].eaten;
    world.totals.ledger.spent += notes_[i].spent;
    deaths_ += notes_[i].deaths;
    if (notes_[i].deaths > 0) death::record(world, block(i), notes_[i].dying);
  }
}

// A job for each block, and while the food is compacted, one for each of its columns and parts of its grid.
std::size_t Life::plan_gaps() {
  compacting_ = world.food.store.is_worth_compacting();
  if (!compacting_) return deaths_ > 0 ? blocks_ : 0;
  world.food.store.begin_compaction();
  return blocks_ + ResourceStore::column_count + world.food.grid.part_count();
}

void Life::close_gaps(std::size_t job) {
  Food& food = world.food;
  if (job < blocks_) {
    if (notes_[job].deaths > 0) block(job).remove(notes_[job].dying);
    if (compacting_) block(job).memory.renumber(block(job).count, food.store);
  } else if (const std::size_t column = job - blocks_; column < ResourceStore::column_count) {
    food.store.compact_column(column);
  } else {
    food.grid.renumber(column - ResourceStore::column_count, food.store);
  }
}

void Life::finish_tick() {
  if (compacting_) {
    world.food.store.end_compaction();
    environment::index_food(world, world.food.store.end());
  }
  if (deaths_ == 0) return;
  world.organisms.note_removed(deaths_);
  if (world.organisms.size() == 0 && !world.totals.extinction_tick)
    world.totals.extinction_tick = world.clock.tick;
}

// New food waits until the meals are counted, since they may push its events out of the ring.
void Life::announce_food_and_meals(std::size_t meals) {
  world.log.expect(world.food.store.end() - crop_.first + meals);
  environment::announce(crop_, world);
  record_verbose_events();
  for (std::size_t i = 0; meals > 0 && i < blocks_; ++i) {
    if (i + lookahead < blocks_) prefetch_items(notes_[i + lookahead].meals.gains);
    interaction::announce(world, notes_[i].meals);
  }
}

void Life::record_verbose_events() {
  for (std::size_t i = 0; world.rules.verbose() && i < blocks_; ++i) {
    for (const Event& event : notes_[i].verbose) world.log.record(event);
    notes_[i].verbose.clear();
  }
}

}  // namespace loam
