#include "sim/coupling/digging.hpp"

namespace loam {

void settle_digs(Ecosystem& world, OrganismBlock& block, std::vector<Dig>& digs) {
  for (const auto& [lane, cell] : digs) {
    const Medium medium = world.habitat->at(cell);
    if (!medium.blocks) continue;
    world.habitat->dig(cell);
    world.totals.ledger.spent += world.rules.grains.lower(block.energy[lane], block.energy[lane] - medium.dig_cost);
    world.log.record({.type = EventType::cell_dug,
                      .organism = block.id[lane],
                      .position = {cell.x + 0.5, cell.y + 0.5},
                      .amount = medium.dig_cost});
  }
  digs.clear();
}

}  // namespace loam
