// Optimistic concurrency: groups of components are pressed at the same time, although nobody knows how far
// one will reach. A group claims each chunk before it looks at it. If two want the same one, both are rolled
// back, and pressed again as one. So no result depends on who came first.

#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <utility>
#include <vector>

#include "core/list.hpp"
#include "core/pages.hpp"
#include "sim/particles/grid/particle_grid.hpp"
#include "sim/particles/hydrostatics/columns.hpp"

namespace loam {

using GroupNumber = std::uint32_t;

// The chunks that one worker's groups have claimed, and the undo log of what they did there.
class Transaction final : public CellAccess {
 public:
  // What all threads know of a chunk. It is all 0 between ticks.
  struct alignas(64) Claim {
    GroupNumber owner;  // Plus 1.
    std::uint8_t new_kinds;
    Change changed;
    Change noted;
  };
  using Claims = ChunkPlane<Claim>;

  // One group's parts of the lists.
  struct Record {
    std::uint32_t first_chunk, end_chunk;
    std::uint32_t first_write, end_write;
  };

  Transaction(ParticleGrid& grid, Claims& claims) : grid_(grid), claims_(claims) {}

  // A group's steps.
  void begin(GroupNumber group) {
    if (std::exchange(tick_, grid_.clock.tick) != grid_.clock.tick) {
      chunks_.clear();
      writes_.clear();
    }
    group_ = group;
    record_ = {size_of(chunks_), 0, size_of(writes_), 0};
    last_ = nowhere;
  }
  // Another group's cells read as the wall.
  Cell at(CellCoord cell) override {
    return claim(cell.chunk()) ? grid_.cells[cell] : grid_.materials.wall();
  }
  bool rests(CellCoord cell) override { return grid_.motion(cell) == MotionState::resting; }
  void swap_cells(CellCoord one, CellCoord other) override {
    const std::array before{grid_.cells[one], grid_.cells[other]};
    if (before[0] == before[1]) return;
    put(one, before[1]);
    put(other, before[0]);
  }
  // A reason to come back.
  void note(CellCoord cell) {
    if (claim(cell.chunk())) claims_[cell.chunk()].noted |= Change::at(cell);
  }
  Record end() const {
    return {record_.first_chunk, size_of(chunks_), record_.first_write, size_of(writes_)};
  }

  // Once no group is at work, each record must take one of these two.
  void commit(Record record) const {
    for (std::uint32_t i = record.first_chunk; i < record.end_chunk; ++i) {
      const Claim& held = claims_[chunks_[i]];
      grid_.activity.record(chunks_[i], held.changed, held.new_kinds);
      grid_.activity.note(chunks_[i], held.noted);
      release(chunks_[i]);
    }
  }
  void roll_back(Record record) const {
    for (std::uint32_t i = record.end_write; i-- > record.first_write;) {
      const auto [cell, material, motion] = writes_[i];
      grid_.cells[cell] = material;
      grid_.set_motion(cell, motion);
    }
    for (std::uint32_t i = record.first_chunk; i < record.end_chunk; ++i) release(chunks_[i]);
  }

  std::uint64_t held_bytes() const { return resident_bytes_of(chunks_, writes_, conflicts); }

  List<GroupNumber> conflicts;  // Both sides of each conflict.

 private:
  struct Write {
    CellCoord cell;
    Cell material;  // What it held before.
    MotionState motion;
  };

  static constexpr ChunkCoord nowhere{-2, -2};
  static std::uint32_t size_of(const auto& list) { return static_cast<std::uint32_t>(list.size()); }

  bool claim(ChunkCoord chunk) { return chunk == last_ || claim_another(chunk); }
  [[gnu::noinline]] bool claim_another(ChunkCoord chunk) {
    const std::atomic_ref owner(claims_[chunk].owner);
    GroupNumber found = owner.load(std::memory_order_relaxed);
    if (found == 0 && owner.compare_exchange_strong(found, group_ + 1, std::memory_order_relaxed)) {
      chunks_.push_back(chunk);
    } else if (found != group_ + 1) {
      conflicts.insert(conflicts.end(), {group_, found - 1});
      return false;
    }
    last_ = chunk;
    return true;
  }
  void put(CellCoord cell, Cell material) {
    writes_.push_back({cell, std::exchange(grid_.cells[cell], material), grid_.motion(cell)});
    grid_.set_motion(cell, grid_.new_motion(material));
    Claim& held = claims_[cell.chunk()];
    held.changed |= Change::at(cell);
    held.new_kinds |= grid_.materials.kind(material);
  }
  void release(ChunkCoord chunk) const { claims_[chunk] = {}; }

  ParticleGrid& grid_;
  Claims& claims_;
  std::uint64_t tick_ = 0;  // Of the lists.
  GroupNumber group_ = 0;
  Record record_{};
  ChunkCoord last_;  // It holds this one.
  List<ChunkCoord> chunks_;
  List<Write, 4096> writes_;
};

}  // namespace loam
