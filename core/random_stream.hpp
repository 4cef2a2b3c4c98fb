#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <string_view>

namespace loam {

// Blackman and Vigna's xoshiro128** 1.1. The words are its whole state.
struct RandomStream {
  std::array<std::uint32_t, 4> words{};

  // Streams of one seed and different names are unrelated.
  static RandomStream named(std::uint32_t seed, std::string_view name);

  constexpr std::uint32_t next() {
    auto& [a, b, c, d] = words;
    const std::uint32_t output = std::rotl(b * 5, 7) * 9;
    const std::uint32_t shifted = b << 9;
    c ^= a;
    d ^= b;
    b ^= c;
    a ^= d;
    c ^= shifted;
    d = std::rotl(d, 11);
    return output;
  }

  // In [0, 1), from two outputs.
  constexpr double draw() {
    const std::int64_t high = next() >> 5;
    const std::int64_t low = next() >> 6;
    return static_cast<double>(high << 26 | low) * 0x1p-53;
  }

  // The stream as it will be after so many draws, fewer than 2^40, in at most five fixed-cost leaps.
  RandomStream after(std::uint64_t draws) const;

  friend bool operator==(const RandomStream&, const RandomStream&) = default;
};

}  // namespace loam
