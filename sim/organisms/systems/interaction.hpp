#pragma once

#include <atomic>
#include <span>
#include <vector>

#include "core/list.hpp"
#include "sim/organisms/senses/food_search.hpp"
#include "sim/organisms/stores/event_log.hpp"
#include "sim/organisms/stores/food.hpp"
#include "sim/organisms/stores/rules.hpp"
#include "sim/organisms/stores/target_cache.hpp"
#include "sim/settings/kernel_choice.hpp"

// System 5: organisms eat. The rule lets them choose one after another, by ascending id.
//
// Here all choose at once. Who finds its food claimed by a lower id, or loses it to one later, moves on to
// its next choice. In any order that ends in the rule's result, as deferred acceptance does with one ranking
// for all. Where many reach the same food, losers would pass over ever more of it. They then give up, and the
// rest is settled in order.
namespace loam::interaction {

struct Claim {
  Slot slot;
  std::uint16_t lane;
  bool is_only_choice;  // Nothing else is in reach, so a loser need not look again.
};

// What came of a block's claims. They are copies, so that recording them reads no store.
struct Meals {
  struct Portion {
    double amount;
    double gained;
  };

  struct Details {
    double energy_before;
    EntityId organism;
    EntityId resource;
    Point position;
  };

  List<Portion> portions;  // Apart, since one job reads those of all blocks.
  List<Details> details;
};

struct Claimants {
  Positions positions;
  std::span<Claim> claims;
};

// A rank is a block and a place in its list, in 32 bits.
inline constexpr std::size_t ranks_per_block = 1024;
inline constexpr std::size_t most_blocks = ResourceStore::unclaimed / ranks_per_block;

// Each organism claims the nearest food within its reach.
using ClaimFood = void(const FoodSearch& food, double reach, const Positions& positions,
                       const TargetCache& targets, std::vector<Claim>& claims);
ClaimFood* claim_food(KernelChoice choice);

// Enters a block's claims, which any job may then change. Once all have, each claim names a meal, or no_slot,
// unless the contest has turned out to be crowded. The store is the one that `food` searches.
void contest(const FoodSearch& food, double reach, std::size_t block, ResourceStore& store,
             FunctionRef<Claimants(std::size_t)> claimants_of, std::atomic<bool>& is_crowded);
// Ends a crowded contest, for each block in turn. It takes the meals out of the search's way.
void settle_in_order(const FoodSearch& search, double reach, Claimants claimants, Food& food,
                     std::size_t& food_left);

// Returns the quanta of energy that they gained. Blocks may eat at the same time, while nobody searches. The
// store must then be told how much is gone.
std::uint64_t eat(const Rules& rules, Food& food, std::span<const Claim> claims, Ids ids,
                  const Positions& positions, Writes energy, Meals& meals);

inline void count(const Meals& meals, Metrics& metrics) {
  for (const auto [amount, gained] : meals.portions)
    count_event({.type = EventType::resource_consumed, .gained = gained, .wasted = amount - gained}, metrics);
}

void record(const Meals& meals, bool verbose, auto& log) {
  for (std::size_t i = 0; const auto& [energy_before, organism, resource, position] : meals.details) {
    const auto [amount, gained] = meals.portions[i++];
    log.record({.type = EventType::resource_consumed,
                .organism = organism,
                .resource = resource,
                .position = position,
                .amount = amount,
                .gained = gained,
                .wasted = amount - gained});
    if (!verbose) continue;
    log.record({.type = EventType::energy_changed,
                .cause = Cause::consumption,
                .organism = organism,
                .previous = energy_before,
                .current = energy_before + gained});
  }
}

}  // namespace loam::interaction
