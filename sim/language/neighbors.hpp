// What the twins share of the rules of cells: their neighbors, and their draws.

#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "core/chunk_coord.hpp"
#include "core/dice.hpp"

namespace loam::language {

inline constexpr int longest_reach = 8;
inline constexpr std::uint32_t count_beside = 4;
constexpr std::uint32_t count_around(int reach) { return 4 * reach * (reach + 1); }

// Ring by ring, so that every group is a prefix. They come in fours that a quarter turn maps onto each other,
// and four that lie on no axis or diagonal are followed by their mirror image. The last is the cell itself.
inline constexpr auto neighbors = [] {
  std::array<Offset, count_around(longest_reach) + 1> all{};
  auto* next = all.begin();
  const auto add_four = [&](int dx, int dy) {
    next = std::ranges::copy(std::array<Offset, 4>{{{dx, dy}, {-dx, -dy}, {-dy, dx}, {dy, -dx}}}, next).out;
  };
  for (int ring = 1; ring <= longest_reach; ++ring) {
    for (int along = 0; along <= ring; ++along) {
      add_four(ring, along);
      if (along > 0 && along < ring) add_four(ring, -along);
    }
  }
  return all;
}();

constexpr int squared_distance(std::size_t neighbor) {
  return neighbors[neighbor].dx * neighbors[neighbor].dx + neighbors[neighbor].dy * neighbors[neighbor].dy;
}

// A neighbor as a member. The numbers start past those of False and True.
constexpr double member_of(std::size_t neighbor) { return static_cast<double>(neighbor + 2); }
constexpr std::size_t neighbor_of(double member) { return static_cast<std::size_t>(member) - 2; }

// Adds term(0) to term(count - 1) in a tree that turning or mirroring the grid only permutes. So its bits are
// the same every way round, and a symmetric pattern stays symmetric.
template <class Value>
Value symmetric_sum(std::size_t count, Value total, auto term, auto add) {
  const auto pair = [&](std::size_t first) {
    const Value one = term(first);
    return add(one, term(first + 1));
  };
  const auto four = [&](std::size_t first) {
    const Value one = pair(first);
    return add(one, pair(first + 2));
  };
  for (std::size_t first = 0; first < count; first += 4) {
    Value orbit = four(first);
    if (const auto [dx, dy] = neighbors[first]; dy > 0 && dy < dx) orbit = add(orbit, four(first += 4));
    total = add(total, orbit);
  }
  return total;
}

// The draws of one row of cells.
class RowDraws {
 public:
  RowDraws(double key, int y) : dice_(Dice(std::bit_cast<std::uint64_t>(key)).with(y)) {}

  // In [0, 1). The small ones take a second word, or no chance could be below 2^-31.
  float at(int x) const { return is_small(x) ? rough(x) + rough(~x) * 0x1p-31F : rough(x); }

  // A loop over these two becomes vector code.
  bool is_small(int x) const { return digits(x) < 1 << 17; }
  float rough(int x) const { return static_cast<float>(digits(x)) * 0x1p-31F; }

 private:
  // Any higher would round to 2^31.
  std::int32_t digits(int x) const {
    return std::min(static_cast<std::int32_t>(dice_.word(x) >> 1), 0x7fff'ff80);
  }

  Dice dice_;
};

}  // namespace loam::language
