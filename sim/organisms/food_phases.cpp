#include "sim/organisms/food_phases.hpp"

namespace loam {

void FoodPhases::sow() {
  const Rules& rules = life_.rules;
  Food& food = life_.food;
  Slot due =
      environment::take_due(rules, sources_, life_.habitat(), food.store.size(), life_.totals.spawn_carry);
  if (Habitat* habitat = life_.habitat()) {
    environment::draw_places(rules, sources_, *habitat, due, life_.totals.environment_stream, places_);
    due = static_cast<Slot>(places_.size());
    environment::spoil_oldest(rules.resources.max_count - due, food, spoiled_);
  }
  crop_ = {};
  if (due == 0) return;
  crop_ = environment::sow(rules, due, places_, life_.totals, food.store);
  life_.plan_index(crop_.first);
}

void FoodPhases::place(std::size_t job) {
  Food& food = life_.food;
  if (!life_.habitat()) environment::place(life_.rules, sources_, crop_, food.indexer.batch(job), food.store);
  food.indexer.sort_batch(job);
}

void FoodPhases::record(std::uint64_t following) {
  EventLog& log = life_.log;
  if (life_.habitat()) environment::record_spoiled(life_.food.store, spoiled_, log);
  log.expect(crop_.end - crop_.first + following);
  if (crop_.end > crop_.first) environment::record_new(life_.food.store, crop_.first, crop_.end, log);
}

// A job for each block's targets, each column of the store and each part of the grid.
std::size_t FoodPhases::plan_compaction() {
  Food& food = life_.food;
  is_compacting_ = food.store.is_worth_compacting();
  if (!is_compacting_) return 0;
  food.store.begin_compaction();
  blocks_.clear();
  for (Population& population : life_.populations) {
    for (OrganismBlock& block : population.organisms.blocks()) blocks_.push_back(&block);
  }
  return blocks_.size() + food.store.column_count() + food.grid.part_count();
}

void FoodPhases::compact(std::size_t job) {
  Food& food = life_.food;
  if (job < blocks_.size()) {
    blocks_[job]->targets.renumber(blocks_[job]->count, food.store);
  } else if (const std::size_t column = job - blocks_.size(); column < food.store.column_count()) {
    food.store.compact_column(column);
  } else {
    food.grid.renumber(column - food.store.column_count(), food.store);
  }
}

void FoodPhases::finish() {
  if (!is_compacting_) return;
  life_.food.store.end_compaction();
  life_.index_food(life_.food.store.end());
}

}  // namespace loam
