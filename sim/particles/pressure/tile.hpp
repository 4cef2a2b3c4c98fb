// What pressure knows of a *tile*, a rectangle of chunks. A *piece* is the part of a connected component that
// lies in it, and *ports* say where pieces cross its sides. reference/pressure_rule.cpp explains tops and
// ends.
//
// Heights count upward for a liquid, and downward for a light gas. "Above" follows them.

#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <utility>

#include "core/isa.hpp"
#include "core/list.hpp"
#include "sim/particles/grid/constants.hpp"
#include "sim/particles/grid/particle_grid.hpp"

namespace loam {

inline constexpr int no_high = std::numeric_limits<int>::min();
inline constexpr int no_low = std::numeric_limits<int>::max();
inline constexpr std::uint32_t no_index = std::numeric_limits<std::uint32_t>::max();

// From the leftmost of some cells to the rightmost.
struct ColumnSpan {
  int left = no_low;
  int right = no_high;

  static ColumnSpan of(Mask columns, int first_x) {
    if (columns == 0) return {};
    return {first_x + std::countr_zero(columns), first_x + last_column - std::countl_zero(columns)};
  }

  friend bool operator==(ColumnSpan, ColumnSpan) = default;
  bool overlaps(ColumnSpan other) const { return left <= other.right && other.left <= right; }
  void operator|=(ColumnSpan more) { *this = {std::min(left, more.left), std::max(right, more.right)}; }
};

// Enough about a piece to tell whether its component is level, and to find the cells that matter if it is
// not.
struct Summary {
  std::int64_t size = 0;
  std::int64_t width = 0;  // Cells with none of the component above them.
  std::uint64_t first = std::numeric_limits<std::uint64_t>::max();  // Its least y << 32 | x.
  int top = no_high;        // Of the highest cell under air or falling liquid,
  int roofed = no_high;     // under anything that does not give way,
  int vent = no_high;       // and of those, with an open cell beside it.
  int open_above = no_low;  // Of the lowest open cell above the piece,
  int end = no_low;         // and beside it.
  int lowest_covered = no_low;
  // The height and then the greatest x of the highest cell under an open one, and of that under a cover.
  std::pair<int, int> summit{no_high, 0};
  std::pair<int, int> covered{no_high, 0};
  ColumnSpan span;
  ColumnSpan open_span;     // Of its tops, covered cells and ends, and where a curtain touches it.
  ColumnSpan roof_span;     // Of the highest roofed cells.
  ColumnSpan curtain_span;  // Of the open cells behind curtains.
  ColumnSpan fall_span;  // From the first column that matter falls to the left of, to the last on the right.
  bool may_be_sucked = false;  // A vent has nothing at rest beneath its open cell.
  bool is_covered = false;     // It touches a component that it bears,
  bool is_cover = false;       // or one that bears it.

  Summary& operator+=(const Summary& more) {
    size += more.size;
    width += more.width;
    first = std::min(first, more.first);
    top = std::max(top, more.top);
    add_roof(more.roofed, more.roof_span);
    vent = std::max(vent, more.vent);
    open_above = std::min(open_above, more.open_above);
    end = std::min(end, more.end);
    summit = std::max(summit, more.summit);
    lowest_covered = std::min(lowest_covered, more.lowest_covered);
    covered = std::max(covered, more.covered);
    span |= more.span;
    open_span |= more.open_span;
    curtain_span |= more.curtain_span;
    fall_span |= more.fall_span;
    may_be_sucked |= more.may_be_sucked;
    is_covered |= more.is_covered;
    is_cover |= more.is_cover;
    return *this;
  }

  void add_roof(int height, ColumnSpan columns) {
    if (height > roofed) roof_span = {};
    if (height >= roofed) roof_span |= columns;
    roofed = std::max(roofed, height);
  }

  bool is_jam() const { return rules::is_jam(size, span.right - span.left + 1, fall_span == span); }
  int surface() const { return std::max(top, covered.first); }
  bool lets_air_in() const {
    return surface() == no_high || (roofed > surface() && !roof_span.overlaps(open_span));
  }
  int highest_source() const { return lets_air_in() ? roofed : std::max(top, vent); }
  int lowest_outlet() const { return std::min(open_above, end); }
  // Under air. A lone cell stays put.
  bool is_uneven() const {
    return (highest_source() > lowest_outlet() || (may_be_sucked && covered.first != no_high)) && !is_jam() &&
           size > 1;
  }
};

// A run of a piece's cells in one row, some of which touch something else.
struct SurfaceRun {
  struct End {
    std::uint8_t column;
    std::uint8_t distance;  // To the open cell beside it, past any curtain. 0 if there is none.
    bool is_roofed;
    bool is_spout;
    bool is_at_ledge;  // It counts as one lower.
  };

