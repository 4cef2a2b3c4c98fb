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
// every job writes its own cells only, even where a move crosses a border. Each hand writes its lists one
// after another onto sheets that never move, so they take memory for what is awake.
template <class Item>
class ChunkLists {
 public:
  ChunkLists(const CellGrid& cells, unsigned hands, std::size_t longest_list)
      : slices_(cells.chunk_columns(), cells.chunk_rows()), pads_(hands), longest_list_(longest_list) {}

  // Forgets every list.
  void prepare() { ++run_; }

  // Calls fill(items), which appends to them and returns their ListedRows. Returns whether it added any.
  bool write(const jobs::Visit& visit, auto fill) {
    std::vector<Item>& items = sheet_with_room(pads_[visit.hand]);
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
    for (const Pad& pad : pads_) {
      for (const std::vector<Item>& sheet : pad.sheets) bytes += resident_bytes_of(sheet);
    }
    return bytes;
  }

 private:
  struct Slice {
    std::uint64_t run = 0;
    ListedRows rows;
    std::span<const Item> items;
  };

  struct alignas(128) Pad {
    std::uint64_t run = 0;
    std::size_t used = 0;
    std::vector<std::vector<Item>> sheets;
  };

  std::vector<Item>& sheet_with_room(Pad& pad) const {
    if (std::exchange(pad.run, run_) != run_) pad.used = 0;
    if (pad.used > 0) {
      std::vector<Item>& sheet = pad.sheets[pad.used - 1];
      if (sheet.size() + longest_list_ <= sheet.capacity()) return sheet;
    }
    constexpr std::size_t first_sheet_bytes = 256'000;
    if (pad.used == pad.sheets.size())
      pad.sheets.emplace_back().reserve(first_sheet_bytes / sizeof(Item) << pad.used / 2);
    pad.sheets[pad.used].clear();
    return pad.sheets[pad.used++];
  }

  ChunkPlane<Slice> slices_;
  std::vector<Pad> pads_;  // By hand.
  std::size_t longest_list_;
  std::uint64_t run_ = 0;
};

}  // namespace loam
