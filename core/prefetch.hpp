#pragma once

namespace loam {

// Asks for the cache line. The address need not be valid.
inline void prefetch_line(const void* address) {
  __builtin_prefetch(address);
  asm volatile("");  // g++ takes a function that only prefetches for one without effect, and drops its calls.
}

// The same, but only into the second-level cache, which can wait for more lines at once.
inline void prefetch_far(const void* address) {
  __builtin_prefetch(address, 0, 2);
  asm volatile("");
}

}  // namespace loam
