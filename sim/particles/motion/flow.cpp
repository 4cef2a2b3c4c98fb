// A row's decisions are masks over its *exits*: the cells that give way to their *front*, the cell behind
// them. Only a move that starts further back than the front is looked at by itself.
//
//     s s s s . .   ->   rightward
//           f e

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/particles/motion/flow.cpp"
#include <hwy/foreach_target.h>

#include <algorithm>
#include <bit>

#include "core/bitmap.hpp"
#include "sim/particles/grid/constants.hpp"
#include "sim/particles/grid/row_vectors-inl.hpp"
#include "sim/particles/motion/flow.hpp"

HWY_BEFORE_NAMESPACE();
namespace loam::HWY_NAMESPACE {
namespace {

// Plans the rows of a chunk that go to one side.
template <int Side>
class RowPlanner {
 public:
  RowPlanner(const Ground& ground, ChunkCoord chunk)
      : wide_(ground.materials),
        ground_(ground),
        chunk_(chunk),
        back_{chunk.x - Side, chunk.y},
        paces_(ground.paces[chunk]),
        back_paces_(ground.paces[back_]),
        wavering_(ground.draws.wavering(chunk)),
        back_may_seep_(ground.activity[back_].may_hold(contents::stopped)),
        may_seep_(back_may_seep_ || ground.activity[chunk].may_hold(contents::stopped)),
        may_waver_(ground.activity[chunk].may_hold(kinds::light) ||
                   ground.activity[back_].may_hold(kinds::light)) {}

