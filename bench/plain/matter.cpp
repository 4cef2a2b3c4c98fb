// The usual falling-sand loop for several materials: a byte for each cell, one thread, and every cell
// visited.

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <iostream>
#include <utility>
#include <vector>

#include "bench/plain/arguments.hpp"
#include "bench/plain/xorshift.hpp"

namespace plain {
namespace {

constexpr const char* usage =
    "Usage: plain_matter SIDE TICKS <ROWS\n"
    "ROWS has SIDE x SIDE digits, top row first: 0 is air, 1 oil, 2 water, 3 sand and 4 wall.\n"
    "Prints the count of particles, then milliseconds for a tick.";

enum Cell : std::uint8_t { air, oil, water, sand, wall };  // Lightest first.

bool is_loose(Cell cell) { return cell != air && cell != wall; }

// Rows run from the bottom up, inside a border of wall that spares every test of bounds. Empty for bad input.
std::vector<Cell> read_cells(int side) {
  const int stride = side + 2;
  std::vector<Cell> cells(static_cast<std::size_t>(stride) * stride, wall);
  for (int y = side; y >= 1; --y) {
    for (int x = 1; x <= side; ++x) {
      char digit = 0;
      if (!(std::cin >> digit) || digit < '0' || digit > '0' + wall) return {};
      cells[y * stride + x] = static_cast<Cell>(digit - '0');
    }
  }
  return cells;
}

// The direction of the scan alternates, or liquids would drift to one side.
void step(std::vector<Cell>& cells, int side, bool leftward, Xorshift& random) {
  const int stride = side + 2;
  for (int y = 1; y <= side; ++y) {
    for (int i = 1; i <= side; ++i) {
      Cell* here = &cells[y * stride + (leftward ? side + 1 - i : i)];
      const Cell self = *here;
      if (self == air || self == wall) continue;
      const int aside = random.left_or_right();
      const std::array offsets = {-stride, aside - stride, -aside - stride, aside};
      // Sand does not flow along a row.
      for (int k = 0; k < (self == sand ? 3 : 4); ++k) {
        if (here[offsets[k]] < self) {
          std::swap(*here, here[offsets[k]]);
          break;
        }
      }
    }
  }
}

}  // namespace
}  // namespace plain

int main(int argc, char** argv) {
  using namespace plain;
  if (argc != 3) return refuse(usage);
  const int side = number_in(argv[1], 1, 32'768).value_or(0);
  const int ticks = ticks_in(argv[2]).value_or(0);
  if (side == 0 || ticks == 0) return refuse(usage);
  std::vector<Cell> cells = read_cells(side);
  if (cells.empty()) return refuse(usage);

  Xorshift random;
  const auto start = std::chrono::steady_clock::now();
  for (int tick = 0; tick < ticks; ++tick) step(cells, side, tick % 2 != 0, random);
  const std::chrono::duration<double, std::milli> spent = std::chrono::steady_clock::now() - start;
  std::printf("%td particles\n%.6f\n", std::ranges::count_if(cells, is_loose), spent.count() / ticks);
}
