#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <span>
#include <vector>

#include "core/pages.hpp"

namespace loam::jobs {

// A free list for each power of two: memory for many lists that swell and shrink in turn. Each as a vector
// would keep the most that it ever needed, and their sum would creep up for as long as the world runs. Here
// one takes what another gave back.
class BlockPool {
 public:
  // Exchanges a block, or none, for one of at least so many bytes, unless it suits that. Its contents are
  // lost. Jobs may do this at the same time.
  void refit(std::span<std::byte>& block, std::size_t bytes) {
    if (bytes > block.size() || block.size() > 8 * bytes + 8 * smallest) reallocate(block, bytes);
  }

  std::uint64_t held_bytes() const;

 private:
  static constexpr std::size_t smallest = 128;

  struct Free {
    Free* next;
  };

  void reallocate(std::span<std::byte>& block, std::size_t bytes);

  std::mutex mutex_;
  std::array<Free*, 64> free_{};  // By the power of two that is their size.
  std::vector<PageVector<std::byte>> slabs_;
};

}  // namespace loam::jobs
