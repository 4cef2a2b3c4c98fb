// The tuned twin takes a vector of observers who stand side by side in a strip, and shows them one candidate
// after another. So no lane is summed across, and no run has a ragged end.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/organisms/senses/kin.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "sim/organisms/coupling/field_of_view.hpp"
#include "sim/organisms/senses/kin.hpp"

HWY_BEFORE_NAMESPACE();
namespace loam::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using kin::Sums;

// In the order of Sums. Each observer has counted itself too.
constexpr std::size_t sum_count = 7;
using Totals = std::array<std::int64_t, sum_count>;

HWY_INLINE void report(const Totals& totals, const IndexEntry& observer, std::span<Column<Sums>> results) {
  const auto rounded = [](std::int64_t sum) { return static_cast<float>(sum); };
  results[observer.block][observer.place] = {rounded(totals[0] - 1),
                                             rounded(totals[1]),
                                             rounded(totals[2]),
                                             rounded(totals[3]),
                                             rounded(totals[4]),
                                             rounded(totals[5] - observer.ahead_x),
                                             rounded(totals[6] - observer.ahead_y),
                                             observer.lane};
}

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
      if (&other != &observer && !view.sees(other.at)) return;
      const bool crowds = distance < separation;
      const Totals more{1, dx, dy, crowds ? dx : 0, crowds ? dy : 0, other.ahead_x, other.ahead_y};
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
  for (const IndexEntry& observer : index.entries().subspan(first, end - first))
    report(sum_kin_of(index, habitat, observer), observer, results);
}

constexpr hn::CappedTag<std::int32_t, 16> whole_tag;
constexpr hn::RebindToFloat<decltype(whole_tag)> real_tag;
constexpr std::size_t group_size = hn::MaxLanes(whole_tag);
// In steps. While sights, strips and buckets are shorter, no offset to a candidate overflows.
constexpr double longest_stretch = 0x1p26;

// Observers who are near each other, one in each lane.
class Group {
 public:
  // Takes the entry `first`, and those after it that are near.
  HWY_INLINE Group(const PlaceIndex& index, std::size_t first, std::size_t end)
      : index_(index), first_(first) {
    constexpr double sights_per_group = 6;
    const IndexEntry& leader = index.entries()[first];
    end = std::min({end, first + group_size, std::size_t{index.strip(index.strip_of(leader.at.y)).end}});
    low_ = high_ = leader.at;
    for (; first + size_ < end; ++size_) {
      const IndexEntry& it = index.entries()[first + size_];
      if (std::abs(it.at.x - leader.at.x) > sights_per_group * leader.sight) break;
      low_ = {std::min(low_.x, it.at.x), std::min(low_.y, it.at.y)};
      high_ = {std::max(high_.x, it.at.x), std::max(high_.y, it.at.y)};
      widest_sight_ = std::max(widest_sight_, it.sight);
      x_[size_] = index.marks()[first + size_].x;
      y_[size_] = index.marks()[first + size_].y;
      sight_[size_] = index.lattice().squared_steps(it.sight);
    }
  }

  std::size_t size() const { return size_; }

  // Fails where offsets might overflow, or an organism could be seen both ways around a torus.
  HWY_INLINE bool look(float separation) {
    const Space& space = index_.space();
    const double window = window_for(index_, widest_sight_);
    const double limit = longest_stretch * index_.lattice().step();
    if (window > limit || index_.strip_height() > limit ||
        (space.wraps && 2.01 * window > std::min(space.width, space.height)))
      return false;
    room_ = most_at_once_ = static_cast<std::size_t>(
        0x1p30 / std::max(window / index_.lattice().step(), Lattice::steps_per_heading));

    Running sums = none();
    bool fits = true;
    const int wraps = space.wraps ? 1 : 0;
    for (int rows = high_.y + window >= space.height ? -wraps : 0; rows <= (low_.y <= window ? wraps : 0);
         ++rows) {
      for (int columns = high_.x + window >= space.width ? -wraps : 0;
           columns <= (low_.x <= window ? wraps : 0); ++columns) {
        const Point shift{columns * space.width, rows * space.height};
        const Wholes x = shifted(x_, columns * index_.lattice().columns());
        const Wholes y = shifted(y_, rows * index_.lattice().rows());
        index_.for_each_run({low_.x + shift.x - window, low_.y + shift.y - window},
                            {high_.x + shift.x + window, high_.y + shift.y + window},
                            [&](const PlaceIndex::Strip& strip, std::size_t first, std::size_t end) HWY_ATTR {
                              fits = fits && strip.bucket_width <= limit;
                              add_run(x, y, separation, index_.marks().subspan(first, end - first), sums);
                            });
      }
    }
    bank(sums);
    return fits;
  }

  HWY_INLINE void report_to(std::span<Column<Sums>> results) const {
    for (std::size_t lane = 0; lane < size_; ++lane) {
      Totals own;
      for (std::size_t i = 0; i < sum_count; ++i) own[i] = totals_[i][lane];
      report(own, index_.entries()[first_ + lane], results);
    }
  }

 private:
  template <class Value>
  using Lanes = std::array<Value, group_size>;
  using Wholes = hn::Vec<decltype(whole_tag)>;
  struct Running {
    Wholes others, center_x, center_y, crowding_x, crowding_y, ahead_x, ahead_y;
  };

