// A row's decisions are masks over its *exits*: the cells that give way to their *front*, the cell behind
// them. Only a move that starts further back than the front is looked at by itself.
//
//     s s s s . .   ->   rightward
//           f e

#if defined(LOAM_ROW_PLANNER_INL) == defined(HWY_TARGET_TOGGLE)  // Once for each instruction set.
#ifdef LOAM_ROW_PLANNER_INL
#undef LOAM_ROW_PLANNER_INL
#else
#define LOAM_ROW_PLANNER_INL
#endif

#include <bit>

#include "sim/particles/grid/constants.hpp"
#include "sim/particles/grid/row_vectors-inl.hpp"
#include "sim/particles/motion/flow.hpp"

HWY_BEFORE_NAMESPACE();
namespace loam::HWY_NAMESPACE {

struct ChunkPlan {
  RowMasks steps;
  RowMasks from;
  RowMasks to;
  RowMasks wanted;
  Coins coins;            // For gas, if there is any.
  Mask waiting_rows = 0;  // Another draw could move something there.
  Mask crossing_rows = 0;
  std::array<Flow::RowPlan::Crossing, chunk_side> crossings;
};

// Plans the rows of a chunk that go to one side.
template <int Side>
class RowPlanner {
 public:
  RowPlanner(const ParticleGrid& grid, ChunkCoord chunk, ChunkPlan& plans)
      : wide_(grid.materials),
        grid_(grid),
        chunk_(chunk),
        back_{chunk.x - Side, chunk.y},
        rows_(grid.cells, chunk),
        motions_(grid.motions[chunk]),
        back_motions_(grid.motions[back_]),
        plans_(plans) {}

  // The rules take their turns in the order of their precedence.
  void plan(Mask rows) {
    const ChunkActivity& own = grid_.activity[chunk_];
    const ChunkActivity& back = grid_.activity[back_];
    const Mask back_may_seep = back.held_up_rows;
    for_each_row(rows & (own.held_up_rows | back_may_seep),
                 [&]() HWY_ATTR { seep((back_may_seep & bit(y_)) != 0); });
    for_each_row(rows & (own.resting_rows | own.hanging.rows |
                         back_rows_near_rest(rows & (back.resting_rows | back.hanging.rows))),
                 [&]() HWY_ATTR { push_and_slide(); });
    for_each_row(rows & (own.gas_rows | back.gas_rows), [&]() HWY_ATTR { drift(); });
  }

 private:
  static constexpr int first_column = Side > 0 ? 0 : last_column;

  static Mask ahead(Mask columns, int by) { return Side > 0 ? columns << by : columns >> by; }
  static Mask behind(Mask columns, int by) { return Side > 0 ? columns >> by : columns << by; }
  // What comes in from the chunk behind when a row moves ahead.
  static Mask entering(Mask back_columns, int by) { return behind(back_columns, chunk_side - by); }

  // The 64 cells behind an exit, with the front last.
  static Mask back_from(int exit, Mask columns, Mask back_columns) {
    const int inside = Side > 0 ? exit : last_column - exit;
    return ahead(ahead(columns, last_column - inside), 1) | behind(back_columns, inside);
  }
  // In such a view: the cells at this depth or less, and the depths of some cells.
  static Mask to_depth(int depth) { return ahead(all_bits, last_column - depth); }
  static int least_depth(Mask view) { return Side > 0 ? std::countl_zero(view) : std::countr_zero(view); }
  static int most_depth(Mask view) {
    return last_column - (Side > 0 ? std::countr_zero(view) : std::countl_zero(view));
  }
  static Mask unbroken(Mask view) { return view == all_bits ? view : ahead(to_depth(least_depth(~view)), 1); }

  // From the seeds ahead, for as long as the path goes on.
  static Mask spread(Mask seeds, Mask path) {
    for (int by = 1; by < chunk_side; by *= 2) {
      seeds |= ahead(seeds, by) & path;
      path &= ahead(path, by);
    }
    return seeds;
  }

  HWY_INLINE void for_each_row(Mask rows, auto rule) {
    for_each_of(rows, [&](int y) HWY_ATTR {
      y_ = y;
      here_ = &rows_[y];
      rule();
    });
  }

