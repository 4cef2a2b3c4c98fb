// Observers who stand side by side share one list of candidates. Each sifts it in binary32, with a margin for
// the rounding, and only a close call or a wall needs the exact rule.
//
// On a well filled lattice nothing is sifted, since a stencil lists the members.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/organisms/stages/neighbor_search.cpp"
#include <hwy/foreach_target.h>

#include "core/wide-inl.hpp"
#include "sim/organisms/stages/neighbor_search.hpp"
#include "sim/organisms/stages/stencil-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace loam::HWY_NAMESPACE {
namespace {

constexpr hn::CappedTag<float, 8> floats;
constexpr hn::RebindToUnsigned<decltype(floats)> indices;
constexpr hn::RebindToSigned<decltype(floats)> wholes;
constexpr std::size_t sieve_width = hn::MaxLanes(floats);

// For the bits of a vector's comparison, twice each lane that is set. Adding these is faster than a shuffle.
alignas(64) constexpr auto doubled_lanes = [] {
  std::array<std::array<std::uint8_t, 8>, 256> table{};
  for (std::size_t bits = 0; bits < table.size(); ++bits) {
    std::size_t count = 0;
    for_each_bit(bits, [&](int lane) { table[bits][count++] = static_cast<std::uint8_t>(2 * lane); });
  }
  return table;
}();

HWY_INLINE void make_room(neighbor_search::Scratch& scratch, std::size_t candidates) {
  const std::size_t size = candidates + Neighborhood::spare_places;
  if (HWY_LIKELY(size <= scratch.x.size())) return;
  scratch.x.resize(2 * size);
  scratch.y.resize(2 * size);
  scratch.starts.resize(2 * size / sieve_width);
  for (std::vector<std::uint8_t>& it : std::span(scratch.marks).first(lanes<Wide>))
    it.resize(2 * size / sieve_width);
  for (std::vector<std::uint32_t>& it : std::span(scratch.members).first(lanes<Wide>)) it.resize(2 * size);
}

// How far some observers look along one axis.
struct Stretch {
  HWY_INLINE Stretch(double low_observer, double high_observer, double reach, double world_side, bool wraps)
      : origin(low_observer), low(low_observer - reach), high(high_observer + reach), side(world_side) {
    if (!wraps) return;
    is_whole = 2 * reach >= side;
    if (is_whole) {
      scale = low = 0;
      high = side;
    } else {
      first_copy = high >= side ? -1 : 0;
      last_copy = low <= 0 ? 1 : 0;
    }
  }

  bool crosses_an_edge() const { return is_whole || first_copy != last_copy; }

