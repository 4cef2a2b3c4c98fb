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
  std::int32_t rival;   // No other resource is nearer than this, in steps and squared.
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
  return {(first & ~TopTwo::lane_mask) < edge * edge ? nearest : &no_slot, rival};
}

// The lanes for which a test holds. It is meant for table look-ups, which are slower as vector gathers.
HWY_INLINE LaneSet lanes_passing(std::size_t count, auto test) {
  return lanes_where<8>(count, [&](std::size_t first) HWY_ATTR {
    std::uint64_t found = 0;
#pragma GCC unroll 8
    for (std::size_t i = 0; i < 8; ++i) found = 2 * found + test(first + 7 - i);
    return found;
  });
}

HWY_INLINE std::uint32_t bit_at(const std::uint32_t* bitmap, std::uint32_t index) {
  return bitmap[index / 32] >> index % 32 & 1;
}

// Each loop is short, so that many of its turns overlap, and asks for the cache lines that the next one
// reads.
HWY_INLINE void search_coarsely(const FoodSearch& food, const Positions& positions, const LaneList& lanes,
                                const LaneSet& gone, TargetCache& targets) {
  constexpr std::size_t lookahead = 12;
  const std::size_t count = lanes.size();
  Column<FoodGrid::Place> windows;
  Column<double> outside;  // How far from the grid's area, squared. That adds to every distance.
  for (std::size_t i = 0; i < count; ++i) {
    const Point inside = food.grid.area().nearest_to(positions[lanes[i]]);
    outside[i] = squared_distance(inside, positions[lanes[i]]);
    windows[i] = food.grid.window_around(inside);
    targets.window[lanes[i]] = windows[i].cell;
    if (i < lookahead) prefetch_window(food.grid, windows[i].cell);
  }
  Column<CoarseHit> hits;
  for (std::size_t i = 0; i < count; ++i) {
    prefetch_window(food.grid, windows[std::min(i + lookahead, count - 1)].cell);
    hits[i] = coarse_search(food.grid, windows[i]);
  }
  Column<std::uint16_t> changes;
  std::size_t changed = 0;
  const double step = food.grid.step();
  for (std::size_t i = 0; i < count; ++i) {
    constexpr double coarseness = 2;  // A coarse distance is off by less than the root of 2.
    const std::size_t lane = lanes[i];
    const double clearance =
        std::sqrt(hits[i].rival * (step * step) + outside[i]) * (1 - 0x1p-40) - coarseness * step;
    targets.clearance[lane] = clearance;
    // Only the nearest can be within the clearance. If the old one is, that saves two cache misses.
    const bool is_inside =
        squared_distance(positions[lane], targets.food_at(lane)) < clearance * abs(clearance);
    changes[changed] = static_cast<std::uint16_t>(i);
    changed += 1 - (bits(is_inside) & ~bits(gone.contains(lane)));
  }
  const auto changers = std::span(changes).first(changed);
  for (const std::size_t i : changers) prefetch_far(hits[i].nearest);
  for (const std::size_t i : changers) food.store.prefetch_position(*hits[i].nearest);
  for (const std::size_t i : changers) targets.remember(lanes[i], *hits[i].nearest, food.store);
}

// Returns those whose clearance no longer holds. Where little food has arrived, it is mended at once.
HWY_INLINE LaneSet note_arrivals(const FoodGrid& grid, const Positions& positions, TargetCache& targets) {
  const std::uint32_t* windows = grid.arrivals().data();
  const LaneSet nearby = lanes_passing(
      positions.count, [&](std::size_t lane) HWY_ATTR { return bit_at(windows, targets.window[lane]); });
  const std::span<const Point> few = grid.few_arrivals();
  if (few.empty()) return nearby;
  const LaneList listed(nearby);
  Vectors places;
  for (std::size_t i = 0; i < padded_count(listed.size()); ++i)
    places.set(i, positions[listed[std::min(i, listed.size() - 1)]]);
  for (std::size_t i = 0; i < listed.size(); i += lanes<Wide>) {
    Wide nearest = out_of_sight;
    for (const Point food : few) {
      const Wide dx = load<Wide>(places.x, i) - food.x;
      const Wide dy = load<Wide>(places.y, i) - food.y;
      nearest = min(nearest, dx * dx + dy * dy);
    }
    store(places.x, i, sqrt(nearest) * (1 - 0x1p-30));
  }
  for (std::size_t i = 0; i < listed.size(); ++i)
    targets.clearance[listed[i]] = std::min(targets.clearance[listed[i]], places.x[i]);
  return {};
}

LaneSet look_tuned(const FoodSearch& food, const Positions& positions, Reads sight, TargetCache& targets) {
  const LaneSet outdated = note_arrivals(food.grid, positions, targets);
  LaneSet seeing;
  LaneSet unsure = lanes_where<lanes<Wide>>(positions.count, [&](std::size_t lane) HWY_ATTR {
    const CachedAnswer cached = ask_cache(targets, positions, lane, load<Wide>(sight, lane));
    seeing.insert(lane, cached.within);
    return cached.unsure;
  });
  seeing.trim(positions.count);
  const std::uint32_t* held = food.store.held().data();
  const LaneSet gone = lanes_passing(positions.count, [&](std::size_t lane) HWY_ATTR {
    const std::uint32_t has_target = targets.food[lane] != no_slot ? ~0U : 0;
    return ~bit_at(held, targets.food[lane] & has_target) & has_target & 1;
  });
  unsure.insert_all(gone);
  unsure.insert_all(outdated);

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

  seeing.erase_all(unsure);
  const auto search = [&](std::size_t lane, FieldOfView view) {
    const Slot target = food.nearest(positions[lane], sight[lane], view);
    if (target == no_slot) return false;
    targets.turn_to(lane, positions[lane], target, food.store);
    return true;
  };
  if (food.habitat) {
    LaneSet blind;
    seeing.for_each([&](std::size_t lane) {
      FieldOfView view(food.habitat, positions[lane], sight[lane]);
      if (!view.sees(targets.food_at(lane)) && !search(lane, view)) blind.insert(lane);
    });
    seeing.erase_all(blind);
  }
  unsure.for_each([&](std::size_t lane) {
    if (search(lane, {food.habitat, positions[lane], sight[lane]})) seeing.insert(lane);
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
