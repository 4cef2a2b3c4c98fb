#pragma once

#include <optional>
#include <vector>

#include "core/list.hpp"
#include "sim/particles/pressure/tile.hpp"

namespace loam {

// Workers out one kind of a component's surface cells in the order that pressure takes them. It opens only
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

}  // namespace loam