  double origin, low, high, side;
  bool is_whole = false;  // It goes all around a torus, so this axis rules nobody out.
  double scale = 1;
  int first_copy = 0;
  int last_copy = 0;
};

// The rows of a tile from `first` up to `end`.
struct Observers {
  std::size_t first, end;
  Box box;
  double radius;  // The largest.
};

// Sets the bit of each that lies within the reach. Returns the closest call: as integers, the least of some
// floats is the negative one nearest to 0.
HWY_INLINE hn::Vec<decltype(wholes)> mark_candidates(neighbor_search::Scratch& scratch, std::size_t vectors,
                                                     float x, float y, float negated_reach, std::size_t row) {
  const float* const xs = scratch.x.data();
  const float* const ys = scratch.y.data();
  std::uint8_t* const marks = scratch.marks[row].data();
  auto closest_call = hn::Zero(wholes);
#pragma GCC unroll 2
  for (std::size_t i = 0; i < vectors; ++i) {
    const auto dx = hn::Sub(hn::Set(floats, x), hn::LoadU(floats, xs + i * sieve_width));
    const auto dy = hn::Sub(hn::Set(floats, y), hn::LoadU(floats, ys + i * sieve_width));
    // Exact either way, by the slack.
    const auto excess = hn::MulAdd(dx, dx, hn::MulAdd(dy, dy, hn::Set(floats, negated_reach)));
    closest_call = hn::Min(closest_call, hn::BitCast(wholes, excess));
    hn::StoreMaskBits(floats, hn::Lt(excess, hn::Zero(floats)), marks + i);
  }
  return closest_call;
}

// Returns how many there are. In one loop with the marking, each store would wait for its comparison.
HWY_INLINE std::uint32_t list_marked(neighbor_search::Scratch& scratch, std::size_t vectors,
                                     std::size_t row) {
  const std::uint8_t* const marks = scratch.marks[row].data();
  const std::uint32_t* const starts = scratch.starts.data();
  std::uint32_t* const members = scratch.members[row].data();
  std::size_t count = 0;
#pragma GCC unroll 2
  for (std::size_t i = 0; i < vectors; ++i) {
    const std::size_t bits = marks[i];
    const auto kept = hn::LoadU(hn::Rebind<std::uint8_t, decltype(indices)>(), doubled_lanes[bits].data());
    hn::StoreU(hn::Add(hn::PromoteTo(indices, kept), hn::Set(indices, starts[i])), indices, members + count);
    count += hwy::PopCount(bits);
  }
  return static_cast<std::uint32_t>(count);
}

class Sieve {
 public:
  HWY_INLINE Sieve(const Neighborhood& all, std::uint32_t first_place, const Observers& observers,
                   neighbor_search::Scratch& scratch)
      : all_(all),
        first_place_(first_place),
        rows_(observers),
        scratch_(scratch),
        slack_((rows_.radius + rows_.box.size().x + rows_.box.size().y) * 0x1p-21 +
               all.space().padded(0) * 4),
        across_(rows_.box.low.x, rows_.box.high.x, (rows_.radius + slack_) * 1.001, all.space().width,
                all.space().wraps),
        up_(rows_.box.low.y, rows_.box.high.y, (rows_.radius + slack_) * 1.001, all.space().height,
            all.space().wraps) {
    own_candidates_.fill(none);
  }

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
                if (columns == 0 && rows == 0) find_themselves(source.first_place + first, end - first);
                add_run(source.first_place + first, end - first,
                        along({across_.origin, up_.origin}, shift, 1));
              });
        }
      }
    }
  }

  // Lists the candidates that each may see. Returns whether it surely does.
  HWY_NOINLINE bool sift(std::span<const double> radii, language::Tile& tile) const {
    const auto squared = [&](double radius, double side) {
      const double it = radius + side * slack_;
      return static_cast<float>(it * std::abs(it) + side * std::numeric_limits<float>::min());
    };
    std::array<std::array<float, lanes<Wide>>, 3> own;  // For all rows, so that this loop is vector code.
    for (std::size_t row = 0; row < lanes<Wide>; ++row) {
      own[0][row] = static_cast<float>((tile.x[row] - across_.origin) * across_.scale);
      own[1][row] = static_cast<float>((tile.y[row] - up_.origin) * up_.scale);
      own[2][row] = -squared(radii[row], 1);
    }
    auto closest_call = hn::Zero(wholes);
    for (std::size_t row = rows_.first; row < rows_.end; ++row) {
      if (radii[row] < 0 || count_ == 0) continue;
      closest_call = hn::Min(closest_call, mark_candidates(scratch_, count_ / sieve_width, own[0][row],
                                                           own[1][row], own[2][row], row));
    }
    for (std::size_t row = rows_.first; row < rows_.end; ++row) {
      if (radii[row] < 0 || count_ == 0) continue;
      if (const std::size_t itself = own_candidates_[row]; itself != none)
        scratch_.marks[row][itself / sieve_width] &= static_cast<std::uint8_t>(~(1U << itself % sieve_width));
      tile.counts[row] = list_marked(scratch_, count_ / sieve_width, row);
    }
    const auto margin =
        hn::BitCast(wholes, hn::Set(floats, 2 * (squared(rows_.radius, -1) - squared(rows_.radius, 1))));
    return !across_.is_whole && !up_.is_whole && hn::AllTrue(wholes, hn::Gt(closest_call, margin));
  }

 private:
  static constexpr std::size_t none = ~std::size_t{0};

  HWY_INLINE void find_themselves(std::size_t first, std::size_t count) {
    for (std::size_t place = std::max(first, first_place_ + rows_.first);
         place < std::min(first + count, first_place_ + rows_.end); ++place)
      own_candidates_[place - first_place_] = count_ + (place - first);
  }

  // Each run fills whole vectors.
  HWY_INLINE void add_run(std::uint32_t first, std::uint32_t count, Point origin) {
    make_room(scratch_, count_ + count);
    const hn::Rebind<float, Doubles> narrow;
    const double* const positions = all_.planes()[0][first].data();
    float* const xs = &scratch_.x[count_];
    float* const ys = &scratch_.y[count_];
    std::uint32_t* const starts = &scratch_.starts[count_ / sieve_width];
    const auto from_origin = [&](hn::Vec<Doubles> it, double start, double scale) HWY_ATTR {
      return hn::DemoteTo(narrow, hn::Mul(hn::Sub(it, hn::Set(Doubles(), start)), hn::Set(Doubles(), scale)));
    };
    const Point scale{across_.scale, up_.scale};
    for (std::size_t run = 0; run < count; run += sieve_width) {
      starts[run / sieve_width] = static_cast<std::uint32_t>(2 * (first + run));
      for (std::size_t i = 0; i < sieve_width; i += half_width) {
        hn::Vec<Doubles> x;
        hn::Vec<Doubles> y;
        hn::LoadInterleaved2(Doubles(), positions + 2 * (run + i), x, y);
        hn::StoreU(from_origin(x, origin.x, scale.x), narrow, xs + run + i);
        hn::StoreU(from_origin(y, origin.y, scale.y), narrow, ys + run + i);
      }
    }
    hn::StoreU(hn::Set(floats, std::numeric_limits<float>::infinity()), floats, xs + count);
    count_ += (count + sieve_width - 1) / sieve_width * sieve_width;
  }

  const Neighborhood& all_;
  std::size_t first_place_;
  Observers rows_;
  neighbor_search::Scratch& scratch_;
  double slack_;  // More than any error of a distance in binary32.
  Stretch across_;
  Stretch up_;
  std::size_t count_ = 0;
  std::array<std::size_t, language::Tile::most_rows> own_candidates_;
};

