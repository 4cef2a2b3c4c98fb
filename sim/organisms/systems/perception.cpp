// The nearest food rarely changes from one tick to the next. The tuned twin therefore tries three things in
// turn, and each is exact or says that it is unsure: the cache, a coarse search, and the full search.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/organisms/systems/perception.cpp"
#include <hwy/foreach_target.h>

#include "sim/organisms/senses/shortcuts-inl.hpp"
#include "sim/organisms/systems/perception.hpp"

HWY_BEFORE_NAMESPACE();
namespace loam::HWY_NAMESPACE {
namespace {

// The lanes whose index names a bit of this value. An index of no_slot names none.
HWY_INLINE LaneSet lanes_naming(const std::uint32_t* bitmap, bool value, const Column<std::uint32_t>& indices,
                                std::size_t count) {
  constexpr hn::CappedTag<std::uint32_t, 16> tag;
  return lanes_where<hn::MaxLanes(tag)>(count, [&](std::size_t lane) HWY_ATTR {
    const auto index = hn::LoadU(tag, &indices[lane]);
    const auto is_named = hn::Ne(index, hn::Set(tag, no_slot));
    const auto word = hn::BitCast(hn::RebindToSigned<decltype(tag)>(),
                                  hn::IfThenElseZero(is_named, hn::ShiftRight<5>(index)));
    const auto bit = hn::And(hn::Shr(hn::GatherIndex(tag, bitmap, word), hn::And(index, hn::Set(tag, 31))),
                             hn::Set(tag, 1));
    std::uint64_t found = 0;
    hn::StoreMaskBits(tag, hn::And(is_named, hn::Eq(bit, hn::Set(tag, value ? 1 : 0))),
                      reinterpret_cast<std::uint8_t*>(&found));
    return found;
  });
}

// Each loop asks for the cache lines that the next one reads.
HWY_INLINE void search_coarsely(const FoodSearch& food, const Positions& positions, const LaneList& lanes,
                                const LaneSet& gone, TargetCache& targets) {
  constexpr std::size_t lookahead = 8;
  struct Change {
    std::size_t lane;
    const Slot* nearest;
  };
  Column<FoodGrid::Place> windows;
  Column<Change> changes;
  std::size_t changed = 0;
  for (std::size_t i = 0; i < lanes.size() + lookahead; ++i) {
    if (i < lanes.size()) {
      windows[i] = food.grid.window_around(positions[lanes[i]]);
      prefetch_window(food.grid, windows[i].cell);
    }
    if (i < lookahead) continue;
    const std::size_t lane = lanes[i - lookahead];
    const CoarseHit hit = coarse_search(food.grid, windows[i - lookahead]);
    targets.window[lane] = windows[i - lookahead].cell;
    targets.clearance[lane] = hit.clearance;
    // Only the nearest can be within the clearance. If the old one is, that saves two cache misses.
    const bool is_inside =
        squared_distance(positions[lane], targets.food_at(lane)) < hit.clearance * abs(hit.clearance);
    const bool is_same = (bits(is_inside) & ~bits(gone.contains(lane))) != 0;
    changes[changed] = {lane, hit.nearest};
    changed += is_same ? 0 : 1;
    prefetch_line(is_same ? &no_slot : hit.nearest);
  }
  for (const Change& change : std::span(changes).first(changed))
    food.store.prefetch_position(*change.nearest);
  for (const Change& change : std::span(changes).first(changed))
    targets.remember(change.lane, *change.nearest, food.store);
}

LaneSet look_tuned(const FoodSearch& food, const Positions& positions, Reads sight, TargetCache& targets) {
  LaneSet seeing;
  LaneSet unsure = lanes_where<lanes<Wide>>(positions.count, [&](std::size_t lane) HWY_ATTR {
    const CachedAnswer cached = ask_cache(targets, positions, lane, load<Wide>(sight, lane));
    seeing.insert(lane, cached.within);
    return cached.unsure;
  });
  seeing.trim(positions.count);
  const LaneSet gone = lanes_naming(food.store.held().data(), false, targets.food, positions.count);
  unsure.insert_all(gone);
  unsure.insert_all(lanes_naming(food.grid.arrivals().data(), true, targets.window, positions.count));

  const LaneList searching(unsure);
  search_coarsely(food, positions, searching, gone, targets);
  seeing.erase_all(unsure);
  unsure = {};
  unsure.trim(positions.count);
  for (const std::size_t lane : searching) {
    const CachedAnswer cached = ask_cache(targets, positions, lane, sight[lane]);
    seeing.insert(lane, cached.within);
    unsure.insert(lane, cached.unsure);
  }

  if (food.habitat) {
    seeing.for_each([&](std::size_t lane) {
      if (!unsure.contains(lane) && !food.is_visible(positions[lane], targets.food_at(lane)))
        unsure.insert(lane);
    });
  }
  seeing.erase_all(unsure);
  unsure.for_each([&](std::size_t lane) {
    const Slot target = food.nearest(positions[lane], sight[lane]);
    if (target == no_slot) return;
    targets.turn_to(lane, positions[lane], target, food.store);
    seeing.insert(lane);
  });
  return seeing;
}

}  // namespace
}  // namespace loam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace loam {
namespace {

LaneSet look_reference(const FoodSearch& food, const Positions& positions, Reads sight,
                       TargetCache& targets) {
  LaneSet seeing;
  for (std::size_t lane = 0; lane < positions.count; ++lane) {
    const Slot target = food.nearest(positions[lane], sight[lane]);
    targets.remember(lane, target, food.store);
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
