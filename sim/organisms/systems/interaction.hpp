#pragma once

#include <vector>

#include "sim/organisms/senses/food_search.hpp"
#include "sim/organisms/stores/event_log.hpp"
#include "sim/organisms/stores/rules.hpp"
#include "sim/organisms/stores/target_cache.hpp"
#include "sim/settings/kernel_choice.hpp"

// System 5: organisms eat. Blocks claim their food at the same time, and contests are settled by id.
namespace loam::interaction {

// It is small, since a serial phase reads every one.
struct Claim {
  Slot slot;
  std::uint16_t lane;
  bool is_only_choice;  // Nothing else is in reach, so a loser need not look again.
};

// What came of a claim. It holds copies, so that recording it reads no store.
struct Meal {
  double amount;
  double gained;
  double energy_before;
  EntityId organism;
  EntityId resource;
  Point position;
};

// Each organism claims the nearest food within its reach.
using ClaimFood = void(const FoodSearch& food, double reach, const Positions& positions,
                       const TargetCache& targets, std::vector<Claim>& claims);
ClaimFood* claim_food(KernelChoice choice);

// Serial. A winner takes its food out of the store, which is the one that `food` searches. A loser falls
// through to its next hit, and without one it leaves the list.
void settle(const FoodSearch& food, double reach, const Positions& positions, std::vector<Claim>& claims,
            ResourceStore& store);

// Returns the quanta of energy that they gained.
std::uint64_t eat(const Rules& rules, const ResourceStore& store, std::span<const Claim> claims, Ids ids,
                  const Positions& positions, Writes energy, std::vector<Meal>& meals);

// Serial.
void record(std::span<const Meal> meals, bool verbose, EventLog& log);

// Blocks may do this at the same time, while nobody searches.
void remove_eaten(const ResourceStore& store, std::span<const Claim> claims, FoodGrid& grid);

}  // namespace loam::interaction
