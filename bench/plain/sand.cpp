// The usual falling-sand loop for one liquid: a byte for each cell, one thread, and every cell visited.

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <utility>
#include <vector>

#include "bench/plain/arguments.hpp"
#include "bench/plain/xorshift.hpp"

namespace plain {
namespace {

constexpr const char* usage =
    "Usage: plain_sand SIDE TICKS\n"
    "Lets rain fall through a square. Prints the count of drops, then milliseconds for a tick.";

enum Cell : std::uint8_t { air, water, wall };

// Rows run from the bottom up, inside a border of wall that spares every test of bounds.
std::vector<Cell> rain(int side, Xorshift& random) {
  const int stride = side + 2;
  std::vector<Cell> cells(static_cast<std::size_t>(stride) * stride, wall);
  for (int y = 1; y <= side; ++y) {
    for (int x = 1; x <= side; ++x) {
      cells[y * stride + x] = y > side / 2 && random.next() >> 63 != 0 ? water : air;
    }
  }
  return cells;
}

// The direction of the scan alternates, or water would drift to one side.
void step(std::vector<Cell>& cells, int side, bool leftward, Xorshift& random) {
  const int stride = side + 2;
  for (int y = 1; y <= side; ++y) {
    for (int i = 1; i <= side; ++i) {
      Cell* here = &cells[y * stride + (leftward ? side + 1 - i : i)];
      if (*here != water) continue;
      const int aside = random.left_or_right();
      for (const int offset : {-stride, aside - stride, -aside - stride, aside}) {
        if (here[offset] == air) {
          std::swap(*here, here[offset]);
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

  Xorshift random;
  std::vector<Cell> cells = rain(side, random);
  const auto start = std::chrono::steady_clock::now();
  for (int tick = 0; tick < ticks; ++tick) step(cells, side, tick % 2 != 0, random);
  const std::chrono::duration<double, std::milli> spent = std::chrono::steady_clock::now() - start;
  std::printf("%td drops\n%.6f\n", std::ranges::count(cells, water), spent.count() / ticks);
}
