// A row falls as one masked swap. Masks then pick the few resting cells that have somewhere to go, and only
// those go through the flow rule, which is the reference kernel's own.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/particles/motion/tuned_kernel.cpp"
#include <hwy/foreach_target.h>

#include <bit>

#include "sim/particles/grid/row_vectors-inl.hpp"
#include "sim/particles/motion/kernel.hpp"

HWY_BEFORE_NAMESPACE();
namespace loam::HWY_NAMESPACE {
namespace {

struct Fall {
  Mask fell = 0;
  Mask lifted = 0;   // Where something other than air came up.
  Mask resting = 0;  // Particles that stayed.
};

// The materials, as vectors of cells need them.
struct Weights {
  explicit Weights(const MaterialTable& table)
      : materials(table),
        loose(table.first_solid()),
        air(all_of(table.air())),
        first_solid(all_of(table.first_solid())) {}

  // The cells below these numbers give way.
  Cells lighter(Cells cells) const { return look_up(materials.lighter(), loose, cells); }
  CellTest is_particle(Cells cells) const { return hn::And(hn::Ne(cells, air), hn::Lt(cells, first_solid)); }

  const MaterialTable& materials;
  int loose;
  Cells air;
  Cells first_solid;
};

HWY_INLINE bool is_causeway(const CellRow& row, const CellRow& beneath) {
  Mask lighter = 0;
  for (int x = 0; x < chunk_side; x += cells_per_vector)
    lighter |= bits_of(hn::Lt(load(row, x), load(beneath, x)), x);
  return lighter == all_bits;
}

HWY_INLINE Mask particles_in(const Weights& weights, const CellRow& row) {
  Mask particles = 0;
  for (int x = 0; x < chunk_side; x += cells_per_vector)
    particles |= bits_of(weights.is_particle(load(row, x)), x);
  return particles;
}

HWY_INLINE Fall fall_row(const Weights& weights, CellRow& row, CellRow& beneath, Mask held) {
  Fall fall;
  for (int x = 0; x < chunk_side; x += cells_per_vector) {
    const Cells upper = load(row, x);
    const Cells lower = load(beneath, x);
    CellTest falls = hn::Lt(lower, weights.lighter(upper));
    if (held != 0) falls = hn::AndNot(test_of(held, x), falls);
    store(hn::IfThenElse(falls, lower, upper), row, x);
    store(hn::IfThenElse(falls, upper, lower), beneath, x);
    fall.fell |= bits_of(falls, x);
    fall.lifted |= bits_of(hn::And(falls, hn::Ne(lower, weights.air)), x);
    fall.resting |= bits_of(hn::AndNot(falls, weights.is_particle(upper)), x);
  }
  return fall;
}

// At least the cells for which the flow rule finds an open side and, for a powder, a drop beside it.
HWY_INLINE Mask flow_candidates(const Weights& weights, const RowWindow& window, Mask resting) {
  const MaterialTable& materials = weights.materials;
  Mask candidates = 0;
  for (int x = 0; x < chunk_side; x += cells_per_vector) {
    const Cells self = load(window.row(0), x);
    const Cells lighter = weights.lighter(self);
    const CellTest runs = hn::Ne(look_up(materials.reach(), weights.loose, self), all_of(0));
    const CellTest rises = hn::Lt(self, weights.air);
    for (const int side : {-1, 1}) {
      const Cells beside = load_beside(window.row(0), x, side);
      const CellTest open = hn::Lt(beside, lighter);
      const CellTest slides = hn::Or(hn::Lt(load_beside(window.row(-1), x, side), lighter),
                                     hn::Eq(load_beside(window.row(1), x, side), self));
      const CellTest drifts =
          hn::And(rises, hn::And(hn::Gt(beside, self), hn::Lt(beside, weights.first_solid)));
      candidates |= bits_of(hn::Or(hn::And(open, hn::Or(runs, slides)), drifts), x);
    }
  }
  const auto end_is_open = [&](int column, int side) {
    return materials.motion(window.row(0)[column]).displaces.contains(window.at(column + side, 0));
  };
  if ((resting & bit(0)) != 0 && end_is_open(0, -1)) candidates |= bit(0);
  if ((resting & bit(last_column)) != 0 && end_is_open(last_column, 1)) candidates |= bit(last_column);
  return candidates & resting;
}

Mask move_chunk(ChunkPass& pass, Mask due) {
  const Weights weights(pass.materials());
  const auto rows = pass.rows();
  Mask visited = 0;
  while (due != 0) {
    const int y = std::countr_zero(due);
    const bool causeway = is_causeway(rows[y], y > 0 ? rows[y - 1] : pass.window(0).row(-1));
    if (causeway || pass.has_outlook(y)) pass.refresh_outlook(y, causeway);

    const Fall fall = y > 0 ? fall_row(weights, rows[y], rows[y - 1], pass.record.raised)
                            : Fall{.resting = particles_in(weights, rows[0])};
    pass.record.note_falls(y, fall.fell, fall.lifted);
    if (fall.resting != 0) {
      if (const Mask candidates = flow_candidates(weights, pass.window(y), fall.resting); candidates != 0)
        pass.flow(y, candidates);
    }

    visited |= bit(y);
    due &= due - 1;
    if ((pass.record.change.rows & bit(y)) != 0) due |= bit(y) << 1;
  }
  return visited;
}

Mask drop_bottom_row(Ground& ground, ChunkCoord chunk, Mask held) {
  CellRow& beneath = ground.cells.chunk({chunk.x, chunk.y - 1})[top_row];
  return fall_row(Weights(ground.materials), ground.cells.chunk(chunk)[0], beneath, held).fell;
}

ParticleKernel particle_kernel() { return {move_chunk, drop_bottom_row}; }

}  // namespace
}  // namespace loam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace loam {

HWY_EXPORT(particle_kernel);

ParticleKernel tuned_particle_kernel(Isa isa) { return isa.select(HWY_DISPATCH_TABLE(particle_kernel))(); }

}  // namespace loam
#endif
