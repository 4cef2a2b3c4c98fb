#pragma once

namespace loam {

// Asks for the cache line. The address need not be valid.
inline void prefetch_line(const void* address) {
  __builtin_prefetch(address);
  asm volatile("");  // g++ takes a function that only prefetches for one without effect, and drops its calls.
}

// The same, to write it. Stores take their lines from other cores one by one, and these all at once.
inline void prefetch_to_write(const void* address) {
#ifdef __x86_64__
  asm volatile("prefetchw (%0)"
               :
               : "r"(address));  // The builtin needs a flag for it, though every such CPU takes it.
#else
  __builtin_prefetch(address, 1);
  asm volatile("");
#endif
}

// Only into the second-level cache, which can wait for more lines at once.
inline void prefetch_far(const void* address) {
  __builtin_prefetch(address, 0, 2);
  asm volatile("");
}

}  // namespace loam
