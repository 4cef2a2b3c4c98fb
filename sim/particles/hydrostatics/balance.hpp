// Liquids that lie on each other balance by weight.
//
//     |ooo|   |      A *cover* is a component of lighter liquid that touches this one. The air counts as one
//     |ooo|~~~|      more. Under each, the liquid comes level by itself. Between two, it goes from where it
//     |~~~|~~~|      bears the most to where it bears the least.
//     |~~~~~~~|
//
// What it bears follows from the cover's own surface, so the shape of the vessel does not matter. A move is
// made only if it releases energy, which is why all comes to rest.

#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>

#include "core/list.hpp"
#include "sim/particles/hydrostatics/columns.hpp"

namespace loam {

class Balance {
 public:
  using CoverIndex = std::uint32_t;
  static constexpr CoverIndex air = 0;

  // The cells of a component that lie under air, or those under covers.
  struct Face {
    CellCoord summit;  // The highest, and of those the rightmost.
    int trough;        // The height of the lowest.
    CoverIndex above;  // The summit.
  };

  // A component as its own surface shows it.
  struct Top {
    std::uint64_t id;  // Covers take their turns in this order.
    Cell material;
    int highest;  // Of its cells, if it has no face.
    std::optional<Face> free, covered;
  };

  // The steps, in order. Runs go to the right, and neither their order nor where they are cut matters.
  void start();
  CoverIndex add_cover(const Top& top, const Liquid& beneath);
  // Cells of the liquid, with the way to the cover's.
  void add_sources(CoverIndex cover, CellCoord first, int length, Offset to_cover = {});
  // Open cells. One beside the liquid takes a jet, which goes on to that side.
  void add_targets(CoverIndex cover, CellCoord first, int length, int side = 0);
  // Returns the number of moves, or nothing if all is in balance. At one height, `direction` is 1 to go from
  // the left and -1 from the right.
  std::optional<std::uint64_t> settle(CellAccess& cells, const Liquid& liquid, int direction);

 private:
  struct Cover {
    // The height at which its liquid would stand in an open pipe from a cell that lies under this.
    double level_at(int height, double head) const { return height + weight * (head - height); }

    std::optional<std::uint64_t> id;  // The air has none.
    double weight = 0;                // Of one of its cells, in cells of the liquid beneath.
    // The level of its own surface. While that is uneven, it is taken low to give and high to take.
    double low_head = 0;
    double high_head = 0;
    bool is_trapped = false;
    CellCoord outlet;        // Where it can rise,
    CoverIndex above = air;  // and into what.
  };

  struct Run {
    CoverIndex cover;
    CellCoord first;
    int length;
    Offset way;
    bool is_target;
  };

  // All runs of one cover.
  struct Interface {
    Cover cover;
    std::span<const Run> runs;
    std::optional<int> highest_source;
    std::optional<int> lowest_target;

    double source_level(int height) const { return cover.level_at(height, cover.low_head); }
    // What it displaces goes on top of the cover. Under air, covers keep up with the highest surface.
    double target_level(int height) const {
      if (!cover.id) return std::max(height, highest_source.value_or(height));
      return cover.level_at(height, cover.high_head) + cover.weight;
    }
  };

  struct Place {
    CellCoord cell;
    Offset way;
  };

  void find_interfaces(const Liquid& liquid);
  void list_places(const Liquid& liquid, const Interface& from, const Interface& to, int direction);
  bool make_room(CellAccess& cells, const Liquid& liquid, const Cover& cover, CellCoord cell) const;
  std::uint64_t flatten(CellAccess& cells, const Liquid& liquid, int head);
  std::uint64_t transfer(CellAccess& cells, const Liquid& liquid, const Interface& from, const Interface& to);

  List<Cover, 256> covers_;
  List<Run, 256> runs_;
  List<Interface> interfaces_;
  List<Place, 512> sources_;  // The highest first,
  List<Place, 512> targets_;  // and the lowest.
};

}  // namespace loam
