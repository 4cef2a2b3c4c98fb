#include "sim/organisms/food_phases.hpp"

#include <algorithm>

namespace loam {
namespace {

constexpr std::size_t items_per_job = 64;

std::size_t jobs_for(std::size_t items) { return (items + items_per_job - 1) / items_per_job; }

}  // namespace

FoodPhases::FoodPhases(Life& life) : life_(life), sources_(life.rules.resources) {
  if (life.habitat()) scouts_.emplace(life.rules, sources_, *life.habitat());
}

Slot FoodPhases::take_due() {
  return environment::take_due(life_.rules, sources_, life_.habitat(), life_.food.store.size(),
                               life_.totals.spawn_carry);
}

std::size_t FoodPhases::plan_scouting() { return scouts_->plan(take_due(), life_.totals.environment_stream); }

void FoodPhases::sow() {
  ResourceStore& store = life_.food.store;
  if (scouts_) {
    scouts_->gather(life_.totals.environment_stream, places_);
    environment::spoil_oldest(life_.rules.resources.max_count - places_.size(), store, spoiled_);
  }
  const Slot due = scouts_ ? static_cast<Slot>(places_.size()) : take_due();
  crop_ = {};
  if (due == 0) return;
  crop_ = environment::sow(due, places_, life_.totals, store);
  life_.plan_index(crop_.first);
}

// A job for each batch of the index, then those that grow the store, and those that take spoiled food out of
// the grid.
std::size_t FoodPhases::plan_placing() {
  const FoodIndexer& indexer = life_.food.indexer;
  growing_jobs_ = crop_.end > crop_.first ? life_.food.store.plan_growth() : 0;
  return indexer.batch_count() + growing_jobs_ + (indexer.starts_afresh() ? 0 : jobs_for(spoiled_.size()));
}

void FoodPhases::place(std::size_t job) {
  Food& food = life_.food;
  if (job < food.indexer.batch_count()) {
    environment::place(life_.rules, sources_, crop_, food.indexer.batch(job), food.store);
    food.indexer.sort_batch(job);
    return;
  }
  job -= food.indexer.batch_count();
  if (job < growing_jobs_) {
    food.store.grow(job);
    return;
  }
  const auto rest = std::span(spoiled_).subspan((job - growing_jobs_) * items_per_job);
  food.unindex(rest.first(std::min(rest.size(), items_per_job)));
}

Event FoodPhases::event(std::size_t index) const {
  return index < spoiled_.size()
             ? environment::spoiling_of(life_.food.store, spoiled_[index])
             : environment::spawning_of(life_.food.store,
                                        static_cast<Slot>(crop_.first + index - spoiled_.size()));
}

void FoodPhases::announce() const {
  for (std::size_t i = 0; i < event_count(); ++i) life_.log.herald().record(event(i));
}

std::size_t FoodPhases::plan_records(std::uint64_t following) {
  EventLog& log = life_.log;
  events_after_ = following;
  life_.totals.metrics.resources_lost += spoiled_.size();
  life_.totals.metrics.resources_spawned += crop_.end - crop_.first;
  log.make_room(event_count() + following);
  return jobs_for(log.kept_of(event_count(), event_count() + following));
}

// From the newest back, since the log may keep only those.
void FoodPhases::record(std::size_t job) const {
  const std::size_t end = event_count() - job * items_per_job;
  const std::size_t first = end - std::min(end, items_per_job);
  EventLog::Scribe scribe(life_.log, event_count() - first + events_after_);
  for (std::size_t i = first; i < end; ++i) scribe.record(event(i));
}

// A job for each block's targets, each part of the store and each part of the grid.
std::size_t FoodPhases::plan_compaction() {
  Food& food = life_.food;
  is_compacting_ = food.store.is_worth_compacting();
  if (!is_compacting_) return 0;
  food.store.begin_compaction();
  blocks_.clear();
  for (Population& population : life_.populations) {
    for (OrganismBlock& block : population.organisms.blocks()) blocks_.push_back(&block);
  }
  return blocks_.size() + food.store.part_count() + food.grid.part_count();
}

void FoodPhases::compact(std::size_t job) {
  Food& food = life_.food;
  if (job < blocks_.size()) {
    blocks_[job]->targets.renumber(blocks_[job]->count, food.store);
  } else if (const std::size_t part = job - blocks_.size(); part < food.store.part_count()) {
    food.store.compact_part(part);
  } else {
    food.grid.renumber(part - food.store.part_count(), food.store);
  }
}

void FoodPhases::finish() {
  if (!is_compacting_) return;
  life_.food.store.end_compaction();
  life_.food.grid.end_renumbering();
  life_.index_food(life_.food.store.end());
}

}  // namespace loam
