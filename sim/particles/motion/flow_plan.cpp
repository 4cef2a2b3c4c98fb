// A row's decisions are masks over its *exits*: the cells that give way to their *front*, the cell behind
// them. Only a move that starts further back than the front is looked at by itself.
//
//     s s s s . .   ->   rightward
//           f e

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/particles/motion/flow_plan.cpp"
#include <hwy/foreach_target.h>

#include <array>
#include <bit>

#include "sim/particles/grid/constants.hpp"
#include "sim/particles/grid/row_vectors-inl.hpp"
#include "sim/particles/motion/motion.hpp"

HWY_BEFORE_NAMESPACE();
namespace loam::HWY_NAMESPACE {
namespace {

struct ChunkPlan {
  RowMasks steps;
  RowMasks from;
  RowMasks to;
  RowMasks wanted;
  RowMasks coins;  // For gas, if there is any.
  Mask drifting_rows = 0;
  Mask crossing_rows = 0;
  std::array<Flow::RowPlan::Crossing, chunk_side> crossings;
};

// Plans the rows of a chunk that go to one side.
template <int Side, bool OnePage>
class RowPlanner {
 public:
  RowPlanner(const ParticleGrid& grid, ChunkCoord chunk, ChunkPlan& plans)
      : wide_(grid),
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
    for_each_row(rows & (own.resting_rows | back_rows_near_rest(rows & back.resting_rows)),
                 [&]() HWY_ATTR { push_and_slide(); });
    const Mask back_hangs = entering(back.hanging.columns, 1) != 0 ? back.hanging.rows : 0;
    for_each_row(rows & (own.hanging.rows | back_hangs), [&]() HWY_ATTR { slide_gas(); });
    rows &= plans_.drifting_rows;
    for_each_row(rows & (own.gas_rows | with_gas_entering(rows & back.gas_rows & ~own.gas_rows)),
                 [&]() HWY_ATTR { drift(); });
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

  // From the seeds ahead, for as long as the path goes on, and over less than the reach.
  template <int Reach = chunk_side>
  static Mask spread(Mask seeds, Mask path) {
    static_assert(std::has_single_bit(unsigned{Reach}));
#pragma GCC unroll 6
    for (int by = 1; by < Reach; by *= 2) {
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

  HWY_INLINE Mask with_gas_entering(Mask among) const {
    Mask rows = 0;
    for_each_of(among, [&](int y) HWY_ATTR {
      rows |= Mask{grid_.materials.is(at(rows_[y], first_column - Side), kinds::light)} << y;
    });
    return rows;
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
             const Cells self = wide_.rank(cells, x);
             const Cells on_top = wide_.rank(above, x);
             const CellTest is_loaded = hn::AndNot(wide_.less(on_top, self), wide_.less(on_top, wide_.solid));
             return hn::AndNot(hn::Or(wide_.is_thin(wide_.rank(beneath, x)), wide_.is(self, kinds::grain)),
                               is_loaded);
           });
  }

  HWY_INLINE void seep(bool back_may_seep) {
    const Mask thin = wide_.thin_columns(*here_);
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
    const Mask gaps = ~wide_.heavy_columns(back) | back_motions_.resting(y_);
    const Mask path = Side > 0 ? ~((std::bit_floor(gaps) << 1) - (gaps != 0 ? 1 : 0)) : (gaps - 1) & ~gaps;
    const Mask held_up = path & ~back_motions_.any(y_);
    if (held_up == 0) return 0;
    return squeezed_liquid(back, CellGrid::beside(rows_.beneath(y_), -Side),
                           CellGrid::beside(rows_.above(y_), -Side), held_up);
  }

  HWY_INLINE void push_and_slide() {
    const Mask resting = motions_.resting(y_);
    const Mask back_resting = back_motions_.resting(y_);
    const Mask near_rest = spread<rules::push_reach>(
        ahead(resting, 1) | (entering(back_resting, rules::push_reach) != 0 ? bit(first_column) : 0),
        all_bits);
    const Mask exits = near_rest & ~plans_.wanted[y_] & columns_where([&](int x) HWY_ATTR {
                         return wide_.sinks_into(wide_.rank(fronts(*here_, x)), wide_.rank(*here_, x));
                       });
    if (exits == 0) return;
    const CellRow& beneath = rows_.beneath(y_);
    const CellRow& above = rows_.above(y_);
    Mask slides = 0;
    Mask drops = 0;
    Mask borne_grains = 0;
    Mask over_own_kind = 0;
    for (int x = 0; x < chunk_side; x += cells_per_vector) {
      const Cells front = wide_.rank(fronts(*here_, x));
      const Cells floor = fronts(beneath, x);
      const CellTest drop = wide_.sinks_into(front, wide_.rank(beneath, x));
      const CellTest is_liquid = wide_.is(front, kinds::liquid);
      const CellTest is_pressed = hn::And(is_liquid, hn::Eq(fronts(above, x), front));
      slides |= bits_of(hn::AndNot(hn::And(is_liquid, hn::Eq(floor, front)), hn::Or(drop, is_pressed)), x);
      drops |= bits_of(drop, x);
      borne_grains |=
          bits_of(hn::AndNot(wide_.sinks_into(front, wide_.rank(floor)), wide_.is(front, kinds::grain)), x);
      over_own_kind |= bits_of(hn::Eq(load(beneath, x), front), x);
    }
    const Mask steep = drops | (over_own_kind & ~resting_in(grid_.motions, chunk_, y_ - 1));
    if (const Mask pushed = exits & borne_grains & steep) push(pushed, resting, back_resting);
    move_fronts(exits & slides & resting_fronts());
  }

