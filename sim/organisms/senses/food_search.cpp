// The nearest food rarely changes from one tick to the next. The tuned twin therefore tries three things in
// turn, and each is exact or says that it is unsure: the cache, a coarse search, and the full search.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/organisms/senses/food_search.cpp"
#include <hwy/foreach_target.h>

#include "sim/organisms/senses/food_search.hpp"
#include "sim/organisms/stores/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace loam::HWY_NAMESPACE {
namespace {

// A bit for each lane.
struct CachedAnswer {
  std::uint64_t within;  // The cached target is within the radius.
  std::uint64_t unsure;  // Other food may be within the radius, and no further away than that.
};

template <class Real>
HWY_INLINE CachedAnswer ask_cache(const TargetCache& targets, const Positions& positions, std::size_t lane,
                                  Real radius) {
  const Real dx = load<Real>(targets.food_x, lane) - load<Real>(positions.x, lane);
  const Real dy = load<Real>(targets.food_y, lane) - load<Real>(positions.y, lane);
  const Real distance = dx * dx + dy * dy;
  const Real clearance = load<Real>(targets.clearance, lane);
  return {bits(distance <= radius * radius),
          bits(clearance <= radius) & ~bits(distance < clearance * abs(clearance))};
}

struct CoarseHit {
  const Slot* nearest;  // Or so it seems. A pointer, so that the caller can prefetch it.
  double clearance;     // No other resource is nearer than this.
};

// Keeps the two least keys. A key is a squared distance whose lowest byte says which lane it came from.
class TopTwo {
 public:
  static constexpr std::uint32_t most_buckets = 256 / FoodGrid::bucket_lanes;
  static constexpr std::int32_t lane_mask = 255;

  HWY_INLINE TopTwo() : first_(hn::Set(tag, std::numeric_limits<std::int32_t>::max())), second_(first_) {}

  HWY_INLINE void enter(const FoodGrid::Bucket& bucket, std::uint32_t number, std::int32_t x,
                        std::int32_t y) {
    for (std::size_t lane = 0; lane < FoodGrid::bucket_lanes; lane += hn::MaxLanes(tag)) {
      const Keys distance =
          hn::AndNot(hn::Set(tag, lane_mask), squared_distances(hn::Load(tag, &bucket[lane]), x, y));
      const Keys key =
          hn::Or(distance, hn::Load(tag, &origins[std::size_t{number} * FoodGrid::bucket_lanes + lane]));
      second_ = hn::Min(second_, hn::Max(first_, key));
      first_ = hn::Min(first_, key);
    }
  }

  HWY_INLINE std::array<std::int32_t, 2> result() const {
    const Keys least = hn::MinOfLanes(tag, first_);
    const Keys others = hn::IfThenElse(hn::Eq(first_, least), second_, first_);
    return {hn::GetLane(least), hn::GetLane(hn::MinOfLanes(tag, others))};
  }

 private:
  static constexpr hn::CappedTag<std::int32_t, FoodGrid::bucket_lanes> tag{};
  using Keys = hn::Vec<decltype(tag)>;

  static HWY_INLINE Keys squared_distances(Keys packed, std::int32_t x, std::int32_t y) {
#if HWY_TARGET == HWY_SCALAR
    const std::int32_t dx = (hn::GetLane(packed) >> 16) - x;
    const std::int32_t dy = (hn::GetLane(packed) & 0xffff) - y;
    return hn::Set(tag, dx * dx + dy * dy);
#else
    const hn::Repartition<std::int16_t, decltype(tag)> halves;
    const auto offsets =
        hn::Sub(hn::BitCast(halves, packed), hn::BitCast(halves, hn::Set(tag, x * 65536 | (y & 0xffff))));
    Keys rest = hn::Zero(tag);
    const Keys sums = hn::ReorderWidenMulAccumulate(tag, offsets, offsets, hn::Zero(tag), rest);
    return hn::RearrangeToOddPlusEven(sums, rest);
#endif
  }

  alignas(64) static constexpr std::array<std::int32_t, 256> origins = [] {
    std::array<std::int32_t, 256> numbers{};
    for (std::int32_t i = 0; i < 256; ++i) numbers[i] = i;
    return numbers;
  }();