  HWY_INLINE Mask back_rows_near_rest(Mask among) const {
    if (among == 0) return 0;
    RowMasks near;
    for (int y = 0; y < chunk_side; ++y) near[y] = entering(back_motions_.resting(y), rules::push_reach);
    return rows_of(near);
  }

  Mask resting_fronts() const {
    return ahead(motions_.resting(y_), 1) | entering(back_motions_.resting(y_), 1);
  }
  static HWY_INLINE Cells fronts(const CellRow& row, int x) { return load_beside<-Side>(row, x); }
  // Columns may lie in the chunk behind.
  static Cell at(const CellRow& row, int column) {
    return CellGrid::beside(row, column >> chunk_shift)[column & last_column];
  }

  void add_move(int from, int to) {
    plans_.wanted[y_] |= bit(to);
    if (from >> chunk_shift == 0) {
      plans_.from[y_] |= bit(from);
      plans_.to[y_] |= bit(to);
    } else {
      plans_.crossing_rows |= bit(y_);
      plans_.crossings[y_] = {-Side, static_cast<std::uint8_t>(from & last_column),
                              static_cast<std::uint8_t>(to), at(*here_, from), at(*here_, to)};
    }
  }

  // Takes the deepest of a view's movers within a drawn depth, or else the nearest.
  void move_one_of(Mask movers, int exit, int reach) {
    if (movers == 0) return;
    const Mask within = movers & to_depth(grid_.draws.depth(cell_of(chunk_, exit, y_), reach - 1));
    add_move(exit - Side * (1 + (within != 0 ? most_depth(within) : least_depth(movers))), exit);
  }

  void move_fronts(Mask exits) {
    exits &= ~plans_.wanted[y_];
    if ((exits & bit(first_column)) != 0) add_move(first_column - Side, first_column);
    plans_.wanted[y_] |= exits;
    plans_.steps[y_] |= exits & ~bit(first_column);
  }

  HWY_INLINE Mask squeezed_liquid(const CellRow& cells, const CellRow& beneath, const CellRow& above,
                                  Mask held_up) const {
    return held_up & columns_where([&](int x) HWY_ATTR {
             const Cells self = load(cells, x);
             const Cells load_on_top = load(above, x);
             const CellTest is_loaded =
                 hn::AndNot(hn::Lt(load_on_top, self), hn::Lt(load_on_top, wide_.first_solid));
             return hn::AndNot(hn::Lt(load(beneath, x), wide_.first_heavy),
                               hn::AndNot(wide_.is(self, kinds::powder), is_loaded));
           });
  }

  HWY_INLINE void seep(bool back_may_seep) {
    const Mask thin =
        columns_where([&](int x) HWY_ATTR { return hn::Lt(load(*here_, x), wide_.first_heavy); });
    if (thin == 0) return;
    const Mask path = ~(thin | motions_.resting(y_) | wide_.solid_columns(*here_));
    const Mask held_up = path & ~motions_.any(y_);
    const Mask squeezed =
        held_up == 0 ? 0 : squeezed_liquid(*here_, rows_.beneath(y_), rows_.above(y_), held_up);
    Mask exits = squeezed == 0 ? 0 : thin & ahead(spread(squeezed, path), 1);
    // The first gap in the row may be reached from the chunk behind.
    const Mask first_gap = Side > 0 ? ~path & (path + 1) : std::bit_floor(~path);
    const Mask from_back = back_may_seep && (thin & first_gap) != 0 ? squeezed_to_border() : 0;
    if (from_back != 0) exits |= first_gap;
    for_each_of(exits, [&](int exit) HWY_ATTR {
      const Mask open_path = unbroken(back_from(exit, path, all_bits));
      move_one_of(back_from(exit, squeezed, from_back) & open_path, exit, rules::seep_reach);
    });
  }

  // Of the chunk behind.
  HWY_INLINE Mask squeezed_to_border() const {
    const CellRow& back = CellGrid::beside(*here_, -Side);
    const Mask gaps = ~wide_.columns_of(back, kinds::heavy) | back_motions_.resting(y_);
    const Mask path = Side > 0 ? ~((std::bit_floor(gaps) << 1) - (gaps != 0 ? 1 : 0)) : (gaps - 1) & ~gaps;
    const Mask held_up = path & ~back_motions_.any(y_);
    if (held_up == 0) return 0;
    return squeezed_liquid(back, CellGrid::beside(rows_.beneath(y_), -Side),
                           CellGrid::beside(rows_.above(y_), -Side), held_up);
  }

