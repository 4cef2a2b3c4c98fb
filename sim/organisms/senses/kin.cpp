// The tuned twin takes a vector of observers who stand side by side in a strip, and shows them one candidate
// after another. So no lane is summed across, and no run has a ragged end.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/organisms/senses/kin.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <bit>
#include <tuple>

#include "sim/organisms/coupling/field_of_view.hpp"
#include "sim/organisms/senses/kin.hpp"

HWY_BEFORE_NAMESPACE();
namespace loam::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using kin::Sums;

// In the order of Sums.
constexpr std::size_t sum_count = 7;
using Totals = std::array<std::int64_t, sum_count>;

// How far to look for candidates. The lattice moves each end of an offset by up to a step.
HWY_INLINE double window_for(const PlaceIndex& index, double sight) {
  return index.space().padded(sight) + 3 * index.lattice().step();
}

// The rule.
Totals sum_kin_of(const PlaceIndex& index, const Habitat* habitat, const IndexEntry& observer) {
  const Lattice& lattice = index.lattice();
  const Space& space = index.space();
  const float sight = lattice.squared_steps(observer.sight);
  const float separation = lattice.squared_steps(index.population().species.flock.separation);
  const auto is_shortest = [&](std::int64_t offset, std::int64_t side) {
    return !space.wraps || (-side <= 2 * offset && 2 * offset < side);
  };
  const double window = window_for(index, observer.sight);
  FieldOfView view(habitat, observer.at, window);
  if (view.casts_shadows()) {
    const auto [low, high] = Box::around(observer.at, window);
    std::size_t candidates = 0;
    index.for_each_run(low, high, [&](const auto& /*strip*/, std::size_t first, std::size_t end) {
      candidates += end - first;
    });
    view.cast_shadows_for(candidates / 4);
  }
  Totals totals{};
  const auto look_from = [&](Point from, int columns, int rows) {
    const std::int64_t x = lattice.steps(observer.at.x) + columns * lattice.columns();
    const std::int64_t y = lattice.steps(observer.at.y) + rows * lattice.rows();
    const auto add = [&](const IndexEntry& other) {
      const std::int64_t dx = lattice.steps(other.at.x) - x;
      const std::int64_t dy = lattice.steps(other.at.y) - y;
      const float distance =
          static_cast<float>(dx) * static_cast<float>(dx) + static_cast<float>(dy) * static_cast<float>(dy);
      if (distance > sight || !is_shortest(dx, lattice.columns()) || !is_shortest(dy, lattice.rows())) return;
      if (&other == &observer || !view.sees(other.at)) return;
      const bool crowds = distance < separation;
      const Lattice::Mark& mark = index.marks()[&other - index.entries().data()];
      const Totals more{1, dx, dy, crowds ? dx : 0, crowds ? dy : 0, mark.ahead_x, mark.ahead_y};
      for (std::size_t i = 0; i < sum_count; ++i) totals[i] += more[i];
    };
    const Box box = Box::around(from, window).within(view.bounds());
    index.for_each_run(box.low, box.high, [&](const auto& /*strip*/, std::size_t first, std::size_t end) {
      std::ranges::for_each(index.entries().subspan(first, end - first), add);
    });
  };
  look_from(observer.at, 0, 0);
  space.for_each_copy(observer.at, window, look_from);
  return totals;
}

void sense_plainly(const PlaceIndex& index, const Habitat* habitat, std::size_t first, std::size_t end,
                   std::span<Column<Sums>> results) {
  for (const IndexEntry& observer : index.entries().subspan(first, end - first)) {
    results[observer.block][observer.place] =
        std::apply([&](auto... totals) { return Sums{static_cast<float>(totals)..., observer.lane}; },
                   sum_kin_of(index, habitat, observer));
  }
}

constexpr hn::CappedTag<std::int32_t, 16> whole_tag;
constexpr hn::RebindToFloat<decltype(whole_tag)> real_tag;
constexpr std::size_t group_size = hn::MaxLanes(whole_tag);
// In steps. While strips and buckets are shorter, no offset to a candidate overflows.
constexpr double longest_stretch = 0x1p26;
// Whole numbers up to this are exact in binary32.
constexpr double most_exact = 0x1p24;

