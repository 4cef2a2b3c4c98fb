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

constexpr Slot undecided = no_slot - 1;  // Every real slot is below it.

interaction::ClaimFood* interaction::claim_food(KernelChoice choice) {
  return choice.pick(HWY_STATIC_DISPATCH(claim_reference), HWY_DISPATCH_TABLE(claim_tuned));
}

void interaction::contest(const FoodSearch& food, double reach, std::size_t block, ResourceStore& store,
                          FunctionRef<Claimants(std::size_t)> claimants_of, std::atomic<bool>& is_crowded) {
  constexpr std::size_t most_passed_over = 100;
  const auto next_choice = [&](Point from, std::uint32_t rank) {
    if (is_crowded.load(std::memory_order_relaxed)) return undecided;
    std::size_t passed_over = 0;
    const Slot found = food.nearest(from, reach, [&](Slot other) {
      const bool can_win = store.claimant(other) > rank;
      passed_over += can_win ? 0 : 1;
      return can_win;
    });
    if (passed_over > most_passed_over) is_crowded.store(true, std::memory_order_relaxed);
    return found;
  };
  const std::span<const Claim> own = claimants_of(block).claims;
  for (const Claim& claim : own) store.prefetch_claimant(claim.slot);
  for (std::size_t i = 0; i < own.size(); ++i) {
    auto rank = static_cast<std::uint32_t>(block * ranks_per_block + i);
    for (Slot slot = own[i].slot;
         slot < undecided && (rank = store.claim(slot, rank)) != ResourceStore::unclaimed;) {
      const auto [positions, claims] = claimants_of(rank / ranks_per_block);
      Claim& loser = claims[rank % ranks_per_block];
      slot = loser.slot = loser.is_only_choice ? no_slot : next_choice(positions[loser.lane], rank);
    }
  }
}

// Food that a lower id has ever claimed gets eaten by a lower id. So a claim on food that is still there
// stands.
void interaction::settle_in_order(const FoodSearch& search, double reach, Claimants claimants, Food& food,
                                  std::size_t& food_left) {
  for (Claim& claim : claimants.claims) {
    if (claim.slot == undecided || (claim.slot != no_slot && !food.store.holds(claim.slot)))
      claim.slot = food_left == 0 ? no_slot : search.nearest(claimants.positions[claim.lane], reach);
    if (claim.slot == no_slot) continue;
    food.grid.erase(claim.slot, food.store.position(claim.slot));
    food.store.remove_in_job(claim.slot);
    --food_left;
  }
}

std::uint64_t interaction::eat(const Rules& rules, Food& food, std::span<const Claim> claims, Ids ids,
                               const Positions& positions, Writes energy, Meals& meals) {
  meals.portions.clear();
  meals.details.clear();
  Column<Slot> slots;
  Column<std::uint16_t> lanes;
  std::size_t count = 0;
  for (const auto& [slot, lane, is_only_choice] : claims) {
    if (slot == no_slot) continue;
    slots[count] = slot;
    lanes[count++] = lane;
    food.store.prefetch_row(slot);
    prefetch_line(&ids[lane]);
    prefetch_line(&positions.x[lane]);
    prefetch_line(&positions.y[lane]);
    prefetch_line(&energy[lane]);
  }
  std::uint64_t eaten = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const double amount = food.store.columns().remaining[slots[i]];
    const double before = energy[lanes[i]];
    const double gained = std::min(amount, std::max(0.0, rules.organisms.max_energy - before));
    energy[lanes[i]] = before + gained;
    eaten += rules.quanta.in(before + gained) - rules.quanta.in(before);
    meals.portions.push_back({amount, gained});
    meals.details.push_back({before, ids[lanes[i]], food.store.id(slots[i]), positions[lanes[i]]});
  }
  food.unindex(std::span(slots).first(count));
  for (const Slot slot : std::span(slots).first(count)) food.store.remove_in_job(slot);
  return eaten;
}

}  // namespace loam
#endif