  Mask tops;
  Mask roofed;
  Mask covered;
  Mask under_open;     // Of the tops.
  std::uint32_t next;  // Of the same piece.
  std::uint8_t row;
  std::array<End, 2> ends;  // Left and right.
};

// A run of a piece's cells in one row, some of which touch a component of another liquid.
struct ContactRun {
  Mask cells;
  std::uint32_t next;  // Of the same piece.
  std::uint16_t piece;
  std::uint8_t row;
};

struct Tile;

struct PieceRef {
  const Tile* tile;
  std::uint32_t index;
};

// A piece of a smaller tile.
struct Part {
  PieceRef piece;
  std::uint32_t next;  // Of the same larger piece.
};

struct Piece {
  Summary summary;
  std::uint32_t first_item = no_index;  // In a chunk a SurfaceRun, and in a larger tile a Part.
  std::uint32_t first_contact = no_index;
  mutable PieceRef whole{};               // If it continues: what it is part of, in the tile above.
  mutable std::uint64_t listed_tick = 0;  // The last in which it was listed for pressure.
  Cell material = 0;
  bool continues = false;  // Beyond the tile. If not, it is a whole component.
};

// So many cells along a side where a component goes on, all of one piece. The tile across that side lists the
// same cells in the same order. An ocean's side is one port at any size.
struct Port {
  std::uint32_t piece;
  std::uint32_t cells;
};

struct Tile {
  enum Side : std::uint8_t { left, right, bottom, top };
  static constexpr std::array sides{left, right, bottom, top};

  CellCoord corner;
  int width = 0;
  bool looks_far = false;  // Its labeling has looked past a curtain of falling liquid.
  Change fluid;            // Of a chunk: at least the rows and columns of its pieces.
  std::span<const Piece> pieces;
  std::array<std::span<const Port>, 4> ports;
  std::span<const SurfaceRun> surface_runs;
  std::span<const ContactRun> contact_runs;  // By row.
  std::span<const Part> parts;
  std::span<std::byte> memory;  // Of those.

  bool is_chunk() const { return parts.empty(); }
  bool has_ports() const {
    return std::ranges::any_of(ports, [](const auto& side) { return !side.empty(); });
  }
};

// A tile while a job works it out.
struct TileBuilder {
  CellCoord corner;
  bool looks_far = false;
  Change fluid;
  List<Piece, 256> pieces;
  std::array<List<Port>, 4> ports;
  List<SurfaceRun, 1024> surface_runs;
  List<ContactRun, 256> contact_runs;
  List<Part, 256> parts;

  void start(CellCoord its_corner, Change its_fluid) {
    corner = its_corner;
    fluid = its_fluid;
    looks_far = false;
    pieces.clear();
    for (List<Port>& side : ports) side.clear();
    surface_runs.clear();
    contact_runs.clear();
    parts.clear();
  }

  void add_port(Tile::Side side, Port port) {
    pieces[port.piece].continues = true;
    if (!ports[side].empty() && ports[side].back().piece == port.piece) {
      ports[side].back().cells += port.cells;
    } else {
      ports[side].push_back(port);
    }
  }
};

inline const Piece& piece_of(PieceRef ref) { return ref.tile->pieces[ref.index]; }

// Calls visit(tile, piece) for the pieces in chunks that make this one up. It skips all that fail the test.
void for_each_leaf(PieceRef ref, auto test, auto visit) {
  const Piece& piece = piece_of(ref);
  if (!test(piece.summary)) return;
  if (ref.tile->is_chunk()) return visit(*ref.tile, piece);
  for (std::uint32_t part = piece.first_item; part != no_index; part = ref.tile->parts[part].next)
    for_each_leaf(ref.tile->parts[part].piece, test, visit);
}

// Calls visit(run, first) for the surface runs of such pieces, with the first cell of the chunk's row.
void for_each_surface_run(PieceRef ref, auto test, auto visit) {
  for_each_leaf(ref, test, [&](const Tile& tile, const Piece& piece) {
    for (std::uint32_t run = piece.first_item; run != no_index; run = tile.surface_runs[run].next)
      visit(tile.surface_runs[run], tile.corner + Offset{0, tile.surface_runs[run].row});
  });
}

// Union-find with path halving. The least of each set stands for it.
template <class Index>
Index root_of(Index* parents, Index index) {
  while (parents[index] != index) index = parents[index] = parents[parents[index]];
  return index;
}

template <class Index>
void unite(Index* parents, Index one, Index other) {
  one = root_of(parents, one);
  other = root_of(parents, other);
  parents[std::max(one, other)] = std::min(one, other);
}

// labeling.cpp: finds the pieces in those rows of a chunk that its tile names. It reads the chunks around.
// Returns whether a droplet may be waiting for its turn.
using LabelKernel = bool(const ParticleGrid& grid, ChunkCoord chunk, bool with_droplets, TileBuilder& tile);

LabelKernel* label_kernel_for(Isa isa);

}  // namespace loam
