#include "jobs/chunk_set.hpp"

#include <algorithm>

#include "core/bitmap.hpp"

namespace loam::jobs {

ChunkSet::ChunkSet(int columns, int rows)
    : columns_(columns),
      rows_(rows),
      words_((rows + 63) / 64),
      bits_(at(columns + 1, -1)),
      used_columns_((columns + 63) / 64),
      tallies_((columns + columns_per_tally - 1) / columns_per_tally) {}

void ChunkSet::flip(ChunkCoord chunk, Word Tally::* count) {
  bits_[at(chunk.x, chunk.y / 64)].fetch_xor(std::uint64_t{1} << chunk.y % 64, std::memory_order_relaxed);
  Word& used = used_columns_[chunk.x / 64];
  const std::uint64_t column = std::uint64_t{1} << chunk.x % 64;
  if ((used.load(std::memory_order_relaxed) & column) == 0) used.fetch_or(column, std::memory_order_relaxed);
  (tallies_[chunk.x / columns_per_tally].*count).fetch_add(1, std::memory_order_relaxed);
}

void ChunkSet::clear() {
  if (size() == 0) return;
  for (int first = 0; Word & used : used_columns_) {
    for_each_bit(used.load(std::memory_order_relaxed), [&](int i) {
      for (int index = 0; index < words_; ++index)
        bits_[at(first + i, index)].store(0, std::memory_order_relaxed);
    });
    used.store(0, std::memory_order_relaxed);
    first += 64;
  }
  for (Tally& tally : tallies_)
    tally.erased.store(tally.inserted.load(std::memory_order_relaxed), std::memory_order_relaxed);
}

void ChunkSet::list_columns(int halo, std::vector<int>& columns) {
  columns.clear();
  for (int first = 0; Word & used : used_columns_) {
    for_each_bit(used.load(std::memory_order_relaxed), [&](int i) {
      const int x = first + i;
      std::uint64_t members = 0;
      for (int index = 0; index < words_; ++index) members |= word(x, index);
      if (members == 0) {
        used.fetch_xor(std::uint64_t{1} << i, std::memory_order_relaxed);
        return;
      }
      const int unlisted = columns.empty() ? 0 : columns.back() + 1;
      for (int near = std::max(x - halo, unlisted); near <= std::min(x + halo, columns_ - 1); ++near)
        columns.push_back(near);
    });
    first += 64;
  }
}

}  // namespace loam::jobs
