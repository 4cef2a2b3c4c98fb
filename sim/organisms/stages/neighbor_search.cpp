// Observers who stand side by side share one list of candidates. Each sifts it in binary32, with a margin for
// the rounding, and only a close call or a wall needs the exact rule.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/organisms/stages/neighbor_search.cpp"
#include <hwy/foreach_target.h>

#include "core/wide-inl.hpp"
#include "sim/organisms/stages/neighbor_search.hpp"

HWY_BEFORE_NAMESPACE();
namespace loam::HWY_NAMESPACE {
namespace {

using language::Tile;

constexpr hn::CappedTag<float, 16> floats;
constexpr hn::RebindToUnsigned<decltype(floats)> indices;
constexpr std::size_t sieve_width = hn::MaxLanes(floats);

// As hn::CompressStore, which in Highway 1.0.3 copies a table in each call, unless the processor has the
// instruction.
HWY_INLINE std::size_t store_kept(hn::Vec<decltype(indices)> values, hn::Mask<decltype(indices)> is_kept,
                                  std::uint32_t* to) {
#if HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_SCALAR
  return hn::CompressStore(values, is_kept, indices, to);
#else
  alignas(64) static constexpr auto kept_lanes = [] {
    std::array<std::array<std::uint8_t, sieve_width>, 1 << sieve_width> table{};
    for (std::size_t bits = 0; bits < table.size(); ++bits) {
      std::size_t count = 0;
      for_each_bit(bits, [&](int lane) { table[bits][count++] = static_cast<std::uint8_t>(lane); });
    }
    return table;
  }();
  std::array<std::uint8_t, 8> bits{};
  hn::StoreMaskBits(indices, is_kept, bits.data());
  const auto order = hn::PromoteTo(
      indices, hn::LoadU(hn::Rebind<std::uint8_t, decltype(indices)>(), kept_lanes[bits[0]].data()));
  hn::StoreU(hn::TableLookupLanes(values, hn::IndicesFromVec(indices, order)), indices, to);
  return hwy::PopCount(bits[0]);
#endif
}

// How far some observers look along one axis.
struct Window {
  HWY_INLINE Window(double low_observer, double high_observer, double reach, double world_side, bool wraps)
      : origin(low_observer), low(low_observer - reach), high(high_observer + reach), side(world_side) {
    if (!wraps) return;
    is_whole = 2 * reach >= side;
    if (is_whole) {
      low = 0;
      high = side;
    } else {
      first_copy = high >= side ? -1 : 0;
      last_copy = low <= 0 ? 1 : 0;
    }
  }

  bool crosses_an_edge() const { return is_whole || first_copy != last_copy; }
  double scale() const { return is_whole ? 0 : 1; }

  double origin, low, high, side;
  bool is_whole = false;  // It goes all around a torus, so this axis rules nobody out.
  int first_copy = 0;
  int last_copy = 0;
};

class Sieve {
 public:
  HWY_INLINE Sieve(const Neighborhood& all, const Box& observers, double radius,
                   neighbor_search::Scratch& scratch)
      : all_(all),
        scratch_(scratch),
        slack_((radius + observers.size().x + observers.size().y) * 0x1p-21 + all.space().padded(0) * 4),
        across_(observers.low.x, observers.high.x, (radius + slack_) * 1.001, all.space().width,
                all.space().wraps),
        up_(observers.low.y, observers.high.y, (radius + slack_) * 1.001, all.space().height,
            all.space().wraps) {}

  bool crosses_an_edge() const { return across_.crosses_an_edge() || up_.crosses_an_edge(); }

  HWY_INLINE void gather(language::SpeciesSet species) {
    for (const Neighborhood::Source& source : all_.sources()) {
      if ((species >> source.population.index & 1) == 0) continue;
      for (int rows = up_.first_copy; rows <= up_.last_copy; ++rows) {
        for (int columns = across_.first_copy; columns <= across_.last_copy; ++columns) {
          const Point shift{columns * across_.side, rows * up_.side};
          source.index.for_each_run(
              along({across_.low, up_.low}, shift, 1), along({across_.high, up_.high}, shift, 1),
              [&](const auto& /*strip*/, std::uint32_t first, std::uint32_t end) HWY_ATTR {
                add_run(source.first_place + first, end - first,
                        along({across_.origin, up_.origin}, shift, 1));
              });
        }
      }
    }
    make_room(0);
    hn::StoreU(hn::Set(floats, std::numeric_limits<float>::infinity()), floats, &scratch_.x[count_]);
  }

  // Returns how many it has listed.
  HWY_INLINE std::uint32_t sift(std::uint32_t observer, double radius, double squared_reach,
                                std::vector<std::uint32_t>& members) const {
    if (members.size() < scratch_.places.size()) members.resize(scratch_.places.size());
    const Point own = all_.position(observer);
    const auto x = hn::Set(floats, static_cast<float>((own.x - across_.origin) * across_.scale()));
    const auto y = hn::Set(floats, static_cast<float>((own.y - up_.origin) * up_.scale()));
    const auto squared = [](double it, double more) HWY_ATTR {
      return hn::Set(floats,
                     static_cast<float>(it * std::abs(it) + more * std::numeric_limits<float>::min()));
    };
    const auto surely = squared(radius - slack_, -1);
    const auto perhaps = squared(radius + slack_, 1);
    const float* const xs = scratch_.x.data();
    const float* const ys = scratch_.y.data();
    const std::uint32_t* const places = scratch_.places.data();
    std::uint32_t* const first = members.data();
    std::uint32_t* end = first;
    auto farthest = hn::Zero(floats);
    for (std::size_t i = 0, count = count_; i < count; i += sieve_width) {
      const auto dx = hn::Sub(hn::LoadU(floats, xs + i), x);
      const auto dy = hn::Sub(hn::LoadU(floats, ys + i), y);
      const auto distance = hn::Add(hn::Mul(dx, dx), hn::Mul(dy, dy));
      const auto place = hn::LoadU(indices, places + i);
      const auto is_near = hn::Le(distance, perhaps);
      farthest = hn::Max(farthest, hn::IfThenElseZero(is_near, distance));
      end += store_kept(
          place, hn::AndNot(hn::Eq(place, hn::Set(indices, observer)), hn::RebindMask(indices, is_near)),
          end);
    }
    if (all_.has_walls() || across_.is_whole || up_.is_whole ||
        !hn::AllTrue(floats, hn::Lt(farthest, surely)))
      end = std::remove_if(
          first, end, [&](std::uint32_t it) { return !all_.sees(own, all_.position(it), squared_reach); });
    return static_cast<std::uint32_t>(end - first);
  }

