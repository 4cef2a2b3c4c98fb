#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/organisms/senses/cell_search.cpp"
#include <hwy/foreach_target.h>

#include <optional>

#include "sim/organisms/coupling/bit_plane-inl.hpp"
#include "sim/organisms/coupling/field_of_view.hpp"
#include "sim/organisms/senses/cell_search.hpp"
#include "sim/organisms/stores/lanes-inl.hpp"
#include "sim/organisms/stores/space.hpp"

HWY_BEFORE_NAMESPACE();
namespace loam::HWY_NAMESPACE {
namespace {

// With both corners.
struct Window {
  CellCoord low, high;

  int width() const { return high.x - low.x + 1; }
  int height() const { return high.y - low.y + 1; }
  Window within(const Window& other) const {
    return {{std::max(low.x, other.low.x), std::max(low.y, other.low.y)},
            {std::min(high.x, other.high.x), std::min(high.y, other.high.y)}};
  }
};

// The best cell so far.
class Finder {
 public:
  Finder(const Habitat& habitat, Point from, double radius, Dice priorities)
      : habitat_(habitat),
        view_(&habitat, from, radius),
        from_(from),
        priorities_(priorities),
        farthest_(radius * radius) {}
  Finder(const Habitat& habitat, const Path& path, double reach, Dice priorities)
      : Finder(habitat, path.end(), (reach + path.extent()) * (1 + 0x1p-20), priorities) {
    view_ = {nullptr, from_, 0};
    path_ = &path;
    reach_ = reach;
    bounds_ = path.bounds(reach + 1);
  }

  Point from() const { return from_; }
  double farthest() const { return farthest_; }
  bool may_be_best(CellCoord cell) const { return distance_to(cell) <= farthest_; }
  // It holds all that may be. Its cells are those whose centers lie in a box.
  Window window() const {
    const auto [low, high] =
        Box::around(from_, std::sqrt(farthest_) + 1e-6).within(path_ ? bounds_ : view_.bounds());
    const auto cell = [](double place, int side) {
      return static_cast<int>(std::min<double>(std::max(place, 0.0), side));
    };
    const CellGrid& cells = habitat_.cells();
    return {{cell(low.x + 0.5, cells.width()), cell(low.y + 0.5, cells.height())},
            {cell(high.x + 0.5, cells.width()) - 1, cell(high.y + 0.5, cells.height()) - 1}};
  }

  void offer(CellCoord cell) {
    const double distance = distance_to(cell);
    const auto priority = [&](CellCoord it) {
      return priorities_.with(std::int64_t{it.y} << 32 | it.x).bits();
    };
    const bool loses_tie = best_ && distance == farthest_ && priority(cell) > priority(*best_);
    if (distance > farthest_ || loses_tie || !can_see(cell)) return;
    best_ = cell;
    farthest_ = distance;
  }

  const std::optional<CellCoord>& best() const { return best_; }

 private:
  double distance_to(CellCoord cell) const { return squared_length(Habitat::offset_to(cell, from_)); }
  bool can_see(CellCoord cell) {
    if (path_ == nullptr) return view_.sees(cell);
    return path_->reaches(Habitat::center_of(cell), reach_,
                          [&](Point from) { return habitat_.is_in_view(from, cell); });
  }

  const Habitat& habitat_;
  const Path* path_ = nullptr;
  double reach_ = 0;
  Box bounds_;
  FieldOfView view_;
  Point from_;
  Dice priorities_;
  double farthest_;  // Squared.
  std::optional<CellCoord> best_;
};

// Lets search(finder) find a cell for each of these lanes.
HWY_INLINE LaneSet search_each(const cell_search::Query& query, const LaneSet& lanes,
                               Column<CellCoord>& found, auto search) {
  LaneSet finders;
  const auto run = [&](std::size_t lane, Finder&& finder) HWY_ATTR {
    search(finder);
    found[lane] = finder.best().value_or(CellCoord{});
    finders.insert(lane, bits(finder.best().has_value()));
  };
  for (const std::size_t lane : LaneList(lanes)) {
    if (query.paths) {
      run(lane, {query.sought.habitat, (*query.paths)[lane], query.radius[lane], query.priorities});
    } else {
      run(lane, {query.sought.habitat, query.positions[lane], query.radius[lane], query.priorities});
    }
  }
  return finders;
}

LaneSet nearest_cell_plainly(const cell_search::Query& query, Column<CellCoord>& found) {
  return search_each(query, LaneSet().others(query.positions.count), found, [&](Finder& finder) {
    const auto [low, high] = finder.window();
    for (int y = low.y; y <= high.y; ++y) {
      for (int x = low.x; x <= high.x; ++x) {
        if (query.sought.materials[query.sought.habitat.cells()[{x, y}]] != 0) finder.offer({x, y});
      }
    }
  });
}

constexpr int tile_side = 24;  // So many bits convert to binary32 exactly.

// The rows of a small patch of cells, as bits.
struct Tile {
  int height;
  std::array<BitPlane::Word, tile_side> rows;

