#include "sim/organisms/food_supply.hpp"

#include <algorithm>
#include <cmath>

namespace loam {
namespace {

constexpr std::size_t items_per_job = 64;

std::size_t jobs_for(std::size_t items) { return (items + items_per_job - 1) / items_per_job; }

// Multiples of the golden ratio spread evenly over [0, 1), so each patch gets its rate at any moment.
double even_share(std::uint64_t ordinal) {
  return static_cast<double>((ordinal + 1) * 0x9e3779b97f4a7c15 >> 11) * 0x1p-53;
}

}  // namespace

FoodSupply::FoodSupply(Life& life) : life_(life), rates_until_{life.rules.resources.spawn_rate} {
  for (const Patch& patch : life.rules.resources.patches)
    rates_until_.push_back(rates_until_.back() + patch.spawn_rate);
}

// What is left of one, or waits for room, stays in the carry.
Slot FoodSupply::take_due() {
  const Habitat* habitat = life_.habitat();
  double& carry = life_.totals.spawn_carry;
  carry += rates_until_.back() * life_.rules.dt;
  if (carry < 1 || (habitat != nullptr && habitat->room() == 0)) return 0;
  const std::uint64_t room = life_.rules.resources.max_count - (habitat ? 0 : life_.food.store.size());
  const double due = std::min(std::floor(carry), static_cast<double>(room));
  carry -= due;
  dice_ = life_.rules.dice(LifePurpose::food, life_.clock.tick);
  return static_cast<Slot>(due);
}

// Null for anywhere. Each takes a part of [0, 1) in proportion to its rate.
const Region* FoodSupply::patch_at(double share) const {
  const std::size_t source =
      std::upper_bound(rates_until_.begin(), rates_until_.end() - 1, share * rates_until_.back()) -
      rates_until_.begin();
  return source == 0 ? nullptr : &life_.rules.resources.patches[source - 1].region;
}

std::size_t FoodSupply::plan_room_search() {
  finds_.resize(take_due());
  return jobs_for(finds_.size());
}

void FoodSupply::search_for_room(std::size_t job) {
  for (std::size_t i = job * items_per_job; i < std::min((job + 1) * items_per_job, finds_.size()); ++i) {
    DiceStream draws = draws_for(i);
    const Region* patch = patch_at(draws.draw());
    finds_[i] = {life_.try_places_in(patch, draws), patch != nullptr};
  }
}

// Food that found no room in its patch is dropped. The oldest makes room for the new, or sealed caves would
// hold the cap for ever.
void FoodSupply::gather_places() {
  places_.clear();
  for (std::size_t i = 0; i < finds_.size(); ++i) {
    const auto& [place, is_in_patch] = finds_[i];
    if (place || !is_in_patch)
      places_.push_back(place ? *place : life_.habitat()->pick_place(dice_.with(i).unit()));
  }
  ResourceStore& store = life_.food.store;
  spoiled_.clear();
  while (store.size() + places_.size() > life_.rules.resources.max_count)
    store.remove(spoiled_.emplace_back(store.oldest()));
}

std::size_t FoodSupply::sow() {
  if (life_.habitat()) gather_places();
  const Slot count = life_.habitat() ? static_cast<Slot>(places_.size()) : take_due();
  first_new_ = life_.food.store.end();
  new_end_ = first_new_ + count;
  if (count == 0) return 0;
  life_.food.store.extend(count, life_.totals.next_id);
  life_.totals.next_id += count;
  life_.plan_index(first_new_);
  return count;
}

// A job for each batch of the index, then those that grow the store, and those that take spoiled food out of
// the grid.
std::size_t FoodSupply::plan_placing() {
  const FoodIndexer& indexer = life_.food.indexer;
  growing_jobs_ = new_end_ > first_new_ ? life_.food.store.plan_growth() : 0;
  return indexer.batch_count() + growing_jobs_ + (indexer.starts_afresh() ? 0 : jobs_for(spoiled_.size()));
}

void FoodSupply::place(std::size_t job) {
  place(job, [&](std::size_t number) {
    if (life_.habitat()) return places_[number];
    DiceStream draws = draws_for(number);
    return *life_.try_places_in(patch_at(even_share(life_.totals.metrics.resources_spawned + number)), draws);
  });
}

void FoodSupply::place(std::size_t job, Placer placer) {
  Food& food = life_.food;
  if (job < food.indexer.batch_count()) {
    const auto [first, end] = food.indexer.batch(job);
    for (Slot slot = std::max(first, first_new_); slot < end; ++slot) {
      const auto [x, y] = placer(slot - first_new_);
      food.store.set(slot, {.x = x, .y = y, .remaining = life_.rules.resources.energy_value});
    }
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

Event FoodSupply::event(std::size_t index) const {
  const bool has_spoiled = index < spoiled_.size();
  const Slot slot = has_spoiled ? spoiled_[index] : static_cast<Slot>(first_new_ + index - spoiled_.size());
  return {.type = has_spoiled ? EventType::resource_lost : EventType::resource_spawned,
          .cause = has_spoiled ? Cause::age : Cause::none,
          .tick = life_.clock.tick,
          .resource = life_.food.store.id(slot),
          .position = life_.food.store.position(slot)};
}

void FoodSupply::announce() const {
  for (std::size_t i = 0; i < event_count(); ++i) life_.log.announce(event(i));
}

std::size_t FoodSupply::plan_records(std::uint64_t following) {
  EventLog& log = life_.log;
  events_after_ = following;
  life_.totals.metrics.resources_lost += spoiled_.size();
  life_.totals.metrics.resources_spawned += new_end_ - first_new_;
  log.make_room(event_count() + following);
  return jobs_for(log.kept_of(event_count(), event_count() + following));
}

// From the newest back, since the log may keep only those.
void FoodSupply::record(std::size_t job) const {
  const std::size_t end = event_count() - job * items_per_job;
  const std::size_t first = end - std::min(end, items_per_job);
  life_.log.keep(end - first, event_count() - first + events_after_,
                 [&](std::size_t i, Event& kept) { kept = event(first + i); });
}

// A job for each block's targets, each part of the store and each part of the grid.
std::size_t FoodSupply::plan_compaction() {
  Food& food = life_.food;
  is_compacting_ = food.store.is_worth_compacting();
  if (!is_compacting_) return 0;
  food.store.begin_compaction();
  life_.list_blocks(blocks_);
  return blocks_.size() + food.store.part_count() + food.grid.part_count();
}

void FoodSupply::compact(std::size_t job) {
  Food& food = life_.food;
  if (job < blocks_.size()) {
    OrganismBlock& block = blocks_[job].organisms();
    if (blocks_[job].population->eats_food) block.targets.renumber(block.count, food.store);
  } else if (const std::size_t part = job - blocks_.size(); part < food.store.part_count()) {
    food.store.compact_part(part);
  } else {
    food.grid.renumber(part - food.store.part_count(), food.store);
  }
}

void FoodSupply::finish() {
  if (!is_compacting_) return;
  life_.food.store.end_compaction();
  life_.food.grid.end_renumbering();
  life_.index_food(life_.food.store.end());
}

}  // namespace loam
