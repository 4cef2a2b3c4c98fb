#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/organisms/systems/interaction.cpp"
#include <hwy/foreach_target.h>

#include "sim/organisms/recall-inl.hpp"
#include "sim/organisms/systems/interaction.hpp"

HWY_BEFORE_NAMESPACE();
namespace loam::HWY_NAMESPACE {
namespace {

using interaction::Meals;

Meals::Gain gain_of(const Rules& rules, const Meals::Detail& meal) {
  const double gained =
      std::min(meal.food.remaining, std::max(0.0, rules.organisms.max_energy - meal.energy));
  return {gained, meal.food.remaining - gained};
}

void add_meal(const Ecosystem& world, const OrganismBlock& block, std::size_t lane, Slot slot,
              bool only_choice, Meals& meals) {
  if (slot == no_slot) return;
  meals.claims.push_back({slot, only_choice});
  meals.details.push_back({static_cast<std::uint32_t>(lane), block.id[lane], block.position(lane),
                           block.energy[lane], world.food.store.at(slot)});
  meals.gains.push_back(gain_of(world.rules, meals.details.back()));
}

void find_meals_reference(const Ecosystem& world, const OrganismBlock& block, Meals& meals) {
  for (std::size_t lane = 0; lane < block.count; ++lane) {
    add_meal(world, block, lane, world.nearest_food(block.position(lane), world.rules.reach), false, meals);
  }
}

// Perception has just checked every memory, so few organisms need a query.
void find_meals_tuned(const Ecosystem& world, const OrganismBlock& block, Meals& meals) {
  const Memory& memory = block.memory;
  const double reach = world.rules.reach;
  const LaneList diners(lanes_where<lanes<Wide>>(block.count, [&](std::size_t lane) HWY_ATTR {
    const Recall recalled = recall<Wide>(block, lane, reach);
    return recalled.within | recalled.unsure;
  }));
  for (const std::size_t lane : diners) {
    world.food.store.prefetch(memory.food[lane]);
    prefetch_line(&block.id[lane]);
    prefetch_line(&block.energy[lane]);
  }
  for (const std::size_t lane : diners) {
    const Point position = block.position(lane);
    const bool known =
        recall(block, lane, reach).unsure == 0 && world.is_visible(position, memory.food_at(lane));
    const Slot slot = known ? memory.food[lane] : world.nearest_food(position, reach);
    add_meal(world, block, lane, slot, memory.clearance[lane] > reach, meals);
  }
}

}  // namespace
}  // namespace loam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace loam {

HWY_EXPORT(find_meals_tuned);

interaction::FindMeals* interaction::find_meals(KernelChoice choice) {
  return choice.pick(HWY_STATIC_DISPATCH(find_meals_reference), HWY_DISPATCH_TABLE(find_meals_tuned));
}

std::size_t interaction::settle_contests(Ecosystem& world, Meals& meals) {
  ResourceStore& store = world.food.store;
  const std::size_t before = store.size();
  for (std::size_t i = 0; i < meals.claims.size(); ++i) {
    auto& [slot, only_choice] = meals.claims[i];
    if (!store.holds(slot)) [[unlikely]] {
      Meals::Detail& meal = meals.details[i];
      slot = only_choice ? no_slot : world.nearest_food(meal.position, world.rules.reach);
      if (slot == no_slot) continue;
      meal.food = store.at(slot);
      meals.gains[i] = HWY_STATIC_DISPATCH(gain_of)(world.rules, meal);
    }
    store.remove(slot);
  }
  return before - store.size();
}

void interaction::announce(Ecosystem& world, const Meals& meals) {
  const bool verbose = world.rules.verbose();
  world.log.record_each(meals.claims.size(), [&](std::size_t i) {
    if (meals.claims[i].slot == no_slot) return;
    const auto [gained, wasted] = meals.gains[i];
    const Meals::Detail& meal = meals.details[i];
    world.log.record({.type = EventType::resource_consumed, .gained = gained, .wasted = wasted},
                     [&](Event& event) {
                       event.organism = meal.organism;
                       event.resource = meal.food.id;
                       event.position = meal.position;
                       event.amount = meal.food.remaining;
                     });
    if (!verbose) return;
    world.log.record({.type = EventType::energy_changed,
                      .cause = Cause::consumption,
                      .organism = meal.organism,
                      .previous = meal.energy,
                      .current = meal.energy + gained});
  });
}

std::uint64_t interaction::digest(const Rules& rules, Meals& meals, Writes energy, FoodGrid& grid) {
  for (const Meals::Detail& meal : meals.details) grid.prefetch({meal.food.x, meal.food.y});
  std::uint64_t grains = 0;
  for (std::size_t i = 0; i < meals.claims.size(); ++i) {
    if (meals.claims[i].slot == no_slot) continue;
    const Meals::Detail& meal = meals.details[i];
    energy[meal.lane] = meal.energy + meals.gains[i].gained;
    grains += rules.grains.in(energy[meal.lane]) - rules.grains.in(meal.energy);
    grid.erase(meals.claims[i].slot, {meal.food.x, meal.food.y});
  }
  meals.claims.clear();
  meals.gains.clear();
  meals.details.clear();
  return grains;
}

}  // namespace loam
#endif