  // All cells that can be within the radius of any point in the cell at its middle.
  static Tile disc(double radius) {
    const auto cells_within = [](double distance) { return static_cast<int>(2 * distance + 1) / 2; };
    const int half = cells_within(radius);
    Tile disc{2 * half + 1, {}};
    for (int row = 0; row < disc.height; ++row) {
      const double dy = std::max(std::abs(row - half) - 0.5, 0.0);
      const int across = cells_within(std::sqrt(std::max(radius * radius - dy * dy, 0.0)));
      disc.rows[row] = ((2U << 2 * across) - 1) << (half - across);
    }
    return disc;
  }
  static Tile box(int width, int height) {
    Tile box{height};
    std::fill_n(box.rows.begin(), height, (1U << width) - 1);
    return box;
  }

  // Those of its cells that are set in the plane, if its corner lies there.
  HWY_INLINE Words shared_with(const BitPlane& plane, CellCoord corner, int row) const {
    return hn::And(patch_at(plane, corner + Offset{0, row}), hn::LoadU(word_tag, &rows[row]));
  }
  HWY_INLINE bool meets(const BitPlane& plane, CellCoord corner) const {
    Words any = words(0);
    for (int row = 0; row < height; row += rows_per_vector)
      any = hn::Or(any, shared_with(plane, corner, row));
    return has_any(any);
  }
};

// Offers them nearest first. A key is a squared distance in binary32, whose last bits name the cell.
HWY_INLINE void search_tile(const BitPlane& plane, CellCoord corner, const Tile& tile, Finder& finder) {
  constexpr std::uint32_t name_bits = 1023;
  const hn::RebindToSigned<decltype(word_tag)> key_tag;
  std::array<BitPlane::Word, tile_side> untried;
  for (int row = 0; row < tile.height; row += rows_per_vector)
    hn::StoreU(tile.shared_with(plane, corner, row), word_tag, &untried[row]);
  const Point to_corner = Habitat::offset_to(corner, finder.from());
  const Words on_left =
      words((1U << std::min(std::max(static_cast<int>(1 - to_corner.x), 0), tile_side)) - 1);
  for (;;) {
    auto least = hn::Set(key_tag, std::numeric_limits<std::int32_t>::max());
    Floats dy = hn::Add(hn::Iota(float_tag, 0), floats(to_corner.y));
    Words row_name = hn::ShiftLeft<5>(hn::Iota(word_tag, 0));
    for (int row = 0; row < tile.height; row += rows_per_vector) {
      const auto enter_highest = [&](Words bits) HWY_ATTR {
        const Floats number = hn::ConvertTo(float_tag, hn::BitCast(key_tag, bits));
        const Words column = hn::Sub(hn::ShiftRight<23>(hn::BitCast(word_tag, number)), words(127));
        const Floats dx =
            hn::Add(hn::ConvertTo(float_tag, hn::BitCast(key_tag, column)), floats(to_corner.x));
        const Words distance =
            hn::AndNot(words(name_bits), hn::BitCast(word_tag, hn::Add(hn::Mul(dx, dx), hn::Mul(dy, dy))));
        // Without a bit the column is negative, which makes the key no number.
        least = hn::Min(least,
                        hn::BitCast(key_tag, hn::And(hn::Or3(distance, row_name, column), words(~0U >> 1))));
      };
      const Words bits = hn::LoadU(word_tag, &untried[row]);
      const Words right = hn::AndNot(on_left, bits);
      enter_highest(hn::And(on_left, bits));
      enter_highest(hn::And(right, hn::Sub(words(0), right)));
      dy = hn::Add(dy, floats(rows_per_vector));
      row_name = hn::Add(row_name, words(rows_per_vector << 5));
    }
    const auto key = static_cast<std::uint32_t>(hn::GetLane(hn::MinOfLanes(key_tag, least)));
    if (!(std::bit_cast<float>(key) <= finder.farthest() * 1.001 + 1e-3)) return;
    const Offset offset{static_cast<int>(key % 32), static_cast<int>((key & name_bits) / 32)};
    untried[offset.dy] ^= 1U << offset.dx;
    finder.offer(corner + offset);
  }
}

bool has_chunk_in(const jobs::ChunkSet& chunks, const Window& window) {
  const ChunkCoord low = window.low.chunk();
  const ChunkCoord high = window.high.chunk();
  for (int word = low.y / 64; word <= high.y / 64; ++word) {
    const Mask rows =
        all_bits << std::max(low.y - 64 * word, 0) & all_bits >> std::max(64 * word + 63 - high.y, 0);
    for (int x = low.x; x <= high.x; ++x) {
      if ((chunks.word(x, word) & rows) != 0) return true;
    }
  }
  return false;
}

// It halves the window, and takes the nearer half first. `chunks` may be null, or are those worth a look.
void search_window(const BitPlane& plane, const jobs::ChunkSet* chunks, Window window, Finder& finder) {
  window = window.within(finder.window());
  if (std::min(window.width(), window.height()) <= 0) return;
  const CellCoord own = Habitat::cell_at(finder.from());
  const CellCoord nearest{std::clamp(own.x, window.low.x, window.high.x),
                          std::clamp(own.y, window.low.y, window.high.y)};
  if (!finder.may_be_best(nearest) || (chunks != nullptr && !has_chunk_in(*chunks, window))) return;
  if (std::max(window.width(), window.height()) <= tile_side) {
    search_tile(plane, window.low, Tile::box(window.width(), window.height()), finder);
    return;
  }
  const auto axis = window.width() > window.height() ? &CellCoord::x : &CellCoord::y;
  const int middle = (window.low.*axis + window.high.*axis) / 2;
  std::array halves{window, window};
  halves[0].high.*axis = middle;
  halves[1].low.*axis = middle + 1;
  if (own.*axis > middle) std::swap(halves[0], halves[1]);
  for (const Window& half : halves) search_window(plane, chunks, half, finder);
}

// No search of the block goes further.
double widest_radius(const cell_search::Query& query) {
  double widest = 0;
  for (std::size_t lane = 0; lane < query.positions.count; ++lane)
    widest = std::max(widest, query.radius[lane]);
  return (widest + (query.paths ? query.paths->longest() : 0)) * (1 + 0x1p-19) + 1e-6;
}

// One tile around each organism is mostly enough, and mostly empty.
LaneSet nearest_cell_tuned(const cell_search::Query& query, Column<CellCoord>& found) {
  if (!query.sought.habitat.holds_any_of(query.sought.materials)) return {};
  const SoughtPlanes& planes = *query.sought.planes;
  constexpr double tile_radius = tile_side / 2.0 - 0.51;
  const double radius = widest_radius(query);
  const Tile disc = Tile::disc(std::min(radius, tile_radius));
  const auto corner_for = [&](Point it) {
    return Habitat::cell_at(it) + Offset{-disc.height / 2, -disc.height / 2};
  };
  const bool looks_further = radius > tile_radius;
  const LaneSet lanes = lanes_where<1>(query.positions.count, [&](std::size_t lane) HWY_ATTR {
    return bits(looks_further || disc.meets(planes.all, corner_for(query.positions[lane])));
  });
  return search_each(query, lanes, found, [&](Finder& finder) HWY_ATTR {
    // A buried cell is only seen from within, where a digger's path may lead.
    const bool takes_all = query.paths != nullptr || planes.all.contains(Habitat::cell_at(finder.from()));
    search_tile(takes_all ? planes.all : planes.exposed, corner_for(finder.from()), disc, finder);
    if (looks_further && finder.farthest() >= tile_radius * tile_radius)
      search_window(query.paths ? planes.all : planes.exposed, query.paths ? nullptr : &planes.chunks,
                    finder.window(), finder);
  });
}

}  // namespace
}  // namespace loam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace loam {

HWY_EXPORT(nearest_cell_tuned);

cell_search::Nearest* cell_search::nearest(KernelChoice choice) {
  return choice.pick(HWY_STATIC_DISPATCH(nearest_cell_plainly), HWY_DISPATCH_TABLE(nearest_cell_tuned));
}

}  // namespace loam
#endif
