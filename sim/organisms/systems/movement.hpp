#pragma once

#include <vector>

#include "loam/controller.hpp"
#include "sim/coupling/digging.hpp"
#include "sim/organisms/ecosystem.hpp"

// System 4: organisms turn and move.
namespace loam::movement {

// What movement writes.
struct Bodies {
  explicit Bodies(OrganismBlock& block)
      : x(block.used(block.x)),
        y(block.y),
        vx(block.vx),
        vy(block.vy),
        heading(block.heading),
        clearance(block.memory.clearance) {}

  std::size_t size() const { return x.size(); }

  Writes x, y, vx, vy, heading;
  Writes clearance;  // Each stride may have brought other food nearer.
};

// With terrain, it also lists the cells that they want to dig.
using Move = void(const Ecosystem& world, const OrganismBlock& block, const Steering& steering,
                  const Bodies& bodies, std::vector<Dig>& digs);
Move* move(KernelChoice choice);

// The verbose events. The first call comes before the move, and the second after it.
void note_starts(const OrganismBlock& block, std::vector<Event>& events);
void note_ends(const OrganismBlock& block, std::vector<Event>& events);

}  // namespace loam::movement
