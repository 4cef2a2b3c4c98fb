#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/chunk_coord.hpp"

namespace loam::jobs {

// A set of chunks that jobs may read and change at once, as long as no two change the same member. It is a
// bitmap for each column of chunks, cut into words of 64.
class ChunkSet {
 public:
  ChunkSet(int columns, int rows);

  int columns() const { return columns_; }
  int rows() const { return rows_; }
  int words() const { return words_; }
  std::size_t size() const { return sum_of(&Tally::inserted) - sum_of(&Tally::erased); }

  bool contains(ChunkCoord chunk) const { return (word(chunk.x, chunk.y / 64) >> chunk.y % 64 & 1) != 0; }
  void insert(ChunkCoord chunk) {
    if (!contains(chunk)) flip(chunk, &Tally::inserted);
  }
  void erase(ChunkCoord chunk) {
    if (contains(chunk)) flip(chunk, &Tally::erased);
  }

  // Both may be one step outside.
  std::uint64_t word(int x, int index) const { return bits_[at(x, index)].load(std::memory_order_relaxed); }
  // The members and the chunks that touch one, also at a corner. Bits past the top row mean nothing.
  std::uint64_t word_with_halo(int x, int index) const {
    const auto across = [&](int i) { return word(x - 1, i) | word(x, i) | word(x + 1, i); };
    const std::uint64_t level = across(index);
    return level | level << 1 | level >> 1 | across(index - 1) >> 63 | across(index + 1) << 63;
  }

  // Rises with every change.
  std::uint64_t version() const { return sum_of(&Tally::inserted) + sum_of(&Tally::erased); }

  // For a serial phase.
  void clear();
  // For a serial phase: the columns that have members or lie within `halo` of one that has, from the left.
  void list_columns(int halo, std::vector<int>& columns);

 private:
  using Word = std::atomic<std::uint64_t>;

  // For a few columns, since all threads would queue for one count.
  struct alignas(128) Tally {
    Word inserted = 0;
    Word erased = 0;
  };
  static constexpr int columns_per_tally = 8;

  std::size_t at(int x, int index) const {
    return static_cast<std::size_t>(x + 1) * (words_ + 2) + index + 1;
  }
  void flip(ChunkCoord chunk, Word Tally::* count);
  std::uint64_t sum_of(Word Tally::* count) const {
    std::uint64_t sum = 0;
    for (const Tally& tally : tallies_) sum += (tally.*count).load(std::memory_order_relaxed);
    return sum;
  }

  int columns_;
  int rows_;
  int words_;
  std::vector<Word> bits_;
  std::vector<Word> used_columns_;  // At least those with members.
  std::vector<Tally> tallies_;
};

}  // namespace loam::jobs
