#pragma once

#include <cstdint>

namespace loam {

struct Clock {
  std::uint64_t tick = 0;
  double dt = 0;

  double time() const { return static_cast<double>(tick) * dt; }
};

}  // namespace loam
