#include "sim/coupling/digging.hpp"

namespace loam {

void settle_digs(Ecosystem& world, const OrganismBlock& block, std::span<Dig> digs) {
  for (auto& [lane, cell, cost] : digs) {
    const Medium medium = world.habitat->at(cell);
    if (!medium.blocks) continue;
    world.habitat->dig(cell);
    cost = medium.dig_cost;
    world.log.record({.type = EventType::cell_dug,
                      .organism = block.id[lane],
                      .position = {cell.x + 0.5, cell.y + 0.5},
                      .amount = cost});
  }
}

std::uint64_t pay_for_digs(const Rules& rules, std::vector<Dig>& digs, Writes energy) {
  std::uint64_t grains = 0;
  for (const Dig& dig : digs) grains += rules.grains.lower(energy[dig.lane], energy[dig.lane] - dig.cost);
  digs.clear();
  return grains;
}

}  // namespace loam
