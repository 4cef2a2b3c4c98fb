#pragma once

#include <cstdint>

#include "core/dice.hpp"
#include "sim/particles/grid/cell_grid.hpp"

namespace loam {

// Keys that keep draws for different ends apart. Their values are part of every golden hash.
enum class Purpose : std::uint8_t {
  direction = 1,
  reaction,
  contact,
  sinking,
  drifting,
  fill,
  caverns,
  depth,
  pressure
};

// Every draw that the rules make in one tick. Each is a pure function of the seed, the tick and the place.
// Those for single cells are cut from words of a roll for their square of 64 x 64, so that a vector kernel
// can make a row's at once.
class Draws {
 public:
  static constexpr int coin_words = chunk_side / 32;  // For a row.
  static constexpr int byte_words = chunk_side / 4;

  Draws(Dice dice, std::uint64_t tick)
      : tick_(tick),
        direction_(dice.with(Purpose::direction, tick / 2)),
        reaction_(dice.with(Purpose::reaction, tick)),
        contact_(dice.with(Purpose::contact, tick)),
        sinking_(dice.with(Purpose::sinking, tick)),
        drifting_(dice.with(Purpose::drifting, tick)),
        depth_(dice.with(Purpose::depth, tick)),
        pressure_(dice.with(Purpose::pressure, tick)) {}

  // A row takes each way once in every pair of ticks, so any three ticks have tried both.
  Mask rightward_rows(int chunk_y) const { return direction_.with(chunk_y).bits() ^ -(tick_ % 2); }
  int direction(int y) const { return (rightward_rows(y >> chunk_shift) >> (y & top_row) & 1) != 0 ? 1 : -1; }

  Dice sinking(ChunkCoord square) const { return roll(sinking_, square); }
  Dice drifting(ChunkCoord square) const { return roll(drifting_, square); }
  bool sinks(CellCoord cell) const { return coin(sinking(cell.chunk()), cell); }
  bool drifts_into(CellCoord cell) const { return coin(drifting(cell.chunk()), cell); }
  // How far back in its row the cell that moves into this one may lie.
  int depth(CellCoord cell, int deepest) const { return depth_.with(key_of(cell)).between(0, deepest); }

  // A contact fires if a draw from [0, 256) is below 256 times its chance. The whole part is a byte of the
  // square's roll, and rules most contacts out.
  Dice reaction(ChunkCoord square) const { return roll(reaction_, square); }
  static std::uint32_t first_byte_word(int row, int contact) {
    return (contact * chunk_side + row) * byte_words;
  }
  static int byte(Dice square, CellCoord cell, int contact) {
    const std::uint32_t word = square.word(first_byte_word(cell.row(), contact) + cell.column() / 4);
    return static_cast<int>(word >> cell.column() % 4 * 8 & 255);
  }
  bool fires(int byte, CellCoord cell, int contact, double chance) const {
    const double rest = 256 * chance - byte;
    return rest >= 1 || (rest > 0 && of_contact(cell, contact).with(0).chance(rest));
  }
  std::uint64_t priority(CellCoord cell, int contact) const { return of_contact(cell, contact).bits(); }
  bool swaps_products(CellCoord cell, int contact) const { return of_contact(cell, contact).with(1).coin(); }

  // Which of two cells at one height comes first: 1 for the left and -1 for the right.
  int pressure_direction() const { return pressure_.coin() ? 1 : -1; }
  bool presses_highest_component_first() const { return pressure_.with(0).coin(); }
  // In 65,536ths: what is added to every share before it is rounded down.
  std::int64_t rounding() const { return static_cast<std::int64_t>(pressure_.bits() & 0xffff); }

 private:
  static std::uint64_t key_of(auto place) {
    return std::uint64_t{static_cast<std::uint32_t>(place.x)} << 32 | static_cast<std::uint32_t>(place.y);
  }
  static Dice roll(Dice dice, ChunkCoord square) { return dice.with(key_of(square)); }
  static bool coin(Dice square, CellCoord cell) {
    return (square.word(cell.row() * coin_words + cell.column() / 32) >> cell.column() % 32 & 1) != 0;
  }
  Dice of_contact(CellCoord cell, int contact) const { return contact_.with(key_of(cell) << 2 | contact); }

  std::uint64_t tick_;
  Dice direction_;
  Dice reaction_;
  Dice contact_;
  Dice sinking_;
  Dice drifting_;
  Dice depth_;
  Dice pressure_;
};

}  // namespace loam
