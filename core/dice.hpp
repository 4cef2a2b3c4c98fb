#pragma once

#include <cstdint>

namespace loam {

// A counter-based generator: a draw is a pure function of the keys that led to it, so no draw depends
// on which others were made, or on which thread made them.
//
//   Dice(seed).with(Purpose::sinking, tick, x, y).coin()
class Dice {
 public:
  explicit constexpr Dice(std::uint64_t seed) : bits_(mix(seed)) {}

  template <class... Keys>
  constexpr Dice with(Keys... keys) const {
    Dice keyed = *this;
    ((keyed.bits_ = mix(keyed.bits_ ^ static_cast<std::uint64_t>(keys))), ...);
    return keyed;
  }

  constexpr std::uint64_t bits() const { return bits_; }
  constexpr bool coin() const { return bits_ >> 63 != 0; }
  // In [0, 1).
  constexpr double unit() const {
    return static_cast<double>(static_cast<std::int64_t>(bits_ >> 11)) * 0x1p-53;
  }
  constexpr bool chance(double probability) const { return unit() < probability; }
  // 64 independent chances. Each compares a draw with the probability digit by digit and stops at the first
  // that differs, so together they take about eight draws.
  constexpr std::uint64_t chances(double probability) const {
    constexpr std::uint64_t all = ~std::uint64_t{0};
    if (probability >= 1) return all;
    std::uint64_t hits = 0;
    std::uint64_t undecided = all;
    auto digits = static_cast<std::uint64_t>(probability * 0x1p63) << 1;
    for (int place = 0; undecided != 0 && digits != 0; ++place, digits <<= 1) {
      const std::uint64_t draw = with(place).bits();
      const std::uint64_t digit = digits >> 63 != 0 ? all : 0;
      hits |= undecided & digit & ~draw;
      undecided &= ~(digit ^ draw);
    }
    return hits;
  }
  // In [low, high].
  constexpr int between(int low, int high) const {
    return low + static_cast<int>((bits_ >> 32) * static_cast<std::uint64_t>(high - low + 1) >> 32);
  }
  // One of many draws from this roll. It takes 32-bit multiplies only, so a loop over `index` becomes vector
  // code. The constants are those of the finalizer of Appleby's MurmurHash3.
  constexpr std::uint32_t word(std::uint32_t index) const {
    std::uint32_t z = static_cast<std::uint32_t>(bits_) + index * 0x9e3779b9;
    z = (z ^ z >> 16 ^ static_cast<std::uint32_t>(bits_ >> 32)) * 0x85ebca6b;
    z = (z ^ z >> 13) * 0xc2b2ae35;
    return z ^ z >> 16;
  }

 private:
  // The output function of Steele, Lea and Flood's SplitMix64, with Stafford's constants.
  static constexpr std::uint64_t mix(std::uint64_t z) {
    z += 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return z ^ z >> 31;
  }

  std::uint64_t bits_;
};

// For a loop that takes any number of draws from one roll.
class DiceStream {
 public:
  explicit constexpr DiceStream(Dice dice) : dice_(dice) {}

  // In [0, 1).
  constexpr double draw() { return dice_.with(drawn_++).unit(); }

 private:
  Dice dice_;
  std::uint64_t drawn_ = 0;
};

}  // namespace loam
