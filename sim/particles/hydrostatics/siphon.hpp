// Liquid that falls down a full pipe leaves a void behind, and no air. The component beside it fills that
// from its free surface, even uphill.
//
//     #######
//     #~~~~v#     v  the void
//     #~##:#      :  falling liquid
//    ~#~##:#
//    ~~~~#:#      The pipe is full if, down to below the surface, nothing leads out of it and it
//    #####:       holds more liquid than air.

#pragma once

#include <cstdint>
#include <span>

#include "core/bitmap.hpp"
#include "core/list.hpp"
#include "sim/particles/hydrostatics/columns.hpp"

namespace loam {

// A cell of a component with an open one to its side.
struct End {
  CellCoord open() const { return cell + Offset{side * distance, 0}; }

  CellCoord cell;
  int side;
  int distance;  // Above 1 behind a curtain of falling liquid.
  int height;    // One less at a ledge, so that even a puddle of one layer runs off there.
  bool is_roofed;
  bool is_spout;  // A hole in a wall, which takes at any height.
};

class Siphon {
 public:
  // Of a component that is not level, and has a free surface.
  struct Shape {
    std::span<const End> ends;  // In any order.
    int surface;                // The height of that.
    CellCoord crest;            // The leftmost of the highest under a roof, if that is above the surface.
  };

  // Voids are filled from no further below the surface than this.
  static constexpr int deepest_source = 1;

  // Returns false if air gets in at an inlet. Otherwise it has found the voids, if there are any.
  bool holds(CellAccess& cells, const Liquid& liquid, const Shape& shape, int direction);
  // The lowest first, and then by direction.
  std::span<const CellCoord> voids() const { return voids_; }

 private:
  struct Window {
    int left, right;
    int lowest, highest;  // Heights.
  };

  bool flood(const Liquid& liquid, CellCoord start, Window window, auto is_part);
  void add_void(CellAccess& cells, const Liquid& liquid, CellCoord start, int surface);
  bool is_spent(CellAccess& cells, const Liquid& liquid, const Shape& shape, int inlet);

  Bitmap is_flooded_;
  List<CellCoord> flooded_;
  List<CellCoord> voids_;
};

}  // namespace loam
