#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/organisms/systems/interaction.cpp"
#include <hwy/foreach_target.h>

#include "sim/organisms/senses/shortcuts-inl.hpp"
#include "sim/organisms/systems/interaction.hpp"

HWY_BEFORE_NAMESPACE();
namespace loam::HWY_NAMESPACE {
namespace {

using interaction::Claim;

void add_claim(std::size_t lane, Slot slot, bool is_only_choice, std::vector<Claim>& claims) {
  if (slot != no_slot) claims.push_back({slot, static_cast<std::uint16_t>(lane), is_only_choice});
}

void claim_reference(const FoodSearch& food, double reach, const Positions& positions,
                     const TargetCache& /*targets*/, std::vector<Claim>& claims) {
  claims.clear();
  for (std::size_t lane = 0; lane < positions.count; ++lane)
    add_claim(lane, food.nearest(positions[lane], reach), false, claims);
}

// Perception has just checked every cached target, so few organisms need a search.
void claim_tuned(const FoodSearch& food, double reach, const Positions& positions, const TargetCache& targets,
                 std::vector<Claim>& claims) {
  claims.clear();
  const LaneList diners(lanes_where<lanes<Wide>>(positions.count, [&](std::size_t lane) HWY_ATTR {
    const CachedAnswer cached = ask_cache<Wide>(targets, positions, lane, reach);
    return cached.within | cached.unsure;
  }));
  for (const std::size_t lane : diners) {
    const bool known = ask_cache(targets, positions, lane, reach).unsure == 0 &&
                       food.is_visible(positions[lane], targets.food_at(lane));
    const Slot slot = known ? targets.food[lane] : food.nearest(positions[lane], reach);
    add_claim(lane, slot, targets.clearance[lane] > reach, claims);
  }
}

}  // namespace
}  // namespace loam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace loam {

HWY_EXPORT(claim_tuned);

interaction::ClaimFood* interaction::claim_food(KernelChoice choice) {
  return choice.pick(HWY_STATIC_DISPATCH(claim_reference), HWY_DISPATCH_TABLE(claim_tuned));
}

void interaction::settle(const FoodSearch& food, double reach, const Positions& positions,
                         std::vector<Claim>& claims, ResourceStore& store) {
  bool has_losers = false;
  for (auto& [slot, lane, is_only_choice] : claims) {
    if (!store.holds(slot)) [[unlikely]] {
      slot = is_only_choice ? no_slot : food.nearest(positions[lane], reach);
      if (slot == no_slot) {
        has_losers = true;
        continue;
      }
    }
    store.remove(slot);
  }
  if (has_losers) std::erase_if(claims, [](const Claim& claim) { return claim.slot == no_slot; });
}

std::uint64_t interaction::eat(const Rules& rules, const ResourceStore& store, std::span<const Claim> claims,
                               Ids ids, const Positions& positions, Writes energy, std::vector<Meal>& meals) {
  const auto& remaining = store.columns().remaining;
  for (const Claim& claim : claims) {
    prefetch_line(&remaining[claim.slot]);
    prefetch_line(&store.id(claim.slot));
    prefetch_line(&ids[claim.lane]);
    prefetch_line(&positions.x[claim.lane]);
    prefetch_line(&positions.y[claim.lane]);
    prefetch_line(&energy[claim.lane]);
  }
  meals.clear();
  std::uint64_t eaten = 0;
  for (const auto& [slot, lane, is_only_choice] : claims) {
    const double before = energy[lane];
    const double gained = std::min(remaining[slot], std::max(0.0, rules.organisms.max_energy - before));
    energy[lane] = before + gained;
    eaten += rules.quanta.in(energy[lane]) - rules.quanta.in(before);
    meals.push_back({remaining[slot], gained, before, ids[lane], store.id(slot), positions[lane]});
  }
  return eaten;
}

void interaction::record(std::span<const Meal> meals, bool verbose, EventLog& log) {
  log.record_each(meals.size(), [&](std::size_t i) {
    const Meal& meal = meals[i];
    log.record(
        {.type = EventType::resource_consumed, .gained = meal.gained, .wasted = meal.amount - meal.gained},
        [&](Event& event) {
          event.organism = meal.organism;
          event.resource = meal.resource;
          event.position = meal.position;
          event.amount = meal.amount;
        });
    if (!verbose) return;
    log.record({.type = EventType::energy_changed,
                .cause = Cause::consumption,
                .organism = meal.organism,
                .previous = meal.energy_before,
                .current = meal.energy_before + meal.gained});
  });
}

void interaction::remove_eaten(const ResourceStore& store, std::span<const Claim> claims, FoodGrid& grid) {
  for (const Claim& claim : claims) store.prefetch_position(claim.slot);
  for (const Claim& claim : claims) grid.prefetch(store.position(claim.slot));
  for (const Claim& claim : claims) grid.erase(claim.slot, store.position(claim.slot));
}

}  // namespace loam
#endif
