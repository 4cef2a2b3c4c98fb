#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "core/bitmap.hpp"

namespace loam::jobs {

// A set of indices that any jobs may mark at the same time, for a serial phase to take. A second level marks
// the words in use, so that taking a few costs little.
class AtomicBitmap {
 public:
  explicit AtomicBitmap(std::size_t size = 0) { reset(size); }

  void reset(std::size_t size) {
    words_.assign(size / 64 + 1, 0);
    used_words_.assign(size / 64 / 64 + 1, 0);
  }

  void mark(std::size_t index) {
    if (set(words_, index)) set(used_words_, index / 64);
  }

  // For a serial phase.
  std::size_t count() const {
    std::size_t sum = 0;
    for (std::size_t group = 0; group < used_words_.size(); ++group)
      for_each_bit(used_words_[group], [&](int i) { sum += std::popcount(words_[group * 64 + i]); });
    return sum;
  }

  // In ascending order. None is left.
  void take(auto visit) {
    for (std::size_t group = 0; group < used_words_.size(); ++group) {
      if (used_words_[group] == 0) continue;
      for_each_bit(std::exchange(used_words_[group], 0), [&](int i) {
        const std::size_t word = group * 64 + i;
        for_each_bit(std::exchange(words_[word], 0), [&](int bit) { visit(word * 64 + bit); });
      });
    }
  }

 private:
  // Returns whether it was the first in its word. Not writing again leaves the line in every cache.
  static bool set(std::vector<std::uint64_t>& words, std::size_t index) {
    const std::atomic_ref word(words[index / 64]);
    const std::uint64_t bit = std::uint64_t{1} << index % 64;
    return (word.load(std::memory_order_relaxed) & bit) == 0 &&
           word.fetch_or(bit, std::memory_order_relaxed) == 0;
  }

  std::vector<std::uint64_t> words_;
  std::vector<std::uint64_t> used_words_;
};

}  // namespace loam::jobs
