#pragma once

#include <vector>

#include "sim/organisms/ecosystem.hpp"

// System 5: organisms eat. Blocks find their meals at the same time, and contests are settled by id.
namespace loam::interaction {

// It carries copies, so that the serial phase waits for no cache line of a store.
struct Meal {
  std::uint32_t lane;
  Slot slot;         // no_slot once it has come to nothing.
  bool only_choice;  // Nothing else is in reach, so a loser need not look again.
  EntityId organism;
  Point position;
  double energy;
  Resource food;
};

using FindMeals = void(const Ecosystem& world, const OrganismBlock& block, std::vector<Meal>& meals);
FindMeals* find_meals(KernelChoice choice);

// Serial. The loser of a contest falls through to its next hit.
void settle_meals(Ecosystem& world, Writes energy, std::span<Meal> meals);

// Takes what was eaten out of the grid, and leaves the list empty. Blocks may do this at the same time.
void clear_away(FoodGrid& grid, std::vector<Meal>& meals);

}  // namespace loam::interaction
