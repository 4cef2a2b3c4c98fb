// Evo lets organisms choose their food one after another, by ascending id.
//
// Here all choose at once. Who finds its food claimed by a lower id, or loses it to one later, moves on to
// its next choice. In any order that ends in Evo's result, as deferred acceptance does with one ranking
// for all. Where many reach the same food, losers would pass over ever more of it. They then give up, and the
// rest is settled in order.
#pragma once

#include <atomic>
#include <span>
#include <vector>

#include "core/list.hpp"
#include "sim/organisms/life.hpp"
#include "sim/organisms/stores/block_events.hpp"

namespace loam::evo {

class Meals {
 public:
  Meals(Life& life, KernelChoice choice) : life_(life), food_kernels_(choice) {}

  // The steps, in order. Those that take a block are parallel. The plan follows the tick's new food.
  void plan();
  // Any job may change a block's claims from then on.
  void claim(const SpeciesBlock& block);
  void settle_if_crowded();
  void eat(const SpeciesBlock& block, EnergyLedger& ledger, BlockEvents& events);
  // Evo adds the energies one by one, and binary64 sums have no other order.
  void add_to_metrics();

  std::uint64_t held_bytes() const;

 private:
  struct Claim {
    Slot slot;
    std::uint16_t lane;
    bool is_only_choice;  // Nothing else is in reach, so a loser need not look again.
  };

  struct Portion {
    double gained, wasted;
  };

  struct alignas(64) Notes {
    List<Claim> claims;
    List<Portion> portions;
  };

  void contest(std::size_t block);
  std::uint32_t outrank(Slot slot, std::uint32_t rank);
  Slot next_choice(Point from, std::uint32_t rank);
  Point place_of(std::size_t block, const Claim& claim) const;

  Life& life_;
  FoodKernels food_kernels_;
  std::size_t blocks_ = 0;
  std::vector<Notes> notes_;
  HugeVector<std::uint32_t> holders_;  // By slot, the best rank that claims it. All are 0 between ticks.
  std::atomic<bool> is_crowded_ = false;
};

}  // namespace loam::evo
