#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "core/resident_bytes.hpp"
#include "jobs/chunk_graph.hpp"
#include "sim/particles/grid/cell_grid.hpp"
#include "sim/particles/grid/chunk_plane.hpp"

namespace loam {

// The rows that a chunk's list has items for, and those whose items concern a neighbor.
struct ListedRows {
  Mask all = 0;
  Mask crossing = 0;
};

// What one stage decides for each chunk, for the next stage of that chunk and its neighbors to carry out. So
// every job writes its own cells only, even where a move crosses a border. The lists are stored by stack, and
// so take memory for what is awake.
template <class Item>
class ChunkLists {
 public:
  explicit ChunkLists(const CellGrid& cells) : slices_(cells.chunk_columns(), cells.chunk_rows()) {}

  // Forgets every list.
  void prepare(std::size_t stacks) {
    ++run_;
    if (stacks > stores_.size()) stores_.resize(stacks);
  }

  // Calls fill(items), which appends to them and returns their ListedRows. Returns whether it added any.
  bool write(const jobs::Visit& visit, auto fill) {
    Store& store = stores_[visit.stack];
    if (std::exchange(store.run, run_) != run_) store.items.clear();
    const auto first = static_cast<std::uint32_t>(store.items.size());
    const ListedRows rows = fill(store.items);
    const auto count = static_cast<std::uint32_t>(store.items.size() - first);
    if (count > 0) slices_[visit.chunk] = {run_, rows, static_cast<std::uint32_t>(visit.stack), first, count};
    return count > 0;
  }

  ListedRows rows_of(ChunkCoord chunk) const {
    return slices_[chunk].run == run_ ? slices_[chunk].rows : ListedRows{};
  }

  std::span<const Item> of(ChunkCoord chunk) const {
    const Slice& slice = slices_[chunk];
    if (slice.run != run_) return {};
    return std::span(stores_[slice.stack].items).subspan(slice.first, slice.count);
  }

  std::uint64_t held_bytes() const {
    std::uint64_t bytes = slices_.held_bytes() + resident_bytes_of(stores_);
    for (const Store& store : stores_) bytes += resident_bytes_of(store.items);
    return bytes;
  }

 private:
  struct Slice {
    std::uint64_t run = 0;
    ListedRows rows;
    std::uint32_t stack = 0;
    std::uint32_t first = 0;
    std::uint32_t count = 0;
  };

  struct alignas(64) Store {
    std::uint64_t run = 0;
    std::vector<Item> items;
  };

  ChunkPlane<Slice> slices_;
  std::vector<Store> stores_;
  std::uint64_t run_ = 0;
};

}  // namespace loam