  HWY_INLINE void push_and_slide() {
    const Mask exits = ~plans_.wanted[y_] & columns_where([&](int x) HWY_ATTR {
      return wide_.displaces(fronts(*here_, x), load(*here_, x));
    });
    if (exits == 0) return;
    const CellRow& beneath = rows_.beneath(y_);
    const CellRow& above = rows_.above(y_);
    Mask slides = 0;
    Mask pushed = 0;
    const Mask curtain = ~resting_in(grid_.motions, chunk_, y_ - 1);
    for (int x = 0; x < chunk_side; x += cells_per_vector) {
      const Cells front = fronts(*here_, x);
      const CellTest is_light = wide_.is(front, kinds::light);
      const Cells floor = hn::IfThenElse(is_light, fronts(above, x), fronts(beneath, x));
      const Cells top = hn::IfThenElse(is_light, fronts(beneath, x), fronts(above, x));
      const Mask drop =
          bits_of(wide_.displaces(front, hn::IfThenElse(is_light, load(above, x), load(beneath, x))), x);
      const Mask fluid = bits_of(wide_.is(front, kinds::fluid), x);
      slides |= (drop & ~fluid) |
                (fluid & bits_of(hn::Ne(floor, front), x) & (drop | bits_of(hn::Eq(top, front), x)));
      const Mask steep = drop | (curtain & bits_of(hn::Eq(load(beneath, x), front), x));
      pushed |= steep & bits_of(hn::AndNot(wide_.displaces(front, floor), wide_.is(front, kinds::powder)), x);
    }
    const Mask resting = motions_.resting(y_);
    const Mask back_resting = back_motions_.resting(y_);
    static_assert(rules::push_reach == 8);
    Mask near_rest =
        ahead(resting, 1) | (entering(back_resting, rules::push_reach) != 0 ? bit(first_column) : 0);
    for (const int by : {1, 2, 4}) near_rest |= ahead(near_rest, by);
    for_each_of(exits & pushed & near_rest,
                [&](int exit) HWY_ATTR { push(exit, above, resting, back_resting); });
    move_fronts(exits & slides & resting_fronts());
  }

  HWY_INLINE void push(int exit, const CellRow& above, Mask resting, Mask back_resting) {
    const Cells powder = all_of(at(*here_, exit - Side));
    const bool is_near_border = Side * (exit - first_column) < rules::push_reach;
    const auto view_of = [&](const CellRow& cells) HWY_ATTR {
      const auto alike = [&](const CellRow& it) HWY_ATTR {
        return columns_where([&](int x) HWY_ATTR { return hn::Eq(load(it, x), powder); });
      };
      return back_from(exit, alike(cells), is_near_border ? alike(CellGrid::beside(cells, -Side)) : 0);
    };
    const Mask loaded = view_of(above) & back_from(exit, resting, back_resting);
    move_one_of(loaded & unbroken(view_of(*here_)) & to_depth(rules::push_reach - 1), exit,
                rules::push_reach);
  }

  HWY_INLINE void drift() {
    const Mask exits = ~resting_fronts() & columns_where([&](int x) HWY_ATTR {
      const Cells front = fronts(*here_, x);
      const Cells gas = all_of(kinds::light | kinds::fluid);
      return hn::And(hn::Eq(wide_.kinds[front], gas), wide_.displaces(front, load(*here_, x)));
    });
    move_fronts(exits & plans_.coins[y_]);
    plans_.waiting_rows |= Mask{exits != 0} << y_;
  }

  WideMaterials wide_;
  const ParticleGrid& grid_;
  ChunkCoord chunk_;
  ChunkCoord back_;
  RowsAround rows_;
  const MotionBits& motions_;
  const MotionBits& back_motions_;
  ChunkPlan& plans_;

  int y_ = 0;
  const CellRow* here_ = nullptr;
};

}  // namespace loam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
