#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace loam {

// Which squares of a grid have ever been marked, for every side that is a power of two from 4 cells up. A far
// search skips the others.
class Pyramid {
 public:
  static constexpr int lowest_level = 2;

  void start_afresh(std::uint32_t columns, std::uint32_t rows) {
    levels_.clear();
    std::size_t squares = 0;
    for (int level = lowest_level; levels_.empty() || levels_.back().columns * levels_.back().rows > 1;
         ++level) {
      levels_.push_back({squares, ((columns - 1) >> level) + 1, ((rows - 1) >> level) + 1});
      squares += levels_.back().columns * levels_.back().rows;
    }
    marks_.assign(squares, 0);
  }

  // Its one square holds all cells.
  int top_level() const { return lowest_level + static_cast<int>(levels_.size()) - 1; }

  // Jobs may do this at the same time.
  void mark(std::size_t column, std::size_t row) {
    for (int level = lowest_level; level <= top_level(); ++level) {
      const std::atomic_ref mark(marks_[index_of(level, column >> level, row >> level)]);
      if (mark.load(std::memory_order_relaxed) != 0) return;
      mark.store(1, std::memory_order_relaxed);
    }
  }

  bool is_marked(int level, std::size_t x, std::size_t y) const {
    const Level& it = levels_[level - lowest_level];
    return x < it.columns && y < it.rows && marks_[index_of(level, x, y)] != 0;
  }

 private:
  struct Level {
    std::size_t first, columns, rows;
  };

  std::size_t index_of(int level, std::size_t x, std::size_t y) const {
    const Level& it = levels_[level - lowest_level];
    return it.first + y * it.columns + x;
  }

  std::vector<Level> levels_;
  std::vector<std::uint8_t> marks_;
};

}  // namespace loam
