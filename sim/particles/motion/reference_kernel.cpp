// The plain statement of a pass: every cell goes through the rules, and every move is a Step.

#include <utility>

#include "sim/particles/motion/kernel.hpp"
#include "sim/particles/motion/motion_rules.hpp"
#include "sim/particles/motion/outlook.hpp"

namespace loam {
namespace {

// Returns the particles that stay in the row.
Mask fall_row(ChunkPass& pass, int row) {
  // The bottom row falls later, when its whole seam does.
  const Mask held = std::exchange(pass.record.raised, 0) | (row == 0 ? all_bits : 0);
  StepContext context{pass.materials(), pass.window(row)};
  Mask resting = 0;
  for (; context.column < chunk_side; ++context.column) {
    const auto step = step_of(fall_rule(context), context);
    if (step && (held & bit(context.column)) == 0) {
      pass.perform(*step);
    } else if (pass.materials().is_particle(context.self())) {
      resting |= bit(context.column);
    }
  }
  return resting;
}

Mask move_chunk(ChunkPass& pass, Mask /*due*/) {
  for (int row = 0; row < chunk_side; ++row) {
    pass.refresh_outlook(row, is_causeway(pass.window(row)));
    if (const Mask resting = fall_row(pass, row); resting != 0) pass.flow(row, resting);
  }
  return all_bits;
}

Mask drop_bottom_row(Ground& ground, ChunkCoord chunk, Mask held) {
  StepContext context{ground.materials, RowWindow(ground.cells, chunk, 0)};
  Mask fell = 0;
  for (; context.column < chunk_side; ++context.column) {
    const auto step = step_of(fall_rule(context), context);
    if (!step || (held & bit(context.column)) != 0) continue;
    step->write(ground.cells);
    fell |= bit(context.column);
  }
  return fell;
}

}  // namespace

ParticleKernel reference_particle_kernel() { return {move_chunk, drop_bottom_row}; }

}  // namespace loam
