// The nearest food rarely changes from one tick to the next. The tuned twin therefore tries three things in
// turn, and each is exact or says that it is unsure: memory, a glance at four cells, and the full query.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/organisms/systems/perception.cpp"
#include <hwy/foreach_target.h>

#include "sim/organisms/glance-inl.hpp"
#include "sim/organisms/recall-inl.hpp"
#include "sim/organisms/systems/perception.hpp"

HWY_BEFORE_NAMESPACE();
namespace loam::HWY_NAMESPACE {

// Those whose food has gone, or near whom food has appeared.
HWY_INLINE LaneSet outdated(const Food& food, const Memory& memory, std::size_t count) {
  LaneSet lanes;
  for (std::size_t first = 0; first < count; first += 64) {
    std::uint64_t found = 0;
    for (std::size_t lane = HWY_MIN(first + 64, count); lane-- > first;) {
      const bool gone = food.store.has_lost(memory.food[lane]);
      found = found * 2 + (bits(gone) | bits(food.grid.has_arrivals(memory.window[lane])));
    }
    lanes.insert(first, found);
  }
  return lanes;
}

// Each loop asks for the cache lines that the next one reads.
HWY_INLINE void glance_again(const Food& food, const OrganismBlock& block, const LaneList& lanes, Memory& memory) {
  constexpr std::size_t lookahead = 8;
  Column<FoodGrid::Place> windows;
  Column<const Slot*> nearest;
  for (std::size_t i = 0; i < lanes.size() + lookahead; ++i) {
    if (i < lanes.size()) {
      windows[i] = food.grid.window_around(block.position(lanes[i]));
      prefetch_window(food.grid, windows[i].cell);
    }
    if (i < lookahead) continue;
    const std::size_t ready = i - lookahead;
    const Glimpse glimpse = glance(food.grid, windows[ready]);
    memory.window[lanes[ready]] = windows[ready].cell;
    memory.clearance[lanes[ready]] = glimpse.clearance;
    __builtin_prefetch(nearest[ready] = glimpse.nearest);
  }
  for (std::size_t i = 0; i < lanes.size(); ++i) __builtin_prefetch(&food.store.position_or_nowhere(*nearest[i]));
  for (std::size_t i = 0; i < lanes.size(); ++i) memory.remember(lanes[i], *nearest[i], food.store);
}

LaneSet look_tuned(const Ecosystem& world, const OrganismBlock& block, Memory& memory) {
  const Reads sight = world.traits_of(block).sight;
  LaneSet seeing;
  LaneSet unsure = outdated(world.food, memory, block.count);
  for (std::size_t lane = 0; lane < block.count; lane += lanes<Wide>) {
    const Recall recalled = recall(block, lane, load<Wide>(sight, lane));
    seeing.insert(lane, recalled.within);
    unsure.insert(lane, recalled.unsure);
  }
  seeing.trim(block.count);
  unsure.trim(block.count);

  const LaneList glancing(unsure);
  glance_again(world.food, block, glancing, memory);
  seeing.erase_all(unsure);
  unsure = {};
  for (const std::size_t lane : glancing) {
    const Recall recalled = recall(block, lane, sight[lane]);
    seeing.insert(lane, recalled.within);
    unsure.insert(lane, recalled.unsure);
  }

  if (world.habitat) {
    seeing.for_each([&](std::size_t lane) {
      if (!unsure.contains(lane) && !world.is_visible(block.position(lane), memory.food_at(lane))) unsure.insert(lane);
    });
  }
  seeing.erase_all(unsure);
  unsure.for_each([&](std::size_t lane) {
    const Slot target = world.nearest_food(block.position(lane), sight[lane]);
    if (target == no_slot) return;
    memory.turn_to(lane, block.position(lane), target, world.food.store);
    seeing.insert(lane);
  });
  return seeing;
}

}  // namespace loam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace loam {
namespace {

LaneSet look_reference(const Ecosystem& world, const OrganismBlock& block, Memory& memory) {
  const Reads sight = world.traits_of(block).sight;
  LaneSet seeing;
  for (std::size_t lane = 0; lane < block.count; ++lane) {
    const Slot target = world.nearest_food(block.position(lane), sight[lane]);
    memory.remember(lane, target, world.food.store);
    if (target != no_slot) seeing.insert(lane);
  }
  return seeing;
}

}  // namespace

HWY_EXPORT(look_tuned);

perception::Look* perception::look(KernelChoice choice) {
  return choice.pick(look_reference, HWY_DISPATCH_TABLE(look_tuned));
}

}  // namespace loam
#endif
