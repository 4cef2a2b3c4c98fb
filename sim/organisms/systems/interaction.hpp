#pragma once

#include <vector>

#include "sim/organisms/ecosystem.hpp"

// System 5: organisms eat. Blocks find their meals at the same time, and contests are settled by id.
namespace loam::interaction {

// One block's meals. They are copies, so that the serial phase reads no store; and they come in three
// lists, so that each of its passes reads only what it needs.
struct Meals {
  struct Claim {
    Slot slot;         // no_slot once the meal has come to nothing.
    bool only_choice;  // Nothing else is in reach, so a loser need not look again.
  };
  struct Gain {
    double gained;
    double wasted;
  };
  struct Detail {
    std::uint32_t lane;
    EntityId organism;
    Point position;
    double energy;
    Resource food;
  };

  std::vector<Claim> claims;
  std::vector<Gain> gains;
  std::vector<Detail> details;
};

using FindMeals = void(const Ecosystem& world, const OrganismBlock& block, Meals& meals);
FindMeals* find_meals(KernelChoice choice);

// Serial: first every block's contests, then every block's events. The loser of a contest falls through to
// its next hit. It returns how many ate.
std::size_t settle_contests(Ecosystem& world, Meals& meals);
void announce(Ecosystem& world, const Meals& meals);

// Feeds the winners, takes their food out of the grid, and leaves the lists empty. Blocks may do this at the
// same time. Returns the grains of energy that they gained.
std::uint64_t digest(const Rules& rules, Meals& meals, Writes energy, FoodGrid& grid);

}  // namespace loam::interaction
