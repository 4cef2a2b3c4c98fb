// The first step of labeling a chunk: from cells to masks, and from those to runs.

#if defined(LOAM_FLUID_MASKS_INL) == defined(HWY_TARGET_TOGGLE)  // Once for each instruction set.
#ifdef LOAM_FLUID_MASKS_INL
#undef LOAM_FLUID_MASKS_INL
#else
#define LOAM_FLUID_MASKS_INL
#endif

#include <array>

#include "sim/particles/grid/row_vectors-inl.hpp"
#include "sim/particles/pressure/tile.hpp"

HWY_BEFORE_NAMESPACE();
namespace loam::HWY_NAMESPACE {

// The resting fluid of a chunk, as masks for each row.
struct FluidMasks {
  template <bool OnePage>
  HWY_INLINE void read(const ParticleGrid& grid, ChunkCoord chunk, Mask rows) {
    const WideMaterials<OnePage> wide(grid);
    const RowsAround cells(grid.cells, chunk);
    const MotionBits& motions = grid.motions[chunk];
    const auto same = [](const CellRow& row, auto others) HWY_ATTR {
      return columns_where([&](int x) HWY_ATTR { return hn::Eq(load(row, x), others(x)); });
    };
    const auto same_as = [&](const CellRow& row, const CellRow& other)
                             HWY_ATTR { return same(row, [&](int x) HWY_ATTR { return load(other, x); }); };
    clear(fluid, liquid, alike[Tile::left], alike[Tile::right], alike[Tile::bottom], alike[Tile::top]);
    for_each_of(rows, [&](int y) HWY_ATTR {
      const CellRow& row = cells[y];
      fluid[y] = liquid[y] = motions.resting(y) & wide.columns_of(row, kinds::liquid);
      alike[Tile::left][y] = same(row, [&](int x) HWY_ATTR { return load_beside<-1>(row, x); });
      alike[Tile::right][y] =
          alike[Tile::left][y] >> 1 | Mask{row[last_column] == CellGrid::beside(row, 1)[0]} << last_column;
      alike[Tile::bottom][y] = same_as(row, cells.beneath(y));
      alike[Tile::top][y] = same_as(row, cells.above(y));
    });
    for_each_of(rows & grid.activity[chunk].hanging.rows, [&](int y) HWY_ATTR {
      fluid[y] |= motions.resting(y) & wide.columns_of(cells[y], kinds::light_gas);
    });
    for (const int y : {-1, chunk_side}) {
      fluid[y] = resting_in(grid.motions, chunk, y);
      liquid[y] = fluid[y] & wide.columns_of(grid.cells.row(chunk, y), kinds::liquid);
    }
    link(grid, chunk);
  }

  PaddedMasks fluid;                  // Outside the chunk, all that rests.
  PaddedMasks liquid;                 // The heavy of those.
  std::array<RowMasks, 4> alike;      // By Tile::Side: the cell there is of the same material,
  std::array<RowMasks, 4> continues;  // and of the same component.
  RowMasks contacts;                  // With another liquid.
  std::array<RowMasks, 2> falls_beside;
  PaddedMasks starts;  // Of its runs.
  PaddedMasks stops;
  Mask all = 0;                     // The rows that have a run,
  Mask repeats = 0;                 // whose runs lie exactly on runs of the same components,
  Mask exposed = 0;                 // with a cell that its component does not surround,
  Mask contact_rows = 0;            // with a contact,
  std::array<Mask, 2> port_rows{};  // and with a port on the left, and on the right.

 private:
  HWY_INLINE void link(const ParticleGrid& grid, ChunkCoord chunk) {
    const MotionBits& own = grid.motions[chunk];
    const MotionBits& left = grid.motions[chunk + Offset{-1, 0}];
    const MotionBits& right = grid.motions[chunk + Offset{1, 0}];
    RowMasks meets_beyond;
    for (int y = 0; y < chunk_side; ++y) {
      const Mask rests_left = left.resting(y) >> last_column;
      const Mask rests_right = right.resting(y) << last_column;
      continues[Tile::left][y] = fluid[y] & alike[Tile::left][y] & (fluid[y] << 1 | rests_left);
      continues[Tile::right][y] = fluid[y] & alike[Tile::right][y] & (fluid[y] >> 1 | rests_right);
      continues[Tile::bottom][y] = fluid[y] & alike[Tile::bottom][y] & fluid[y - 1];
      continues[Tile::top][y] = fluid[y] & alike[Tile::top][y] & fluid[y + 1];
      contacts[y] =
          liquid[y] & ((~alike[Tile::left][y] & liquid[y] << 1) | (~alike[Tile::right][y] & liquid[y] >> 1) |
                       (~alike[Tile::bottom][y] & liquid[y - 1]) | (~alike[Tile::top][y] & liquid[y + 1]));
      meets_beyond[y] =
          liquid[y] & ((~alike[Tile::left][y] & rests_left) | (~alike[Tile::right][y] & rests_right));
      falls_beside[0][y] = own.falling(y) << 1 | left.falling(y) >> last_column;
      falls_beside[1][y] = own.falling(y) >> 1 | right.falling(y) << last_column;
    }
    for_each_of(rows_of(meets_beyond), [&](int y) HWY_ATTR {
      const auto is_liquid = [&](int x) {
        return Mask{grid.materials.kind(grid.cells[cell_of(chunk, x, y)]) == kinds::liquid};
      };
      contacts[y] |= meets_beyond[y] & (is_liquid(-1) | is_liquid(chunk_side) << last_column);
    });
    find_runs();
  }

  HWY_INLINE void find_runs() {
    const auto& [left, right, bottom, top] = continues;
    RowMasks joined;  // A lone cell stays put, unless it touches another liquid.
    RowMasks bare;
    std::array<RowMasks, 2> ports;
    for (int y = 0; y < chunk_side; ++y) {
      joined[y] = left[y] | right[y] | bottom[y] | top[y] | contacts[y];
      bare[y] = joined[y] & ~(left[y] & right[y] & bottom[y] & top[y]);
      ports[0][y] = left[y] & bit(0);
      ports[1][y] = right[y] & bit(last_column);
      starts[y] = joined[y] & ~(left[y] ^ ports[0][y]);
      stops[y] = joined[y] & ~(right[y] ^ ports[1][y]);
    }
    starts[-1] = stops[-1] = 0;
    RowMasks differs;
    for (int y = 0; y < chunk_side; ++y)
      differs[y] = (starts[y] ^ starts[y - 1]) | (stops[y] ^ stops[y - 1]) | (bottom[y] ^ joined[y]);
    all = rows_of(joined);
    repeats = all & ~rows_of(differs);
    exposed = rows_of(bare);
    contact_rows = rows_of(contacts);
    port_rows = {rows_of(ports[0]), rows_of(ports[1])};
  }
};

}  // namespace loam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