  bool plan(Mask rows, std::vector<Flow::RowPlan>& plans) {
    bool crosses = false;
    for (; rows != 0; rows &= rows - 1) {
      y_ = std::countr_zero(rows);
      here_ = &ground_.cells.chunk(chunk_)[y_];
      plan_ = {.row = static_cast<std::uint8_t>(y_)};
      const Mask resting = paces_.resting(y_);
      const Mask back_resting = back_paces_.resting(y_);
      const Mask front_rests = ahead(resting, 1) | entering(back_resting, 1);
      if (may_seep_) seep(resting);
      if ((resting | entering(back_resting, rules::push_reach)) != 0)
        push_and_slide(resting, back_resting, front_rests);
      const bool could_waver = may_waver_ && waver(front_rests);
      if (plan_.wanted == 0 && !could_waver) continue;
      plans.push_back(plan_);
      crosses |= plan_.crossing.side != 0;
    }
    return crosses;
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

  const CellRow& row(int dy) const { return ground_.cells.row(chunk_, y_ + dy); }
  static HWY_INLINE Cells fronts(const CellRow& row, int x) { return load_beside<-Side>(row, x); }
  // Columns may lie in the chunk behind.
  static Cell at(const CellRow& row, int column) {
    return CellGrid::beside(row, column >> chunk_shift)[column & last_column];
  }

  void add_move(int from, int to) {
    plan_.wanted |= bit(to);
    if (from >> chunk_shift == 0) {
      plan_.from |= bit(from);
      plan_.to |= bit(to);
    } else {
      plan_.crossing = {-Side, static_cast<std::uint8_t>(from & last_column), static_cast<std::uint8_t>(to),
                        at(*here_, from), at(*here_, to)};
    }
  }

  // Takes the deepest of a view's movers within a drawn depth, or else the nearest.
  void move_one_of(Mask movers, int exit, int reach) {
    if (movers == 0) return;
    const Mask within = movers & to_depth(ground_.draws.depth(cell_of(chunk_, exit, y_), reach - 1));
    add_move(exit - Side * (1 + (within != 0 ? most_depth(within) : least_depth(movers))), exit);
  }

  void move_fronts(Mask exits) {
    exits &= ~plan_.wanted;
    if ((exits & bit(first_column)) != 0) add_move(first_column - Side, first_column);
    plan_.wanted |= exits;
    plan_.from |= behind(exits, 1);
    plan_.to |= exits & ~bit(first_column);
  }

  HWY_INLINE Mask squeezed_liquid(const CellRow& cells, const CellRow& beneath, const CellRow& above,
                                  Mask held_up) const {
    return held_up & columns_where([&](int x) HWY_ATTR {
             const Cells self = load(cells, x);
             const Cells load_on_top = load(above, x);
             const CellTest is_loaded =
                 hn::AndNot(hn::Lt(load_on_top, self), hn::Lt(load_on_top, wide_.first_solid));
             return hn::AndNot(hn::Lt(load(beneath, x), wide_.first_heavy),
                               hn::And(is_loaded, wide_.is(self, kinds::runny)));
           });
  }

  HWY_INLINE void seep(Mask resting) {
    const Mask thin =
        columns_where([&](int x) HWY_ATTR { return hn::Lt(load(*here_, x), wide_.first_heavy); });
    if (thin == 0) return;
    const Mask path = ~(thin | resting | wide_.solid_columns(*here_));
    const Mask held_up = path & ~paces_.any(y_);
    const Mask squeezed = held_up == 0 ? 0 : squeezed_liquid(*here_, row(-1), row(1), held_up);
    Mask exits = squeezed == 0 ? 0 : thin & ahead(spread(squeezed, path), 1);
    // The first gap in the row may be reached from the chunk behind.
    const Mask first_gap = Side > 0 ? ~path & (path + 1) : std::bit_floor(~path);
    const Mask from_back = back_may_seep_ && (thin & first_gap) != 0 ? squeezed_to_border() : 0;
    if (from_back != 0) exits |= first_gap;
    for_each_bit(exits, [&](int exit) {
      const Mask open_path = unbroken(back_from(exit, path, all_bits));
      move_one_of(back_from(exit, squeezed, from_back) & open_path, exit, rules::seep_reach);
    });
  }

  // Of the chunk behind.
  HWY_INLINE Mask squeezed_to_border() const {
    const CellRow& back = CellGrid::beside(*here_, -Side);
    const Mask gaps = ~wide_.columns_of(back, kinds::heavy) | back_paces_.resting(y_);
    const Mask path = Side > 0 ? ~((std::bit_floor(gaps) << 1) - (gaps != 0 ? 1 : 0)) : (gaps - 1) & ~gaps;
    const Mask held_up = path & ~back_paces_.any(y_);
    if (held_up == 0) return 0;
    return squeezed_liquid(back, CellGrid::beside(row(-1), -Side), CellGrid::beside(row(1), -Side), held_up);
  }

  HWY_INLINE void push_and_slide(Mask resting, Mask back_resting, Mask front_rests) {
    const Mask exits = ~plan_.wanted & columns_where([&](int x) HWY_ATTR {
      return wide_.displaces(fronts(*here_, x), load(*here_, x));
    });
    if (exits == 0) return;
    const CellRow& beneath = row(-1);
    const CellRow& above = row(1);
    Mask slides = 0;
    Mask pushed = 0;
    const Mask curtain = ~resting_in(ground_.paces, chunk_, y_ - 1);
    for (int x = 0; x < chunk_side; x += cells_per_vector) {
      const Cells front = fronts(*here_, x);
      const CellTest is_light = wide_.is(front, kinds::light);
      const Cells floor = hn::IfThenElse(is_light, fronts(above, x), fronts(beneath, x));
      const Cells top = hn::IfThenElse(is_light, fronts(beneath, x), fronts(above, x));
      const Mask drop =
          bits_of(wide_.displaces(front, hn::IfThenElse(is_light, load(above, x), load(beneath, x))), x);
      const Mask runny = bits_of(wide_.is(front, kinds::runny), x);
      slides |= (drop & ~runny) |
                (runny & bits_of(hn::Ne(floor, front), x) & (drop | bits_of(hn::Eq(top, front), x)));
      const Mask steep = drop | (curtain & bits_of(hn::Eq(load(beneath, x), front), x));
      pushed |= steep & bits_of(hn::AndNot(wide_.displaces(front, floor), wide_.is(front, kinds::powder)), x);
    }
    static_assert(rules::push_reach == 8);
    Mask near_rest =
        ahead(resting, 1) | (entering(back_resting, rules::push_reach) != 0 ? bit(first_column) : 0);
    for (const int by : {1, 2, 4}) near_rest |= ahead(near_rest, by);
    for_each_bit(exits & pushed & near_rest, [&](int exit) { push(exit, above, resting, back_resting); });
    move_fronts(exits & slides & front_rests);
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

  // Returns whether any gas could have.
  HWY_INLINE bool waver(Mask front_rests) {
    const Mask exits = ~front_rests & columns_where([&](int x) HWY_ATTR {
      const Cells front = fronts(*here_, x);
      const Cells gas = all_of(kinds::light | kinds::runny);
      return hn::And(hn::Eq(wide_.kinds[front], gas), wide_.displaces(front, load(*here_, x)));
    });
    if (exits != 0) move_fronts(exits & draw_words<Mask>(wavering_, y_ * Draws::coin_words));
    return exits != 0;
  }

  WideMaterials wide_;
  const Ground& ground_;
  ChunkCoord chunk_;
  ChunkCoord back_;
  const PaceBits& paces_;
  const PaceBits& back_paces_;
  Dice wavering_;
  bool back_may_seep_;
  bool may_seep_;
  bool may_waver_;

  int y_ = 0;
  const CellRow* here_ = nullptr;
  Flow::RowPlan plan_;
};

template <int Side>
bool plan_side(const Ground& ground, ChunkCoord chunk, Mask rows, std::vector<Flow::RowPlan>& plans) {
  const auto may_flow = [&](ChunkCoord it) {
    return ground.activity[it].may_hold(contents::stopped | kinds::light);
  };
  return (may_flow(chunk) || may_flow({chunk.x - Side, chunk.y})) &&
         RowPlanner<Side>(ground, chunk).plan(rows, plans);
}

bool plan_rows(const Ground& ground, ChunkCoord chunk, Mask rows, std::vector<Flow::RowPlan>& plans) {
  const Mask rightward = ground.draws.rightward_rows(chunk.y);
  const bool from_left = plan_side<1>(ground, chunk, rows & rightward, plans);
  return plan_side<-1>(ground, chunk, rows & ~rightward, plans) || from_left;
}

}  // namespace
}  // namespace loam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace loam {

HWY_EXPORT(plan_rows);

Flow::Flow(Ground& ground, Isa isa)
    : ground_(ground), planner_(isa.select(HWY_DISPATCH_TABLE(plan_rows))), plans_(ground.cells) {}

bool Flow::plan(const jobs::Visit& visit) {
  const ChunkCoord chunk = visit.chunk;
  const auto may_flow = [&](int dx) {
    return ground_.activity[{chunk.x + dx, chunk.y}].may_hold(contents::stopped | kinds::light);
  };
  if (!may_flow(0) && !may_flow(-1) && !may_flow(1)) return false;
  const Mask due = ground_.activity.stirred_rows(chunk);
  if (due == 0) return false;
  if (plans_.write(visit, [&](std::vector<RowPlan>& plans) { return planner_(ground_, chunk, due, plans); }))
    ground_.activity.awake().insert(chunk);
  return true;
}

bool Flow::is_wanted(ChunkCoord chunk, int column, int row) const {
  const auto plans = plans_.of(chunk);
  const auto plan = std::ranges::find(plans, row, &RowPlan::row);
  return plan != plans.end() && (plan->wanted & bit(column)) != 0;
}

std::uint64_t Flow::move(ChunkCoord chunk) {
  ChunkWriter writer(ground_, chunk);
  std::uint64_t moves = 0;
  Mask planned = 0;
  for (const RowPlan& plan : plans_.of(chunk)) {
    planned |= bit(plan.row);
    for (Mask from = plan.from, to = plan.to; from != 0; from &= from - 1, to &= to - 1) {
      const int start = std::countr_zero(from);
      const int end = std::countr_zero(to);
      if ((plan.wanted & bit(start)) != 0) continue;
      const Cell mover = writer.at(start, plan.row);
      writer.put(start, plan.row, writer.at(end, plan.row));
      writer.put(end, plan.row, mover);
      ++moves;
    }
    const RowPlan::Crossing& in = plan.crossing;
    if (in.side == 0 || is_wanted({chunk.x + in.side, chunk.y}, in.from, plan.row)) continue;
    writer.put(in.to, plan.row, in.mover);
    ++moves;
  }
  for (const int side : {-1, 1}) {
    for (const RowPlan& plan : plans_.if_crossing({chunk.x + side, chunk.y})) {
      const RowPlan::Crossing& out = plan.crossing;
      if (out.side == -side && !is_wanted(chunk, out.from, plan.row))
        writer.put(out.from, plan.row, out.displaced);
    }
  }
  writer.finish();
  ground_.activity.note(chunk, {planned, 0});
  return moves;
}

}  // namespace loam
#endif