// Sharing pays while a step to the next observer adds fewer candidates than a search of its own costs.
HWY_INLINE Observers observers_from(std::size_t first, const language::Tile& tile,
                                    std::span<const double> radii, double near_enough) {
  Observers it{first, first + 1, Box::around({tile.x[first], tile.y[first]}, 0), radii[first]};
  for (; it.end < radii.size(); ++it.end) {
    const Point next{tile.x[it.end], tile.y[it.end]};
    if (std::abs(next.x - tile.x[it.end - 1]) + std::abs(next.y - tile.y[first]) > near_enough + it.radius)
      break;
    if (radii[it.end] >= 0) it.box.widen(next);
    it.radius = std::max(it.radius, radii[it.end]);
  }
  return it;
}

HWY_INLINE void drop_unseen(const Neighborhood& all, std::size_t row, double squared_reach,
                            neighbor_search::Scratch& scratch, language::Tile& tile) {
  const auto members = std::span(scratch.members[row]).first(tile.counts[row]);
  const auto is_unseen = [&](std::uint32_t it) {
    return !all.sees({tile.x[row], tile.y[row]}, all.position(it / 2), squared_reach);
  };
  tile.counts[row] -= static_cast<std::uint32_t>(std::ranges::remove_if(members, is_unseen).size());
}