  Keys first_;
  Keys second_;
};

HWY_INLINE void prefetch_window(const FoodGrid& grid, std::uint32_t window) {
  for (const std::uint32_t cell :
       {window, window + 1, window + grid.columns(), window + grid.columns() + 1}) {
    prefetch_line(&grid.bucket(cell));
  }
}

HWY_INLINE CoarseHit coarse_search(const FoodGrid& grid, FoodGrid::Place window) {
  constexpr int side = FoodGrid::steps_per_cell;
  constexpr double coarseness = 2;  // A coarse distance is off by less than the root of 2.
  TopTwo top_two;
  std::array<std::uint32_t, TopTwo::most_buckets> buckets;
  std::uint32_t spares = 4;
#pragma GCC unroll 4
  for (std::uint32_t corner = 0; corner < 4; ++corner) {
    const std::int32_t x = window.x - static_cast<int>(corner % 2) * side;
    const std::int32_t y = window.y - static_cast<int>(corner / 2) * side;
    std::uint32_t index = buckets[corner] = window.cell + corner % 2 + corner / 2 * grid.columns();
    top_two.enter(grid.bucket(index), corner, x, y);
    while (HWY_UNLIKELY((index = grid.next(index)) != 0)) {
      if (spares == buckets.size() || grid.has_tree(index)) return {&no_slot, 0};
      buckets[spares] = index;
      top_two.enter(grid.bucket(index), spares++, x, y);
    }
  }
  const auto [first, second] = top_two.result();
  const std::int32_t edge =
      HWY_MIN(HWY_MIN(window.x, 2 * side - window.x), HWY_MIN(window.y, 2 * side - window.y));
  const std::int32_t rival = HWY_MIN(second & ~TopTwo::lane_mask, edge * edge);
  const std::uint32_t origin = first & TopTwo::lane_mask;
  const Slot* nearest = &grid.slot(buckets[origin / FoodGrid::bucket_lanes], origin % FoodGrid::bucket_lanes);
  return {(first & ~TopTwo::lane_mask) < edge * edge ? nearest : &no_slot,
          (std::sqrt(static_cast<double>(rival)) - coarseness) * grid.step()};
}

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
  constexpr std::size_t lookahead = 16;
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

// `seeing` is taken as a correction, since a vector cannot branch on its bits.
template <class Real>
void offsets_in(const Positions& positions, Reads sight, const TargetCache& targets, const LaneSet& seeing,
                Sightings& meal) {
  LaneSet hidden = lanes_where<lanes<Real>>(positions.count, [&](std::size_t lane) HWY_ATTR {
    const Real dx = load<Real>(targets.food_x, lane) - load<Real>(positions.x, lane);
    const Real dy = load<Real>(targets.food_y, lane) - load<Real>(positions.y, lane);
    const Real distance = dx * dx + dy * dy;
    const auto is_near = distance <= load<Real>(sight, lane) * load<Real>(sight, lane);
    store(meal.offset.x, lane, only_if(is_near, dx));
    store(meal.offset.y, lane, only_if(is_near, dy));
    store(meal.distance, lane, choose(is_near, distance, Real(out_of_sight)));
    return bits(is_near);
  });
  hidden.erase_all(seeing);
  hidden.for_each([&](std::size_t lane) {
    meal.offset.set(lane, {});
    meal.distance[lane] = out_of_sight;
  });
}

void offsets_tuned(const Positions& positions, Reads sight, const TargetCache& targets, const LaneSet& seeing,
                   Sightings& meal) {
  offsets_in<Wide>(positions, sight, targets, seeing, meal);
}

// A target that lies ahead was further away before.
LaneSet may_reach_tuned(const OrganismBlock& it, double reach, Reads speed, TargetCache::StrideBound stride) {
  const double near = reach * (1 + 0x1p-20) + stride.rounding;
  return lanes_where<lanes<Wide>>(it.count, [&](std::size_t lane) HWY_ATTR {
    const Wide dx = load<Wide>(it.targets.food_x, lane) - load<Wide>(it.x, lane);
    const Wide dy = load<Wide>(it.targets.food_y, lane) - load<Wide>(it.y, lane);
    const WideMask is_behind = dx * load<Wide>(it.vx, lane) + dy * load<Wide>(it.vy, lane) < 0;
    const Wide radius = near + only_if(is_behind, load<Wide>(speed, lane) * stride.dt);
    return bits((dx * dx + dy * dy <= radius * radius) | (load<Wide>(it.targets.clearance, lane) <= reach));
  });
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

LaneSet everybody(const OrganismBlock& block, double /*reach*/, Reads /*speed*/,
                  TargetCache::StrideBound /*stride*/) {
  return LaneSet().others(block.count);
}

}  // namespace

HWY_EXPORT(look_tuned);
HWY_EXPORT(offsets_tuned);
HWY_EXPORT(may_reach_tuned);

FoodKernels::FoodKernels(KernelChoice choice)
    : look(choice.pick(look_reference, HWY_DISPATCH_TABLE(look_tuned))),
      offsets(choice.pick(HWY_STATIC_DISPATCH(offsets_in<double>), HWY_DISPATCH_TABLE(offsets_tuned))),
      may_reach(choice.pick(everybody, HWY_DISPATCH_TABLE(may_reach_tuned))) {}

}  // namespace loam
#endif
