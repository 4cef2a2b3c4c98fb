#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/list.hpp"
#include "sim/particles/hydrostatics/siphon.hpp"
#include "sim/particles/pressure/tile.hpp"
#include "sim/particles/pressure/transaction.hpp"

namespace loam {

// A best-first search of the tree: yields a component's surface cells of one kind, in the order that pressure
// takes them. It opens only the tiles that it must, so the first cells of an ocean cost what those of a pond
// do.
class Surface {
 public:
  enum class Kind : std::uint8_t {
    tops,        // Highest first.
    roofed,      // The same.
    free,        // The same, of the tops and the covered cells.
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

// Makes one component's moves under air. It sees and changes cells only through its transaction.
class Leveler {
 public:
  Leveler(const ParticleGrid& grid, Transaction& transaction) : grid_(grid), transaction_(transaction) {}

  // Returns the number of moves.
  std::uint64_t level(PieceRef component);

 private:
  // So many cells along a row, from this one.
  struct CellRun {
    CellCoord cell;
    int dx = 0;  // 0 for one cell of the surface,
    int count = 0;
    int height = 0;
    int layer = 0;  // and so many have moved in its column.
  };

  // Where a component's cells come from, or go to: first its ends, then its surface. A cell of that which
  // moves uncovers the next in its column, which comes after those as high.
  template <int Rise, int Layers>
  class Queue {
   public:
    void start(PieceRef component, Surface::Kind kind, int up, int direction);
    bool advance();
    void use(bool goes_on = true);

    List<CellRun, 512> ends;  // The next is the last.
    CellRun current;

   private:
    int up_ = 1;
    Surface surface_;
    std::optional<CellCoord> next_;  // It has been taken from the surface.
    List<CellRun, 512> uncovered_;
    std::size_t first_uncovered_ = 0;
  };

  void collect_ends(PieceRef component, int up);
  std::optional<std::int64_t> run_siphon(PieceRef component, const Liquid& liquid);
  std::int64_t share_among_ends(const Liquid& liquid, int top, int low, std::int64_t cells);
  std::int64_t move(const Liquid& liquid, std::int64_t most);
  bool can_give(const Liquid& liquid, CellCoord cell) const;

  const ParticleGrid& grid_;
  Transaction& transaction_;
  List<End, 512> ends_;
  Siphon siphon_;
  Surface free_surface_;
  Queue<-1, rules::sinking_layers> sources_;
  Queue<1, rules::rising_layers> targets_;
};

}  // namespace loam
