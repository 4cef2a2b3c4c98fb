// A step of the generator is a linear map M over GF(2), and M is a root of its characteristic polynomial
// p. So M^n equals (x^n mod p)(M): any leap is a sum of the next 128 states, picked by 128 coefficients.

#include "core/random_stream.hpp"

#include <cstddef>

namespace loam {
namespace {

// Of degree below 128, lowest coefficients first.
using Polynomial = std::array<std::uint64_t, 2>;

// p(x) - x^128, found by Berlekamp-Massey.
constexpr Polynomial characteristic{0x1b489db6de18fc01, 0x00fc65a2006254b1};

std::uint64_t coefficient(const Polynomial& a, int power) { return a[power / 64] >> power % 64 & 1; }

void add_if(std::uint64_t bit, Polynomial& sum, const Polynomial& term) {
  sum[0] ^= term[0] & -bit;
  sum[1] ^= term[1] & -bit;
}

Polynomial multiply(const Polynomial& a, const Polynomial& b) {
  Polynomial product{};
  for (int power = 127; power >= 0; --power) {
    const std::uint64_t overflow = coefficient(product, 127);
    product = {product[0] << 1, product[1] << 1 | product[0] >> 63};
    add_if(overflow, product, characteristic);
    add_if(coefficient(a, power), product, b);
  }
  return product;
}

// leaps[place][digit] skips digit * 256^place draws.
using Leaps = std::array<std::array<Polynomial, 256>, 5>;

Leaps tabulate_leaps() {
  Leaps leaps{};
  Polynomial unit{0b100, 0};  // A draw is two steps.
  for (auto& place : leaps) {
    place[0] = {1, 0};
    for (std::size_t digit = 1; digit < place.size(); ++digit)
      place[digit] = multiply(place[digit - 1], unit);
    unit = multiply(place.back(), unit);
  }
  return leaps;
}

RandomStream leap(RandomStream stream, const Polynomial& distance) {
  RandomStream sum;
  for (const std::uint64_t half : distance) {
    for (int power = 0; power < 64; ++power, stream.next()) {
      const auto keep = -static_cast<std::uint32_t>(half >> power & 1);
      for (std::size_t i = 0; i < sum.words.size(); ++i) sum.words[i] ^= stream.words[i] & keep;
    }
  }
  return sum;
}

// MurmurHash3's finalizer.
std::uint32_t avalanche(std::uint32_t bits) {
  bits = (bits ^ bits >> 16) * 0x85ebca6b;
  bits = (bits ^ bits >> 13) * 0xc2b2ae35;
  return bits ^ bits >> 16;
}

}  // namespace

RandomStream RandomStream::named(std::uint32_t seed, std::string_view name) {
  std::uint32_t fnv = 0x811c9dc5;
  const auto absorb = [&](auto byte) { fnv = (fnv ^ static_cast<std::uint8_t>(byte)) * 0x01000193; };
  for (const char letter : std::string_view("evo-rng-v1")) absorb(letter);
  absorb(0);
  for (int shift = 24; shift >= 0; shift -= 8) absorb(seed >> shift);
  absorb(0);
  for (const char letter : name) absorb(letter);

  RandomStream stream;
  for (std::uint32_t i = 0; i < 4; ++i) stream.words[i] = avalanche(fnv + (i + 1) * 0x9e3779b9);
  return stream;
}

RandomStream RandomStream::after(std::uint64_t draws) const {
  constexpr std::uint32_t cheaper_than_a_leap = 96;
  RandomStream stream = *this;
  for (; draws % 256 != 0 && draws % 256 < cheaper_than_a_leap; --draws) stream.draw();
  for (std::size_t place = 0; draws != 0; ++place, draws /= 256) {
    static const Leaps leaps = tabulate_leaps();
    if (draws % 256 != 0) stream = leap(stream, leaps[place][draws % 256]);
  }
  return stream;
}

}  // namespace loam
