#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <string>

namespace plain {

// xoshiro128**, keyed by a seed and a name as docs/organisms.md says.
struct RandomStream {
  std::array<std::uint32_t, 4> words{};

  RandomStream(std::uint32_t seed, const std::string& name) {
    std::string text = std::string("evo-rng-v1") + '\0';
    for (const int shift : {24, 16, 8, 0}) text += static_cast<char>(seed >> shift);
    text += '\0';
    text += name;
    std::uint32_t key = 0x811c9dc5;
    for (const unsigned char byte : text) key = (key ^ byte) * 0x01000193;
    for (std::uint32_t& word : words) {
      key += 0x9e3779b9;
      word = (key ^ key >> 16) * 0x85ebca6b;
      word = (word ^ word >> 13) * 0xc2b2ae35;
      word ^= word >> 16;
    }
  }

  std::uint32_t next() {
    const std::uint32_t result = std::rotl(words[1] * 5, 7) * 9;
    const std::uint32_t shifted = words[1] << 9;
    words[2] ^= words[0];
    words[3] ^= words[1];
    words[1] ^= words[2];
    words[0] ^= words[3];
    words[2] ^= shifted;
    words[3] = std::rotl(words[3], 11);
    return result;
  }

  // In [0, 1).
  double draw() {
    const std::uint32_t high = next();
    const std::uint32_t low = next();
    return ((high >> 5) * 0x1p26 + (low >> 6)) / 0x1p53;
  }
};

}  // namespace plain