 private:
  HWY_INLINE void make_room(std::size_t more) const {
    const std::size_t size = count_ + more + Neighborhood::spare_places;
    if (HWY_LIKELY(size <= scratch_.places.size())) return;
    scratch_.x.resize(2 * size);
    scratch_.y.resize(2 * size);
    scratch_.places.resize(2 * size);
  }

  HWY_INLINE void add_run(std::uint32_t first, std::uint32_t count, Point origin) {
    make_room(count);
    const hn::Rebind<float, Doubles> narrow;
    const double* const positions = all_.planes()[0][first].data();
    float* const xs = &scratch_.x[count_];
    float* const ys = &scratch_.y[count_];
    std::uint32_t* const places = &scratch_.places[count_];
    const auto from_origin = [&](hn::Vec<Doubles> it, double start, double scale) HWY_ATTR {
      return hn::DemoteTo(narrow, hn::Mul(hn::Sub(it, hn::Set(Doubles(), start)), hn::Set(Doubles(), scale)));
    };
    const Point scale{across_.scale(), up_.scale()};
    for (std::uint32_t run = 0; run < count; run += sieve_width) {
      hn::StoreU(hn::Add(hn::Iota(indices, 0), hn::Set(indices, first + run)), indices, places + run);
      for (std::size_t i = run; i < run + sieve_width; i += half_width) {
        hn::Vec<Doubles> x;
        hn::Vec<Doubles> y;
        hn::LoadInterleaved2(Doubles(), positions + 2 * i, x, y);
        hn::StoreU(from_origin(x, origin.x, scale.x), narrow, xs + i);
        hn::StoreU(from_origin(y, origin.y, scale.y), narrow, ys + i);
      }
    }
    count_ += count;
  }

  const Neighborhood& all_;
  neighbor_search::Scratch& scratch_;
  double slack_;  // More than any error of a distance in binary32.
  Window across_;
  Window up_;
  std::size_t count_ = 0;
};

void find_neighbors(const Neighborhood& all, language::SpeciesSet species, std::uint32_t first_place,
                    std::span<const double> squared_reach, neighbor_search::Scratch& scratch, Tile& tile) {
  const Space& space = all.space();
  const std::size_t rows = squared_reach.size();
  std::array<double, Tile::most_rows> radii;
  for (std::uint32_t row = 0; row < rows; ++row) {
    const Point at = all.position(first_place + row);
    tile.x[row] = at.x;
    tile.y[row] = at.y;
    radii[row] = std::min(std::sqrt(std::abs(squared_reach[row])), 2 * (space.width + space.height));
  }
  tile.counts = {};
  tile.crosses_an_edge = false;

  // Sharing pays while a step to the next observer adds fewer candidates than a search of its own costs.
  const double near_enough = 2 * all.sources().front().index.strip_height();
  for (std::size_t first = 0, end = 1; first < rows; first = end++) {
    if (squared_reach[first] < 0) continue;
    Box box = Box::around({tile.x[first], tile.y[first]}, 0);
    double radius = radii[first];
    for (; end < rows; ++end) {
      if (squared_reach[end] < 0) continue;
      if (std::abs(tile.x[end] - tile.x[end - 1]) + std::abs(tile.y[end] - tile.y[first]) >
          near_enough + radius)
        break;
      box.widen({tile.x[end], tile.y[end]});
      radius = std::max(radius, radii[end]);
    }
    scratch.sum_of_radii += radius;
    ++scratch.searches;
    Sieve sieve(all, box, radius, scratch);
    sieve.gather(species);
    tile.crosses_an_edge = tile.crosses_an_edge || sieve.crosses_an_edge();
    for (auto row = static_cast<std::uint32_t>(first); row < end; ++row) {
      if (squared_reach[row] >= 0)
        tile.counts[row] =
            sieve.sift(first_place + row, radii[row], squared_reach[row], scratch.members[row]);
    }
  }
  for (const std::uint32_t count : tile.counts) scratch.found += count;
  // A list goes on with earlier places, for which the planes keep their room.
  const std::uint32_t depth = std::ranges::max(tile.counts);
  for (std::size_t row = 0; row < lanes<Wide>; ++row) {
    if (scratch.members[row].size() < depth) scratch.members[row].resize(scratch.places.size());
    tile.members[row] = scratch.members[row].data();
  }
}

}  // namespace
}  // namespace loam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace loam {

HWY_EXPORT(find_neighbors);

neighbor_search::Find* neighbor_search::find(Isa isa) {
  return isa.select(HWY_DISPATCH_TABLE(find_neighbors));
}

}  // namespace loam
#endif
