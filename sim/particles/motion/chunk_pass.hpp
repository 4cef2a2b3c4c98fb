#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "sim/particles/grid/ground.hpp"

namespace loam {

// What a pass has done to its chunk so far.
struct PassRecord {
  Change change;
  Mask raised = 0;  // Particles that the current row's turn lifted into it. None is lifted twice a tick.
  std::uint64_t moves = 0;

  // Notes the swaps between `row` and the one beneath.
  void note_falls(int row, Mask fell, Mask lifted) {
    raised = lifted;
    if (fell == 0) return;
    change |= {Mask{3} << (row - 1), fell};
    moves += std::popcount(fell);
  }
};

// One chunk's turn to move. A kernel takes the rows from the bottom up, and for each refreshes its outlook,
// lets it fall, and lets what is left flow. The pass writes only its own chunk.
class ChunkPass {
 public:
  ChunkPass(Ground& ground, ChunkCoord chunk, std::vector<DeferredStep>& deferred)
      : ground_(ground), chunk_(chunk), outlooks_(ground.outlooks.items(chunk)), deferred_(deferred) {}

  const MaterialTable& materials() const { return ground_.materials; }
  std::span<CellRow, chunk_side> rows() const { return ground_.cells.chunk(chunk_); }
  RowWindow window(int row) const { return {ground_.cells, chunk_, row}; }
  bool has_outlook(int row) const {
    return std::bit_cast<std::uint16_t>(outlooks_[row]) != std::bit_cast<std::uint16_t>(no_outlook);
  }

  void refresh_outlook(int row, bool is_causeway);
  // Asks the flow rule about each candidate while the row stands still, then makes the moves.
  void flow(int row, Mask candidates);
  // Makes a move now if it stays in the chunk, and otherwise defers it.
  void perform(const Step& step);

  PassRecord record;
  Mask watchful = 0;

 private:
  Outlook beyond(int row) const;
  bool yields_to_neighbor(const Step& step) const;
  void tap_neighbor(const Step& step);

  Ground& ground_;
  ChunkCoord chunk_;
  std::span<Outlook, chunk_side> outlooks_;
  std::vector<DeferredStep>& deferred_;
  std::array<Mask, 2> tapped_{};  // Columns of the left and right neighbors.
};

}  // namespace loam