  HWY_INLINE void push(Mask exits, Mask resting, Mask back_resting) {
    struct Grains {
      Mask loaded;
      Mask linked;  // The next cell ahead is alike.
    };
    const auto grains_in = [&](int chunk_dx, Mask at_rest) HWY_ATTR {
      const CellRow& row = CellGrid::beside(*here_, chunk_dx);
      const CellRow& above = CellGrid::beside(rows_.above(y_), chunk_dx);
      return Grains{
          at_rest & columns_where([&](int x) HWY_ATTR { return hn::Eq(load(row, x), load(above, x)); }),
          columns_where([&](int x) HWY_ATTR { return hn::Eq(load(row, x), load_beside<Side>(row, x)); })};
    };
    const Grains own = grains_in(0, resting);
    const Grains back =
        (exits & entering(all_bits, rules::push_reach)) != 0 ? grains_in(-Side, back_resting) : Grains{};
    const Mask through_border = entering(back.loaded, rules::push_reach) != 0 ? bit(first_column) : 0;
    const Mask reached = spread<rules::push_reach>(own.loaded, ahead(own.linked, 1));
    for_each_of(exits & (ahead(reached, 1) | spread<rules::push_reach>(through_border, all_bits)),
                [&](int exit) HWY_ATTR {
                  const Mask path = unbroken(back_from(exit, own.linked, back.linked) | to_depth(0));
                  move_one_of(
                      back_from(exit, own.loaded, back.loaded) & path & to_depth(rules::push_reach - 1), exit,
                      rules::push_reach);
                });
  }

  HWY_INLINE Mask of_fronts(auto test) const {
    return columns_where([&](int x) HWY_ATTR { return test(wide_.rank(fronts(*here_, x)), x); });
  }

  // What hangs slides as a liquid upside down.
  HWY_INLINE void slide_gas() {
    const auto open_in = [&](const CellRow& row) HWY_ATTR {
      return of_fronts([&](Cells front, int x)
                           HWY_ATTR { return wide_.rises_into(front, wide_.rank(row, x)); });
    };
    const auto alike_in = [&](const CellRow& row) HWY_ATTR {
      return of_fronts([&](Cells front, int x) HWY_ATTR { return hn::Eq(front, fronts(row, x)); });
    };
    const Mask exits = open_in(*here_) & resting_fronts();
    if (exits == 0) return;
    const Mask has_reach =
        of_fronts([&](Cells front, int /*x*/) HWY_ATTR { return wide_.is(front, kinds::light_gas); });
    const Mask drops = open_in(rows_.above(y_));
    const Mask flows = ~alike_in(rows_.above(y_)) & (drops | alike_in(rows_.beneath(y_)));
    move_fronts(exits & ((has_reach & flows) | (~has_reach & drops)));
  }

  HWY_INLINE void drift() {
    const Mask exits = of_fronts([&](Cells front, int x) HWY_ATTR {
      return hn::And(wide_.is(front, kinds::light_gas), wide_.rises_into(front, wide_.rank(*here_, x)));
    });
    move_fronts(exits & ~resting_fronts() & (plans_.coins[y_] | plans_.coins[y_ ^ 1]));
  }

  WideMaterials<OnePage> wide_;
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

template <bool OnePage>
HWY_FLATTEN ListedRows plan_rows(const ParticleGrid& grid, ChunkCoord chunk, Mask rows,
                                 std::vector<Flow::RowPlan>& plans) {
  const Mask rightward = grid.draws.rightward_rows(chunk.y);
  const auto gas_rows = [&](int dx) { return grid.activity[chunk + Offset{dx, 0}].gas_rows; };
  ChunkPlan it;
  clear(it.steps, it.from, it.to, it.wanted);
  if ((gas_rows(-1) | gas_rows(0) | gas_rows(1)) != 0) {
    it.coins = draw_words<RowMasks>(grid.draws.drifting(chunk));
    it.drifting_rows = grid.draws.drifting_rows(chunk);
  }
  RowPlanner<1, OnePage>(grid, chunk, it).plan(rows & rightward);
  RowPlanner<-1, OnePage>(grid, chunk, it).plan(rows & ~rightward);
  const Mask planned = rows_of(it.wanted);
  const std::size_t first = plans.size();
  plans.resize(first + std::popcount(planned));
  Flow::RowPlan* plan = plans.data() + first;
  for_each_of(planned, [&](int y) HWY_ATTR {
    plan->steps = it.steps[y];
    plan->from = it.from[y];
    plan->to = it.to[y];
    plan->wanted = it.wanted[y];
    if ((it.crossing_rows & bit(y)) != 0) plan->crossing = it.crossings[y];
    ++plan;
  });
  return {planned, it.crossing_rows};
}

Flow::Plan* flow_planner(bool one_page) { return one_page ? plan_rows<true> : plan_rows<false>; }

}  // namespace
}  // namespace loam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace loam {

HWY_EXPORT(flow_planner);

Flow::Plan* Flow::planner(Isa isa, const MaterialTable& materials) {
  return isa.select(HWY_DISPATCH_TABLE(flow_planner))(materials.has_one_page_of_ranks());
}

}  // namespace loam
#endif
