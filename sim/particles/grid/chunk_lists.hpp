#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "core/pages.hpp"
#include "jobs/chunk_graph.hpp"
#include "sim/particles/grid/cell_grid.hpp"

namespace loam {

// The rows that a chunk's list has items for, and what its neighbors must know: which rows, or which of them,
// are concerned.
struct ListedRows {
  Mask all = 0;
  Mask crossing = 0;
};

// What one stage decides for each chunk, for the next stage of that chunk and its neighbors to carry out. So
// every job writes its own cells only, even where a move crosses a border. Each worker writes its lists one
// after another into blocks that never move, so they take memory for what is awake.
template <class Item>
class ChunkLists {
 public:
  ChunkLists(const CellGrid& cells, unsigned workers, std::size_t longest_list)
      : slices_(cells.chunk_columns(), cells.chunk_rows()), arenas_(workers), longest_list_(longest_list) {}

  // Forgets every list.
  void prepare() { ++run_; }

  // Calls fill(items), which appends to them and returns their ListedRows. Returns whether it added any.
  bool write(const jobs::Visit& visit, auto fill) {
    std::vector<Item>& items = block_with_room(arenas_[visit.worker]);
    const std::size_t first = items.size();
    const ListedRows rows = fill(items);
    if (items.size() == first) return false;
    slices_[visit.chunk] = {run_, rows, std::span(items).subspan(first)};
    return true;
  }

  ListedRows rows_of(ChunkCoord chunk) const {
    return slices_[chunk].run == run_ ? slices_[chunk].rows : ListedRows{};
  }

  std::span<const Item> of(ChunkCoord chunk) const {
    return slices_[chunk].run == run_ ? slices_[chunk].items : std::span<const Item>();
  }

  std::uint64_t held_bytes() const {
    std::uint64_t bytes = slices_.held_bytes();
    for (const Arena& arena : arenas_) {
      for (const std::vector<Item>& block : arena.blocks) bytes += resident_bytes_of(block);
    }
    return bytes;
  }

 private:
  struct Slice {
    std::uint64_t run = 0;
    ListedRows rows;
    std::span<const Item> items;
  };

  struct alignas(128) Arena {
    std::uint64_t run = 0;
    std::size_t used = 0;
    std::vector<std::vector<Item>> blocks;
  };

  std::vector<Item>& block_with_room(Arena& arena) const {
    if (std::exchange(arena.run, run_) != run_) arena.used = 0;
    if (arena.used > 0) {
      std::vector<Item>& block = arena.blocks[arena.used - 1];
      if (block.size() + longest_list_ <= block.capacity()) return block;
    }
    constexpr std::size_t first_block_bytes = 256'000;
    if (arena.used == arena.blocks.size())
      arena.blocks.emplace_back().reserve(first_block_bytes / sizeof(Item) << arena.used / 2);
    arena.blocks[arena.used].clear();
    return arena.blocks[arena.used++];
  }

  ChunkPlane<Slice> slices_;
  std::vector<Arena> arenas_;  // By worker.
  std::size_t longest_list_;
  std::uint64_t run_ = 0;
};

}  // namespace loam
