#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/bitmap.hpp"
#include "loam/events.hpp"

namespace loam {

// A block's columns fit in the second-level cache together. The size is a whole number of vectors, but no
// power of two, or the same lane of every column would compete for one cache set.
inline constexpr std::size_t block_capacity = 1008;

// One value for each organism of a block. Its place there is an organism's lane.
template <class Value>
using Column = std::array<Value, block_capacity>;

// What a system reads and what it writes. Each is a whole Column, since vectors run past the last lane in
// use.
using Reads = std::span<const double, block_capacity>;
using Writes = std::span<double, block_capacity>;

// Where a block's organisms are, and how many.
struct Positions {
  Reads x, y;
  std::size_t count;

  Point operator[](std::size_t lane) const { return {x[lane], y[lane]}; }
};

// A vector for each organism.
struct alignas(64) Vectors {
  Column<double> x, y;

  Point operator[](std::size_t lane) const { return {x[lane], y[lane]}; }
  void set(std::size_t lane, Point vector) {
    x[lane] = vector.x;
    y[lane] = vector.y;
  }
};

struct TraitColumns {
  Reads speed, sight, turn_rate, wander;
};

// A block's genomes, as a column for each of the numbers that GenomeLayout lists, or its state.
template <class Number>
struct StridedColumns {
  Number* first;
  std::size_t stride;  // A whole number of vectors.

  Number* operator[](std::size_t index) const { return first + index * stride; }
  operator StridedColumns<const Number>() const { return {first, stride}; }
};
using ReadsGenomes = StridedColumns<const std::int16_t>;
using WritesGenomes = StridedColumns<std::int16_t>;
inline constexpr std::size_t genome_vector = 32;  // The most numbers in a vector.

// Vector code computes on the lanes behind the last, up to a multiple of 16.
constexpr std::size_t padded_count(std::size_t count) { return (count + 15) / 16 * 16; }

inline void clear_padding(Writes column, std::size_t count) {
  for (; count % 16 != 0; ++count) column[count] = 0;
}

// Some of a block's organisms.
class LaneSet {
 public:
  bool contains(std::size_t lane) const { return contains_any(lane, 1); }
  // Of the lanes of one vector.
  bool contains_any(std::size_t first, std::size_t count) const {
    return (words_[first / 64] >> first % 64 & ((1U << count) - 1)) != 0;
  }
  std::size_t size() const {
    std::size_t count = 0;
    for (const std::uint64_t word : std::span(words_).first(words_in_use_))
      count += word == 0 ? 0 : std::popcount(word);
    return count;
  }
  // The rest of a block of `count`.
  LaneSet others(std::size_t count) const {
    LaneSet rest;
    for (std::size_t word = 0; word <= count / 64; ++word) rest.words_[word] = ~words_[word];
    rest.trim(count);
    return rest;
  }

  // Inserts `lane`, or with the bits of a vector comparison, any of the lanes that start there.
  void insert(std::size_t lane, std::uint64_t bits = 1) { words_[lane / 64] |= bits << lane % 64; }
  void insert_all(const LaneSet& lanes) {
    for (std::size_t word = 0; word < words_.size(); ++word) words_[word] |= lanes.words_[word];
  }
  void erase_all(const LaneSet& lanes) {
    for (std::size_t word = 0; word < words_.size(); ++word) words_[word] &= ~lanes.words_[word];
  }

  // Drops what the last vector found in the padding behind `count` lanes. No later lane may be inserted
  // afterwards, so a small block need not walk every word.
  void trim(std::size_t count) {
    words_[count / 64] &= (std::uint64_t{1} << count % 64) - 1;
    words_in_use_ = count / 64 + 1;
  }

  // In ascending order.
  template <class Visit>
  void for_each(Visit&& visit) const {
    for (std::size_t word = 0; word < words_in_use_; ++word) {
      for_each_bit(words_[word], [&](int bit) { visit(word * 64 + bit); });
    }
  }

 private:
  std::array<std::uint64_t, block_capacity / 64 + 1> words_{};
  std::size_t words_in_use_ = words_.size();
};

// The same lanes one after another, for loops that look ahead.
class LaneList {
 public:
  explicit LaneList(const LaneSet& set) {
    set.for_each([&](std::size_t lane) { lanes_[size_++] = static_cast<std::uint16_t>(lane); });
  }

  std::size_t size() const { return size_; }
  std::size_t operator[](std::size_t index) const { return lanes_[index]; }
  const std::uint16_t* begin() const { return lanes_.data(); }
  const std::uint16_t* end() const { return lanes_.data() + size_; }

 private:
  Column<std::uint16_t> lanes_;
  std::size_t size_ = 0;
};

}  // namespace loam