  static HWY_INLINE Running none() {
    const Wholes zero = hn::Zero(whole_tag);
    return {zero, zero, zero, zero, zero, zero, zero};
  }

  // One instruction where masks are bits, and two elsewhere.
  static HWY_INLINE Wholes add_if(hn::Mask<decltype(whole_tag)> condition, Wholes sum, Wholes more) {
    if constexpr (sizeof condition < sizeof sum) return hn::IfThenElse(condition, hn::Add(sum, more), sum);
    return hn::Add(sum, hn::IfThenElseZero(condition, more));
  }

  // Where masks are vectors, true is -1.
  static HWY_INLINE Wholes count_if(hn::Mask<decltype(whole_tag)> condition, Wholes count) {
    if constexpr (sizeof condition < sizeof count) return add_if(condition, count, hn::Set(whole_tag, 1));
    return hn::Sub(count, hn::VecFromMask(whole_tag, condition));
  }

  static HWY_INLINE Wholes shifted(const Lanes<std::int32_t>& places, std::int64_t steps) {
    return hn::Add(hn::LoadU(whole_tag, places.data()), hn::Set(whole_tag, static_cast<std::int32_t>(steps)));
  }

  HWY_INLINE void add_run(Wholes x, Wholes y, float separation, std::span<const Lattice::Mark> run,
                          Running& sums) {
    const auto sight = hn::LoadU(real_tag, sight_.data());
    const auto crowd = hn::Min(sight, hn::Set(real_tag, separation));
    while (!run.empty()) {
      if (room_ == 0) bank(sums);
      const std::size_t count = std::min(run.size(), room_);
      auto [others, center_x, center_y, crowding_x, crowding_y, ahead_x, ahead_y] = sums;
      for (const Lattice::Mark& other : run.first(count)) {
        const Wholes dx = hn::Sub(hn::Set(whole_tag, other.x), x);
        const Wholes dy = hn::Sub(hn::Set(whole_tag, other.y), y);
        const auto real_x = hn::ConvertTo(real_tag, dx);
        const auto real_y = hn::ConvertTo(real_tag, dy);
        const auto distance = hn::Add(hn::Mul(real_x, real_x), hn::Mul(real_y, real_y));
        const auto is_seen = hn::RebindMask(whole_tag, hn::Le(distance, sight));
        const auto crowds = hn::RebindMask(whole_tag, hn::Le(distance, crowd));
        others = count_if(is_seen, others);
        center_x = add_if(is_seen, center_x, dx);
        center_y = add_if(is_seen, center_y, dy);
        crowding_x = add_if(crowds, crowding_x, dx);
        crowding_y = add_if(crowds, crowding_y, dy);
        ahead_x = add_if(is_seen, ahead_x, hn::Set(whole_tag, other.ahead_x));
        ahead_y = add_if(is_seen, ahead_y, hn::Set(whole_tag, other.ahead_y));
      }
      sums = {others, center_x, center_y, crowding_x, crowding_y, ahead_x, ahead_y};
      room_ -= count;
      run = run.subspan(count);
    }
  }

  // Before they can overflow.
  HWY_INLINE void bank(Running& sums) {
    Lanes<std::int64_t>* total = totals_.data();
    const auto add = [&](Wholes sum) HWY_ATTR {
      Lanes<std::int32_t> lanes;
      hn::StoreU(sum, whole_tag, lanes.data());
      for (std::size_t lane = 0; lane < group_size; ++lane)
        (*total)[lane] = lanes[lane] + (has_totals_ ? (*total)[lane] : 0);
      ++total;
    };
    for (const Wholes sum : {sums.others, sums.center_x, sums.center_y, sums.crowding_x, sums.crowding_y,
                             sums.ahead_x, sums.ahead_y})
      add(sum);
    has_totals_ = true;
    sums = none();
    room_ = most_at_once_;
  }

  const PlaceIndex& index_;
  std::size_t first_;
  std::size_t size_ = 0;
  Point low_, high_;
  double widest_sight_ = 0;
  std::size_t most_at_once_ = 0;
  std::size_t room_ = 0;  // How many more candidates the running sums can take.
  Lanes<std::int32_t> x_{}, y_{};
  Lanes<float> sight_{};
  bool has_totals_ = false;  // Clearing them would wait for the last group's scattered stores.
  std::array<Lanes<std::int64_t>, sum_count> totals_;
};

void sense_kin_tuned(const PlaceIndex& index, const Habitat* habitat, std::size_t first, std::size_t end,
                     std::span<Column<Sums>> results) {
  if (habitat) {  // Each pair needs its line of sight.
    sense_plainly(index, habitat, first, end, results);
    return;
  }
  // The greatest distance that crowds.
  const float separation =
      std::nextafter(index.lattice().squared_steps(index.population().species.flock.separation), -1.0F);
  index.prefetch_around(first, end);
  while (first < end) {
    Group group(index, first, end);
    // The results are scattered over the blocks. Their lines arrive while the group looks.
    for (const IndexEntry& it : index.entries().subspan(first, group.size()))
      prefetch_far(&results[it.block][it.place]);
    if (group.look(separation)) {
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