// Observers who are near each other, one in each lane. Places count in steps from the first of them.
class Group {
 public:
  // Takes the entry `first`, and those after it that are near.
  HWY_INLINE Group(const PlaceIndex& index, std::size_t first, std::size_t end, float separation)
      : index_(index), first_(first), origin_(index.marks()[first]), separation_(separation) {
    constexpr double sights_per_group = 6;
    const IndexEntry& leader = index.entries()[first];
    const double furthest =
        std::min(sights_per_group * leader.sight, most_exact / 4 * index.lattice().step());
    end = std::min({end, first + group_size, std::size_t{index.strip(index.strip_of(leader.at.y)).end}});
    Box box{leader.at, leader.at};
    double widest_sight = 0;
    std::size_t size = 0;
    for (; first + size < end; ++size) {
      const IndexEntry& it = index.entries()[first + size];
      if (std::max(std::abs(it.at.x - leader.at.x), std::abs(it.at.y - leader.at.y)) > furthest) break;
      box.widen(it.at);
      widest_sight = std::max(widest_sight, it.sight);
      x_[size] = difference(index.marks()[first + size].x, origin_.x);
      y_[size] = difference(index.marks()[first + size].y, origin_.y);
      sight_[size] = index.lattice().squared_steps(it.sight);
    }
    size_ = size;
    box_ = box;
    window_ = window_for(index, widest_sight);
  }

  std::size_t size() const { return size_; }

  // Fails where offsets might not be exact, or an organism could be seen both ways around a torus.
  HWY_INLINE bool look() {
    const Space& space = index_.space();
    const Lattice& lattice = index_.lattice();
    const double limit = longest_stretch * lattice.step();
    if (window_ > most_exact / 2 * lattice.step() || index_.strip_height() > limit ||
        (space.wraps && 2.01 * window_ > std::min(space.width, space.height)))
      return false;
    most_seen_ = static_cast<std::size_t>(most_exact * lattice.step() /
                                          std::max(window_, Lattice::steps_per_heading * lattice.step()));

    bool fits = true;
    const int wraps = space.wraps ? 1 : 0;
    const Box seen{{box_.low.x - window_, box_.low.y - window_},
                   {box_.high.x + window_, box_.high.y + window_}};
    for (int rows = seen.high.y >= space.height ? -wraps : 0; rows <= (seen.low.y <= 0 ? wraps : 0); ++rows) {
      for (int columns = seen.high.x >= space.width ? -wraps : 0; columns <= (seen.low.x <= 0 ? wraps : 0);
           ++columns) {
        const Point shift{columns * space.width, rows * space.height};
        const Lattice::Mark origin{static_cast<std::int32_t>(origin_.x + columns * lattice.columns()),
                                   static_cast<std::int32_t>(origin_.y + rows * lattice.rows()), 0, 0};
        index_.for_each_run(along(seen.low, shift, 1), along(seen.high, shift, 1),
                            [&](const PlaceIndex::Strip& strip, std::size_t first, std::size_t end) HWY_ATTR {
                              fits = fits && strip.bucket_width <= limit;
                              add_run(origin, index_.marks().subspan(first, end - first));
                            });
      }
    }
    look_at_candidates();
    return fits;
  }