HWY_NOINLINE void find_by_sifting(const Neighborhood& all, language::SpeciesSet species,
                                  std::uint32_t first_place, std::span<const double> squared_reach,
                                  neighbor_search::Scratch& scratch, language::Tile& tile) {
  // Both run past the last row, where there is room.
  std::array<double, lanes<Wide>> radii;
  const Wide reach = load<Wide>(squared_reach, 0);
  store(radii, 0,
        choose(reach >= 0, least(sqrt(abs(reach)), 2 * (all.space().width + all.space().height)), -1));
  for (std::size_t row = 0; row < squared_reach.size();) {
    if (radii[row] < 0) {
      ++row;
      continue;
    }
    const Observers observers = observers_from(row, tile, std::span(radii).first(squared_reach.size()),
                                               2 * all.sources().front().index.strip_height());
    scratch.sum_of_radii += observers.radius;
    ++scratch.searches;
    Sieve sieve(all, first_place, observers, scratch);
    sieve.gather(species);
    tile.crosses_an_edge = tile.crosses_an_edge || sieve.crosses_an_edge();
    const bool is_sure = sieve.sift(radii, tile) && !all.has_walls();
    for (row = is_sure ? observers.end : row; row < observers.end; ++row)
      drop_unseen(all, row, squared_reach[row], scratch, tile);
  }
}

HWY_NOINLINE void find_by_cells(const Neighborhood& all, language::SpeciesSet species,
                                std::span<const double> squared_reach, neighbor_search::Scratch& scratch,
                                language::Tile& tile) {
  const neighbor_search::Stencil& stencil = scratch.stencil;
  int widest = -1;
  for (const Neighborhood::Source& source : all.sources()) {
    if ((species >> source.population.index & 1) == 0) continue;
    const StencilSearch search(source);
    for (std::size_t row = 0; row < squared_reach.size(); ++row) {
      if (squared_reach[row] < 0) continue;
      const auto whole_reach = static_cast<int>(squared_reach[row]);
      if (HWY_UNLIKELY(whole_reach != stencil.squared_reach)) {
        shape_stencil(scratch.stencil, whole_reach, all.space());
        make_room(scratch, all.sources().size() * stencil.runs.size() * longest_stencil_run);
      }
      widest = std::max(widest, stencil.radius);
      std::uint32_t* const members = scratch.members[row].data();
      std::uint32_t* end = members + tile.counts[row];
      const CellCoord own{static_cast<int>(tile.x[row]), static_cast<int>(tile.y[row])};
      if (search.is_inside(own, stencil.radius)) {
        end = search.inside(stencil, own, end);
      } else {
        end = StencilSearch(search).at_an_edge(stencil, own, end);
        tile.crosses_an_edge = all.space().wraps;
      }
      tile.counts[row] = static_cast<std::uint32_t>(end - members);
    }
  }
  for (std::size_t row = 0; all.has_walls() && row < squared_reach.size(); ++row)
    drop_unseen(all, row, squared_reach[row], scratch, tile);
  if (widest < 0) return;
  scratch.sum_of_radii += widest;
  ++scratch.searches;
}

void find_neighbors(const Neighborhood& all, language::SpeciesSet species, std::uint32_t first_place,
                    std::span<const double> squared_reach, neighbor_search::Scratch& scratch,
                    language::Tile& tile) {
  for (std::uint32_t row = 0; row < lanes<Wide>; row += half_width) {
    hn::Vec<Doubles> x;
    hn::Vec<Doubles> y;
    hn::LoadInterleaved2(Doubles(), all.planes()[0][first_place + row].data(), x, y);
    hn::StoreU(x, Doubles(), &tile.x[row]);
    hn::StoreU(y, Doubles(), &tile.y[row]);
  }
  tile.counts = {};
  tile.crosses_an_edge = false;

  const double limit = all.stencil_limit();
  if (std::ranges::all_of(squared_reach, [&](double it) { return it < limit; })) {
    find_by_cells(all, species, squared_reach, scratch, tile);
  } else {
    find_by_sifting(all, species, first_place, squared_reach, scratch, tile);
  }
  for (std::size_t row = 0; row < lanes<Wide>; ++row) scratch.found += tile.counts[row];
  // A list goes on with earlier places, for which the planes keep their room.
  for (std::size_t row = 0; row < lanes<Wide>; ++row) tile.members[row] = scratch.members[row].data();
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
