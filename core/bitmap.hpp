#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace loam {

// Calls visit(i) for each set bit, lowest first.
template <class Visit>
constexpr void for_each_bit(std::uint64_t bits, Visit&& visit) {
  for (; bits != 0; bits &= bits - 1) visit(std::countr_zero(bits));
}

// A set of indices. A second level marks the words in use, so walking or clearing a sparse set costs its
// members and not its size.
class Bitmap {
 public:
  explicit Bitmap(std::size_t size = 0) { resize(size); }

  // Only grows. New indices are absent.
  void resize(std::size_t size) {
    words_.resize((size + 63) / 64);
    used_words_.resize((words_.size() + 63) / 64);
  }

  bool contains(std::size_t index) const { return (words_[index / 64] & bit(index)) != 0; }

  void insert(std::size_t index) {
    words_[index / 64] |= bit(index);
    used_words_[index / 64 / 64] |= bit(index / 64);
  }

  void erase(std::size_t index) {
    words_[index / 64] &= ~bit(index);
    if (words_[index / 64] == 0) used_words_[index / 64 / 64] &= ~bit(index / 64);
  }

  void clear() {
    for_each_word([&](std::size_t word) { words_[word] = 0; });
    used_words_.assign(used_words_.size(), 0);
  }

  // In ascending order.
  template <class Visit>
  void for_each(Visit&& visit) const {
    for_each_word(
        [&](std::size_t word) { for_each_bit(words_[word], [&](int i) { visit(word * 64 + i); }); });
  }

 private:
  static std::uint64_t bit(std::size_t index) { return std::uint64_t{1} << index % 64; }

  template <class Visit>
  void for_each_word(Visit&& visit) const {
    for (std::size_t group = 0; group < used_words_.size(); ++group) {
      for_each_bit(used_words_[group], [&](int i) { visit(group * 64 + i); });
    }
  }

  std::vector<std::uint64_t> words_;
  std::vector<std::uint64_t> used_words_;
};

}  // namespace loam
