// Two shortcuts past the full search for food: the target cache, and a coarse search of one window of the
// grid. Each comes with a bound, which says when it cannot be trusted.

#if defined(LOAM_SHORTCUTS_INL) == defined(HWY_TARGET_TOGGLE)  // Once for each instruction set.
#ifdef LOAM_SHORTCUTS_INL
#undef LOAM_SHORTCUTS_INL
#else
#define LOAM_SHORTCUTS_INL
#endif

#include <hwy/highway.h>

#include <cmath>
#include <limits>

#include "sim/organisms/stores/food_grid.hpp"
#include "sim/organisms/stores/lanes-inl.hpp"
#include "sim/organisms/stores/target_cache.hpp"

HWY_BEFORE_NAMESPACE();
namespace loam::HWY_NAMESPACE {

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

}  // namespace loam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
