#pragma once

#include <cstdint>

#include "core/dice.hpp"
#include "sim/particles/grid/cell_grid.hpp"
#include "sim/particles/grid/contact.hpp"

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
  pressure,
  cells
};

// Every draw that the rules make in one tick. Each is a pure function of the seed, the tick and the place.
// Those for single cells are cut from words of a roll for their square of 64 x 64, so that a vector kernel
// can make a row's at once.
class Draws {
 public:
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
  // A byte for each column holds the coins of eight rows, from its top bit down.
  bool sinks(CellCoord cell) const {
    return bit_of(sinking(cell.chunk()),
                  (cell.row() / 8 * chunk_side + cell.column()) * 8 + 7 - cell.row() % 8);
  }
  // One of each two rows, since a row costs the same however many of its cells move.
  Mask drifting_rows(ChunkCoord square) const {
    constexpr Mask even = 0x5555'5555'5555'5555;
    const Mask lower = drifting(square).with(0).bits() & even;
    return lower | (lower ^ even) << 1;
  }
  // In such a row, it takes either of the two rows' coins.
  bool drifts_into(CellCoord cell) const {
    const auto coin = [&](int row) {
      return bit_of(drifting(cell.chunk()), row * chunk_side + cell.column());
    };
    return (drifting_rows(cell.chunk()) & bit(cell.row())) != 0 && (coin(cell.row()) || coin(cell.row() ^ 1));
  }
  // How far back in its row the cell that moves into this one may lie.
  int depth(CellCoord cell, int deepest) const { return depth_.with(key_of(cell)).between(0, deepest); }

  // A common contact fires if its roll is within its odds. The top byte, which mostly decides, is that of its
  // number among the words of `reaction`.
  Dice reaction(ChunkCoord square) const { return roll(reaction_, square); }
  static std::uint32_t roll_of(Contact contact, Dice reaction) {
    return reaction.word(contact.number / 4) >> contact.number % 4 * 8 << 24 |
           reaction.word(Contact::count + contact.number) >> 8;
  }
  Darts darts(ChunkCoord square, Roll kind, int layer) const {
    return {reaction(square).with(layer << 2 | static_cast<int>(kind)), kind};
  }
  // Its bits are the priority. Two cells of one material have equal claims to each product, and swap them on
  // a coin.
  Dice contact(CellCoord cell, Contact::Kind kind) const { return contact_.with(key_of(cell) << 2 | kind); }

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
  static bool bit_of(Dice square, int index) { return (square.word(index / 32) >> index % 32 & 1) != 0; }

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
