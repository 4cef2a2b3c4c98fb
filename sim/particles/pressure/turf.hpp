// Lets groups of bodies be pressed at the same time, although nobody knows how far one will reach.
//
// A group claims each chunk before it looks at it. If two want the same one, they clash: both are undone, and
// pressed again as one. So no result depends on who came first.

#pragma once

#include <array>
#include <cstdint>
#include <utility>
#include <vector>

#include "core/list.hpp"
#include "core/resident_bytes.hpp"
#include "sim/particles/grid/ground.hpp"

namespace loam {

using GroupNumber = std::uint32_t;

// The chunks that one thread's groups have claimed, and what they did there.
class Turf {
 public:
  // What all threads know of a chunk. It is all 0 between ticks.
  struct alignas(64) Deed {
    GroupNumber holder;  // Plus 1.
    std::uint8_t new_kinds;
    Change changed;
    Change noted;
  };
  using Deeds = ChunkPlane<Deed>;

  // One group's parts of the lists.
  struct Stay {
    std::uint32_t first_chunk, end_chunk;
    std::uint32_t first_write, end_write;
  };

  Turf(Ground& ground, Deeds& deeds) : ground_(ground), deeds_(deeds) {}

  // A group's steps.
  void enter(GroupNumber group) {
    if (std::exchange(tick_, ground_.clock.tick) != ground_.clock.tick) {
      chunks_.clear();
      writes_.clear();
    }
    group_ = group;
    stay_ = {size_of(chunks_), 0, size_of(writes_), 0};
    last_ = nowhere;
  }
  // Another group's cells read as the wall.
  Cell at(CellCoord cell) { return claim(cell.chunk()) ? ground_.cells[cell] : ground_.materials.wall(); }
  // Of two cells that it could read.
  void trade(CellCoord one, CellCoord other) {
    const std::array before{ground_.cells[one], ground_.cells[other]};
    if (before[0] == before[1]) return;
    put(one, before[1]);
    put(other, before[0]);
  }
  // A reason to come back.
  void note(CellCoord cell) {
    if (claim(cell.chunk())) deeds_[cell.chunk()].noted |= Change::at(cell);
  }
  Stay leave() const { return {stay_.first_chunk, size_of(chunks_), stay_.first_write, size_of(writes_)}; }

  // Once no group is at work, each stay must take one of these two.
  void keep(Stay stay) const;
  void undo(Stay stay) const;

  std::uint64_t held_bytes() const { return resident_bytes_of(chunks_, writes_, clashed); }

  List<GroupNumber> clashed;  // Both sides of each clash.

 private:
  struct Write {
    CellCoord cell;
    Cell material;  // What it held before.
    Pace pace;
  };

  static constexpr ChunkCoord nowhere{-2, -2};
  static std::uint32_t size_of(const auto& list) { return static_cast<std::uint32_t>(list.size()); }

  bool claim(ChunkCoord chunk) { return chunk == last_ || claim_another(chunk); }
  bool claim_another(ChunkCoord chunk);
  void put(CellCoord cell, Cell material) {
    writes_.push_back({cell, std::exchange(ground_.cells[cell], material), ground_.pace(cell)});
    ground_.paces[cell.chunk()].set(cell.row(), bit(cell.column()), ground_.new_pace(material));
    Deed& deed = deeds_[cell.chunk()];
    deed.changed |= Change::at(cell);
    deed.new_kinds |= ground_.materials.kind(material);
  }
  void give_up(ChunkCoord chunk) const { deeds_[chunk] = {}; }

  Ground& ground_;
  Deeds& deeds_;
  std::uint64_t tick_ = 0;  // Of the lists.
  GroupNumber group_ = 0;
  Stay stay_{};
  ChunkCoord last_;  // It holds this one.
  List<ChunkCoord> chunks_;
  List<Write, 4096> writes_;
};

}  // namespace loam
