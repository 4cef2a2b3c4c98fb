#include "sim/organisms/systems/digging.hpp"

namespace loam::digging {

void settle(Habitat& habitat, std::vector<Dig>& digs) {
  std::size_t done = 0;
  for (const Dig& dig : digs) {
    const Medium medium = habitat.at(dig.cell);
    if (!medium.blocks) continue;
    habitat.dig(dig.cell);
    digs[done++] = {dig.lane, dig.cell, medium.dig_cost};
  }
  digs.resize(done);
}

std::uint64_t pay(const EnergyQuanta& quanta, std::span<const Dig> digs, Writes energy) {
  std::uint64_t paid = 0;
  for (const Dig& dig : digs) paid += quanta.lower(energy[dig.lane], energy[dig.lane] - dig.cost);
  return paid;
}

}  // namespace loam::digging
