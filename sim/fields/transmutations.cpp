#include "sim/fields/transmutations.hpp"

#include "sim/particles/terrain.hpp"

namespace loam {

void Transmutations::prepare(std::size_t jobs) {
  job_count_ = jobs;
  make_room_for(requests_, jobs);
  for (Requests& it : std::span(requests_).first(jobs)) it.list.clear();
}

void Transmutations::ask(std::size_t job, CellCoord first, std::span<const float> materials) {
  const MaterialTable& table = terrain_->materials();
  const CellRow& before = terrain_->grid.cells.row(first.chunk(), first.row());
  CellRow listed;
  std::ranges::transform(materials, listed.begin(),
                         [](float it) { return static_cast<std::uint8_t>(static_cast<int>(it)); });
  const auto is_uniform = [&](const CellRow& it) {
    return std::equal(it.begin() + 1, it.begin() + materials.size(), it.begin());
  };
  if (table.number_of(listed[0]) == before[0] && is_uniform(before) && is_uniform(listed)) return;
  for (std::size_t column = 0; column < materials.size(); ++column) {
    const Cell after = table.number_of(listed[column]);
    if (after == before[column]) continue;
    requests_[job].chunk = first.chunk();
    requests_[job].list.push_back(
        {static_cast<std::uint8_t>(column), static_cast<std::uint8_t>(first.row()), after});
  }
}

void Transmutations::apply(std::size_t job, std::size_t worker) {
  if (requests_[job].list.empty()) return;
  ChunkWriter writer(terrain_->grid, requests_[job].chunk);
  Gains& gains = gains_[worker];
  for (const auto [column, row, material] : requests_[job].list) {
    --gains.of_material[writer.at(column, row)];
    ++gains.of_material[material];
    writer.put(column, row, material);
  }
  gains.has_any = writer.finish();
}

bool Transmutations::book() {
  bool has_any = false;
  for (Gains& it : gains_) {
    if (!std::exchange(it.has_any, false)) continue;
    has_any = true;
    for (Cell cell = 0; cell < terrain_->materials().wall(); ++cell)
      terrain_->grid.ledger[cell].placed += std::exchange(it.of_material[cell], 0);
  }
  return has_any;
}

std::uint64_t Transmutations::held_bytes() const {
  std::uint64_t bytes = resident_bytes_of(requests_);
  for (const Requests& it : requests_) bytes += resident_bytes_of(it.list);
  return bytes;
}

}  // namespace loam
