#pragma once

#include <array>
#include <mutex>
#include <vector>

#include "core/chunk_coord.hpp"
#include "core/pages.hpp"

namespace loam {

// One field in one chunk, row by row. It is 0 outside the world.
struct alignas(64) Page {
  static constexpr std::size_t size = std::size_t{chunk_side} * chunk_side;

  static std::size_t index_of(CellCoord cell) { return std::size_t{chunk_side} * cell.row() + cell.column(); }

  // A vector may reach one number past either end. The margins also keep pages out of each other's cache
  // sets.
  std::array<float, 16> margin_before;
  std::array<float, size> values;
  std::array<float, 32> margin_after;
};

// Pages that one chunk gives back, another takes. Jobs may do both at the same time.
class PagePool {
 public:
  // `when_full` is the most bytes that could be asked for, for a message.
  explicit PagePool(double when_full) : when_full_(when_full) {}

  // Its values are left over. Throws SimulationError before the machine's memory runs out.
  Page* take();
  // Leaves the pointer null, which it may be already.
  void give_back(Page*& page);

  // For a caller that knows ahead how many it will take. Throws InputError.
  static void require_room_for(double pages);

  std::uint64_t held_bytes() const;

 private:
  double when_full_;
  std::mutex mutex_;
  std::vector<HugeVector<Page>> slabs_;
  PageVector<Page*> free_;
  std::size_t made_ = 0;
};

}  // namespace loam
