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
  int roofed = no_high;     // under anything else,
  int vent = no_high;       // and of those, with an open cell beside it.
  int open_above = no_low;  // Of the lowest open cell above the piece,
  int end = no_low;         // and beside it.
  ColumnSpan span;
  ColumnSpan open_span;           // Of its tops and ends.
  ColumnSpan roof_span;           // Of the highest roofed cells.
  ColumnSpan curtain_span;        // Of the open cells behind curtains.
  std::uint8_t falls_beside = 0;  // A bit for the left and one for the right.

  Summary& operator+=(const Summary& more) {
    size += more.size;
    width += more.width;
    first = std::min(first, more.first);
    top = std::max(top, more.top);
    add_roof(more.roofed, more.roof_span);
    vent = std::max(vent, more.vent);
    open_above = std::min(open_above, more.open_above);
    end = std::min(end, more.end);
    span |= more.span;
    open_span |= more.open_span;
    curtain_span |= more.curtain_span;
    falls_beside |= more.falls_beside;
    return *this;
  }

  void add_roof(int height, ColumnSpan columns) {
    if (height > roofed) roof_span = {};
    if (height >= roofed) roof_span |= columns;
    roofed = std::max(roofed, height);
  }

  bool is_jam() const { return rules::is_jam(size, span.right - span.left + 1, falls_beside == 3); }
  bool lets_air_in() const { return top == no_high || (roofed > top && !roof_span.overlaps(open_span)); }
  int highest_source() const { return lets_air_in() ? roofed : std::max(top, vent); }
  int lowest_outlet() const { return std::min(open_above, end); }
  bool is_level() const { return highest_source() <= lowest_outlet(); }
};

// A run of a piece's cells in one row, some of which touch something else.
struct SurfaceRun {
  struct End {
    std::uint8_t column;
    std::uint8_t distance;  // To the open cell beside it, past any curtain. 0 if there is none.
    bool is_spout;
    bool is_at_ledge;  // It counts as one lower.
  };

  Mask tops;
  Mask roofed;
  Mask under_open;
  std::uint32_t next;  // Of the same piece.
  std::uint8_t row;
  std::array<End, 2> ends;  // Left and right.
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
  List<Part, 256> parts;

  void start(CellCoord its_corner, Change its_fluid) {
    corner = its_corner;
    fluid = its_fluid;
    looks_far = false;
    pieces.clear();
    for (List<Port>& side : ports) side.clear();
    surface_runs.clear();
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
