#include "sim/organisms/systems/digging.hpp"

namespace loam::digging {

void Sites::prepare(std::size_t blocks) {
  constexpr std::size_t blocks_per_band = 16;
  bands_ = blocks == 0 ? 0 : std::min(blocks / blocks_per_band + 1, most_bands);
  post_.prepare(blocks, bands_);
}

void Sites::post(std::size_t block, std::span<Dig> digs) {
  Column<std::uint8_t> bands;
  for (std::size_t i = 0; const Dig& dig : digs)
    bands[i++] = static_cast<std::uint8_t>(dig.cell.chunk().x * bands_ / habitat_.cells().chunk_columns());
  post_.send(block, std::span(bands).first(digs.size()),
             [&](std::size_t i, std::uint16_t /*place*/, Dig*& sent) { sent = &digs[i]; });
}

void Sites::settle(std::size_t band) {
  post_.for_each_in(band, [&](Dig* dig) {
    if (!habitat_.at(dig->cell).blocks) return;
    dig->cost = habitat_.at(dig->cell).dig_cost;
    dig->material = habitat_.cells()[dig->cell];
    habitat_.clear(dig->cell);
  });
}

std::uint64_t pay(const EnergyQuanta& quanta, std::span<const Dig> digs, Writes energy) {
  std::uint64_t paid = 0;
  for (const Dig& dig : digs) paid += quanta.lower(energy[dig.lane], energy[dig.lane] - dig.cost);
  return paid;
}

}  // namespace loam::digging