  HWY_INLINE void report_to(std::span<Column<Sums>> results) {
    // Each has counted itself too.
    for (std::size_t lane = 0; lane < group_size; ++lane) {
      totals_[0][lane] -= 1;
      totals_[5][lane] -= index_.marks()[first_ + lane].ahead_x;
      totals_[6][lane] -= index_.marks()[first_ + lane].ahead_y;
    }
    const auto rounded = [&](std::size_t sum) HWY_ATTR {
      Lanes<float> lanes;
      std::ranges::transform(totals_[sum], lanes.begin(), [](double it) { return static_cast<float>(it); });
      return hn::LoadU(real_tag, lanes.data());
    };
    // From a vector for each sum to the two halves of each observer's Sums.
    Lanes<std::array<float, 4>> front;
    Lanes<std::array<float, 4>> back;
    hn::StoreInterleaved4(rounded(0), rounded(1), rounded(2), rounded(3), real_tag, front[0].data());
    hn::StoreInterleaved4(rounded(4), rounded(5), rounded(6), hn::Zero(real_tag), real_tag, back[0].data());
    for (std::size_t lane = 0; lane < size_; ++lane) {
      const IndexEntry& it = index_.entries()[first_ + lane];
      Sums& sums = results[it.block][it.place] = std::bit_cast<Sums>(std::array{front[lane], back[lane]});
      sums.lane = it.lane;
    }
  }

 private:
  template <class Value>
  using Lanes = std::array<Value, group_size>;
  using Reals = hn::Vec<decltype(real_tag)>;

  // A mark, from the origin.
  struct Candidate {
    float x, y, ahead_x, ahead_y;
  };
  static constexpr std::size_t room = 256;

  static float difference(std::int32_t place, std::int32_t origin) {
    return static_cast<float>(static_cast<std::int32_t>(std::int64_t{place} - origin));
  }

  HWY_INLINE void add_run(const Lattice::Mark& origin, std::span<const Lattice::Mark> run) {
    while (!run.empty()) {
      if (count_ == room) look_at_candidates();
      const std::size_t count = std::min(run.size(), room - count_);
#if HWY_TARGET == HWY_SCALAR
      for (std::size_t i = 0; i < count; ++i) {
        candidates_[count_ + i] = {difference(run[i].x, origin.x), difference(run[i].y, origin.y),
                                   difference(run[i].ahead_x, 0), difference(run[i].ahead_y, 0)};
      }
#else
      const auto origins = hn::LoadDup128(whole_tag, &origin.x);
      for (std::size_t first = 0; first < count; first += PlaceIndex::spare_marks) {
#pragma GCC unroll 8
        for (std::size_t i = first; i < first + PlaceIndex::spare_marks; i += group_size / 4) {
          const auto marks = hn::Sub(hn::LoadU(whole_tag, &(run.data() + i)->x), origins);
          hn::StoreU(hn::ConvertTo(real_tag, marks), real_tag, &candidates_[count_ + i].x);
        }
      }
#endif
      count_ += count;
      run = run.subspan(count);
    }
  }

  // Each observer sees about a third of them, so it is worth trying more than could be summed if it saw all.
  HWY_INLINE void look_at_candidates() {
    std::size_t at_once = most_seen_ * 5 / 2;
    for (std::span<const Candidate> left = std::span(candidates_).first(std::exchange(count_, 0));
         !left.empty();) {
      const std::size_t count = std::min(left.size(), at_once);
      if (look_at(left.first(count))) {
        left = left.subspan(count);
      } else {
        at_once = most_seen_;
      }
    }
  }

  static HWY_INLINE Reals add_times(Reals one_or_zero, Reals more, Reals sum) {
    return hn::MulAdd(one_or_zero, more, sum);  // Exact either way, fused or not.
  }

