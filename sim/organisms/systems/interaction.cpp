#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/organisms/systems/interaction.cpp"
#include <hwy/foreach_target.h>

#include "sim/organisms/recall-inl.hpp"
#include "sim/organisms/systems/interaction.hpp"

HWY_BEFORE_NAMESPACE();
namespace loam::HWY_NAMESPACE {

using interaction::Meal;

void add_meal(const Ecosystem& world, const OrganismBlock& block, std::size_t lane, Slot slot, bool only_choice,
              std::vector<Meal>& meals) {
  if (slot == no_slot) return;
  meals.push_back({static_cast<std::uint32_t>(lane), slot, only_choice, block.id[lane], block.position(lane),
                   block.energy[lane], world.food.store.at(slot)});
}

void find_meals_reference(const Ecosystem& world, const OrganismBlock& block, std::vector<Meal>& meals) {
  for (std::size_t lane = 0; lane < block.count; ++lane) {
    add_meal(world, block, lane, world.nearest_food(block.position(lane), world.rules.reach), false, meals);
  }
}

// Perception has just checked every memory, so few organisms need a query.
void find_meals_tuned(const Ecosystem& world, const OrganismBlock& block, std::vector<Meal>& meals) {
  const Memory& memory = block.memory;
  const double reach = world.rules.reach;
  LaneSet hopeful;
  for (std::size_t lane = 0; lane < block.count; lane += lanes<Wide>) {
    const Recall recalled = recall<Wide>(block, lane, reach);
    hopeful.insert(lane, recalled.within | recalled.unsure);
  }
  hopeful.trim(block.count);
  const LaneList diners(hopeful);
  for (const std::size_t lane : diners) {
    world.food.store.prefetch(memory.food[lane]);
    __builtin_prefetch(&block.id[lane]);
    __builtin_prefetch(&block.energy[lane]);
  }
  for (const std::size_t lane : diners) {
    const Point position = block.position(lane);
    const bool known = recall(block, lane, reach).unsure == 0 && world.is_visible(position, memory.food_at(lane));
    const Slot slot = known ? memory.food[lane] : world.nearest_food(position, reach);
    add_meal(world, block, lane, slot, memory.clearance[lane] > reach, meals);
  }
}

}  // namespace loam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace loam {
namespace {

void eat(Ecosystem& world, const interaction::Meal& meal, double& energy) {
  const Rules& rules = world.rules;
  const double amount = meal.food.remaining;
  const double gained = std::min(amount, std::max(0.0, rules.organisms.max_energy - meal.energy));
  const double fed = energy = meal.energy + gained;
  world.food.store.remove(meal.slot);
  world.totals.ledger.eaten += rules.grains.in(fed) - rules.grains.in(meal.energy);
  world.log.record({.type = EventType::resource_consumed,
                    .organism = meal.organism,
                    .resource = meal.food.id,
                    .position = meal.position,
                    .amount = amount,
                    .gained = gained,
                    .wasted = amount - gained});
  if (!rules.verbose()) return;
  world.log.record({.type = EventType::energy_changed,
                    .cause = Cause::consumption,
                    .organism = meal.organism,
                    .previous = meal.energy,
                    .current = fed});
}

}  // namespace

HWY_EXPORT(find_meals_tuned);

interaction::FindMeals* interaction::find_meals(KernelChoice choice) {
  return choice.pick(HWY_STATIC_DISPATCH(find_meals_reference), HWY_DISPATCH_TABLE(find_meals_tuned));
}

void interaction::settle_meals(Ecosystem& world, Writes energy, std::span<Meal> meals) {
  for (Meal& meal : meals) {
    if (!world.food.store.holds(meal.slot)) {
      meal.slot = meal.only_choice ? no_slot : world.nearest_food(meal.position, world.rules.reach);
      if (meal.slot == no_slot) continue;
      meal.food = world.food.store.at(meal.slot);
    }
    eat(world, meal, energy[meal.lane]);
  }
}

void interaction::clear_away(FoodGrid& grid, std::vector<Meal>& meals) {
  for (const Meal& meal : meals) grid.prefetch({meal.food.x, meal.food.y});
  for (const Meal& meal : meals) {
    if (meal.slot != no_slot) grid.erase(meal.slot, {meal.food.x, meal.food.y});
  }
  meals.clear();
}

}  // namespace loam
#endif
