#include "sim/organisms/coupling/room_index.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace loam {

void RoomIndex::update() {
  if (counts_.empty()) {
    const std::size_t chunks = index_of({0, grid_.cells.chunk_rows()});
    row_counts_.resize(chunks);
    sums_.resize(chunks + 1);
    counts_.resize(chunks);
    grid_.activity.take_changed([](ChunkCoord /*chunk*/) {});
    grid_.cells.for_each_chunk([&](ChunkCoord chunk) { recount(chunk); });
  }
  grid_.activity.take_changed([&](ChunkCoord chunk) { recount(chunk); });
}

void RoomIndex::recount(ChunkCoord chunk) {
  const std::size_t index = index_of(chunk);
  std::uint16_t count = 0;
  for (int y = 0; const CellRow& row : grid_.cells.chunk(chunk)) {
    // Most rows hold one material, and counting cell by cell is several times slower.
    const bool is_plain = std::equal(row.begin() + 1, row.end(), row.begin());
    const auto is_room = [&](Cell cell) { return is_habitable_[cell]; };
    count += row_counts_[index][y++] = static_cast<std::uint8_t>(
        is_plain ? std::ptrdiff_t{chunk_side} * int{is_room(row[0])} : std::ranges::count_if(row, is_room));
  }
  const std::uint64_t gain = std::uint64_t{count} - std::exchange(counts_[index], count);
  size_ += gain;
  for (std::size_t i = index + 1; gain != 0 && i < sums_.size(); i += i & -i) sums_[i] += gain;
}

CellCoord RoomIndex::operator[](std::uint64_t rank) const {
  std::size_t index = 0;
  for (std::size_t step = std::bit_floor(counts_.size()); step > 0; step /= 2) {
    if (index + step < sums_.size() && sums_[index + step] <= rank) rank -= sums_[index += step];
  }
  const std::size_t columns = grid_.cells.chunk_columns();
  const ChunkCoord chunk{static_cast<int>(index % columns), static_cast<int>(index / columns)};
  int y = 0;
  while (row_counts_[index][y] <= rank) rank -= row_counts_[index][y++];
  const CellRow& row = grid_.cells.chunk(chunk)[y];
  for (int x = 0;; ++x) {
    if (is_habitable_[row[x]] && rank-- == 0) return cell_of(chunk, x, y);
  }
}

}  // namespace loam
