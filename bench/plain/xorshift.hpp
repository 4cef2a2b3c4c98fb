#pragma once

#include <cstdint>

namespace plain {

struct Xorshift {
  std::uint64_t state = 0x9e3779b97f4a7c15;

  std::uint64_t next() {
    state ^= state << 13;
    state ^= state >> 7;
    return state ^= state << 17;
  }

  int left_or_right() { return (next() & 1) != 0 ? 1 : -1; }
};

}  // namespace plain
