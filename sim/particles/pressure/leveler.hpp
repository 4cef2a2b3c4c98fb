#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/list.hpp"
#include "sim/particles/pressure/tile.hpp"
#include "sim/particles/pressure/transaction.hpp"

namespace loam {

// A best-first search of the tree: yields a component's surface cells of one kind, in the order that pressure
// takes them. It opens only
// the tiles that it must, so the first cells of an ocean cost what those of a pond do.
class Surface {
 public:
  enum class Kind : std::uint8_t {
    tops,        // Highest first.
    roofed,      // The same.
    open_above,  // The open cells themselves, lowest first.
  };

  // At one height, `direction` is 1 to go from the left and -1 from the right.
  void start(PieceRef component, Kind kind, int up, int direction);
  std::optional<CellCoord> next();

 private:
  // A piece that has not been opened, or some cells of a row.
  struct Entry {
    std::int64_t order;  // No cell of it comes earlier.
    PieceRef piece;
    Mask cells;
    int y;
  };

  static bool is_later(const Entry& one, const Entry& other) { return one.order > other.order; }
  std::int64_t order_of(int height, int x) const;
  int first_of(Mask cells) const;
  void add(const Entry& entry);
  void add_piece(PieceRef piece);
  void open(PieceRef piece);

  Kind kind_ = Kind::tops;
  int up_ = 1;
  int direction_ = 1;
  List<Entry, 512> heap_;
  Entry row_{};
};

// Makes one component's moves for a tick. It sees and changes cells only through its transaction.
class Leveler {
 public:
  Leveler(const ParticleGrid& grid, Transaction& transaction) : grid_(grid), transaction_(transaction) {}

  // Returns the number of moves.
  std::uint64_t level(PieceRef component);

 private:
  // So many cells along a row, from this one.
  struct CellRun {
    CellCoord cell;
    int dx = 0;
    int count = 0;
    int height = 0;

    void shorten() {
      cell.x += dx;
      --count;
    }
  };

  struct End {
    CellCoord cell;
    int side;
    int distance;
    int height;
    int pull;  // It takes if that is above 0, and otherwise gives.
  };

  // Where a component's cells come from, or go to: first its ends, then its surface.
  struct Queue {
    List<CellRun, 512> ends;  // The next is the last.
    Surface surface;
    CellRun current;

    bool advance(int up);
  };

  void collect_ends(PieceRef piece, int up, int top, int low);
  std::int64_t share_among_ends(PieceRef component, std::int64_t cells);
  bool can_give(CellCoord cell, Cell material, int up) const;
  void lift_column(CellCoord foot, Cell material, int up);

  const ParticleGrid& grid_;
  Transaction& transaction_;
  List<End, 512> ends_;
  Queue sources_;
  Queue targets_;
};

}  // namespace loam
