// A quick look at one window of the food grid, by coarse positions alone.

#if defined(LOAM_GLANCE_INL) == defined(HWY_TARGET_TOGGLE)  // Once for each instruction set.
#ifdef LOAM_GLANCE_INL
#undef LOAM_GLANCE_INL
#else
#define LOAM_GLANCE_INL
#endif

#include <hwy/highway.h>

#include <cmath>
#include <limits>

#include "sim/organisms/food_grid.hpp"

HWY_BEFORE_NAMESPACE();
namespace loam::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

struct Glimpse {
  const Slot* nearest;  // Or so it seems. A pointer, so that the caller can prefetch it.
  double clearance;     // No other resource is nearer than this.
};

// Keeps the two least keys. A key is a squared distance whose lowest byte says which lane it came from.
class Podium {
 public:
  static constexpr std::uint32_t most_buckets = 256 / FoodGrid::bucket_lanes;
  static constexpr std::int32_t lane_mask = 255;

  HWY_INLINE Podium() : first_(hn::Set(tag, std::numeric_limits<std::int32_t>::max())), second_(first_) {}

  HWY_INLINE void enter(const FoodGrid::Bucket& bucket, std::uint32_t number, std::int32_t x,
                        std::int32_t y) {
    for (std::size_t lane = 0; lane < FoodGrid::bucket_lanes; lane += hn::MaxLanes(tag)) {
      const Keys packed = hn::Load(tag, &bucket[lane]);
      const Keys dx = hn::Sub(hn::ShiftRight<16>(packed), hn::Set(tag, x));
      const Keys dy = hn::Sub(hn::And(packed, hn::Set(tag, 0xffff)), hn::Set(tag, y));
      const Keys distance = hn::AndNot(hn::Set(tag, lane_mask), hn::Add(hn::Mul(dx, dx), hn::Mul(dy, dy)));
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

HWY_INLINE Glimpse glance(const FoodGrid& grid, FoodGrid::Place window) {
  constexpr int side = FoodGrid::steps_per_cell;
  constexpr double coarseness = 2;  // A coarse distance is off by less than the root of 2.
  Podium podium;
  std::array<std::uint32_t, Podium::most_buckets> buckets;
  std::uint32_t spares = 4;
#pragma GCC unroll 4
  for (std::uint32_t corner = 0; corner < 4; ++corner) {
    const std::int32_t x = window.x - static_cast<int>(corner % 2) * side;
    const std::int32_t y = window.y - static_cast<int>(corner / 2) * side;
    std::uint32_t index = buckets[corner] = window.cell + corner % 2 + corner / 2 * grid.columns();
    podium.enter(grid.bucket(index), corner, x, y);
    while (HWY_UNLIKELY((index = grid.next(index)) != 0)) {
      if (spares == buckets.size()) return {&no_slot, 0};
      buckets[spares] = index;
      podium.enter(grid.bucket(index), spares++, x, y);
    }
  }
  const auto [first, second] = podium.result();
  const std::int32_t edge =
      HWY_MIN(HWY_MIN(window.x, 2 * side - window.x), HWY_MIN(window.y, 2 * side - window.y));
  const std::int32_t rival = HWY_MIN(second & ~Podium::lane_mask, edge * edge);
  const std::uint32_t origin = first & Podium::lane_mask;
  const Slot* nearest = &grid.slot(buckets[origin / FoodGrid::bucket_lanes], origin % FoodGrid::bucket_lanes);
  return {(first & ~Podium::lane_mask) < edge * edge ? nearest : &no_slot,
          (std::sqrt(static_cast<double>(rival)) - coarseness) * grid.step()};
}

}  // namespace loam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