  // Fails if one has seen too many. Distances are compared by their bits, which leaves the multipliers to the
  // sums.
  HWY_INLINE bool look_at(std::span<const Candidate> some) {
    const Reals x = hn::LoadU(real_tag, x_.data());
    const Reals y = hn::LoadU(real_tag, y_.data());
    const auto unseen =
        hn::Add(hn::BitCast(whole_tag, hn::LoadU(real_tag, sight_.data())), hn::Set(whole_tag, 1));
    const auto apart = hn::Min(unseen, hn::BitCast(whole_tag, hn::Set(real_tag, separation_)));
    const Reals zero = hn::Zero(real_tag);
    auto [others, center_x, center_y, crowding_x, crowding_y, ahead_x, ahead_y] =
        std::array{zero, zero, zero, zero, zero, zero, zero};
#pragma GCC unroll 2
    for (const Candidate& other : some) {
      const Reals dx = hn::Sub(hn::Set(real_tag, other.x), x);
      const Reals dy = hn::Sub(hn::Set(real_tag, other.y), y);
      const auto distance = hn::BitCast(whole_tag, hn::Add(hn::Mul(dx, dx), hn::Mul(dy, dy)));
      const auto one_if_below = [&](auto bound) HWY_ATTR {
        return hn::IfThenElseZero(hn::RebindMask(real_tag, hn::Lt(distance, bound)), hn::Set(real_tag, 1));
      };
      const Reals seen = one_if_below(unseen);
      const Reals crowds = one_if_below(apart);
      others = hn::Add(seen, others);
      center_x = add_times(seen, dx, center_x);
      center_y = add_times(seen, dy, center_y);
      crowding_x = add_times(crowds, dx, crowding_x);
      crowding_y = add_times(crowds, dy, crowding_y);
      ahead_x = add_times(seen, hn::Set(real_tag, other.ahead_x), ahead_x);
      ahead_y = add_times(seen, hn::Set(real_tag, other.ahead_y), ahead_y);
    }
    if (!hn::AllFalse(real_tag, hn::Gt(others, hn::Set(real_tag, static_cast<float>(most_seen_)))))
      return false;
    const bool is_first = !std::exchange(has_totals_, true);
    Lanes<double>* total = totals_.data();
#pragma GCC unroll 7
    for (const Reals sum : {others, center_x, center_y, crowding_x, crowding_y, ahead_x, ahead_y})
      bank(sum, is_first, *total++);
    return true;
  }

  static HWY_INLINE void bank(Reals sum, bool is_first, Lanes<double>& total) {
    const hn::CappedTag<double, group_size> tag;
    Lanes<float> lanes;
    hn::StoreU(sum, real_tag, lanes.data());
    for (std::size_t lane = 0; lane < group_size; lane += hn::MaxLanes(tag)) {
      const auto wide = hn::PromoteTo(tag, hn::LoadU(hn::Rebind<float, decltype(tag)>(), &lanes[lane]));
      hn::StoreU(is_first ? wide : hn::Add(wide, hn::LoadU(tag, &total[lane])), tag, &total[lane]);
    }
  }

  const PlaceIndex& index_;
  std::size_t first_;
  Lattice::Mark origin_;
  float separation_;
  std::size_t size_;
  Box box_;
  double window_;
  std::size_t most_seen_ = 0;  // At once, so that their sums stay exact.
  Lanes<float> x_{}, y_{}, sight_{};
  bool has_totals_ = false;  // Clearing them would wait for the last group's scattered stores.
  std::array<Lanes<double>, sum_count> totals_;
  std::size_t count_ = 0;
  std::array<Candidate, room + PlaceIndex::spare_marks> candidates_;
};

void sense_kin_tuned(const PlaceIndex& index, const Habitat* habitat, std::size_t first, std::size_t end,
                     std::span<Column<Sums>> results) {
  if (habitat) {  // Each pair needs its line of sight.
    sense_plainly(index, habitat, first, end, results);
    return;
  }
  const float separation = index.lattice().squared_steps(index.population().species.flock.separation);
  index.prefetch_around(first, end);
  while (first < end) {
    Group group(index, first, end, separation);
    // The results are scattered over the blocks. Their lines arrive while the group looks.
    for (const IndexEntry& it : index.entries().subspan(first, group.size()))
      prefetch_far(&results[it.block][it.place]);
    if (group.look()) {
      group.report_to(results);
    } else {
      sense_plainly(index, habitat, first, first + group.size(), results);
    }
    first += group.size();
  }
}

}  // namespace
}  // namespace loam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace loam {

HWY_EXPORT(sense_kin_tuned);

kin::Sense* kin::sense(KernelChoice choice) {
  return choice.pick(HWY_STATIC_DISPATCH(sense_plainly), HWY_DISPATCH_TABLE(sense_kin_tuned));
}

}  // namespace loam
#endif
