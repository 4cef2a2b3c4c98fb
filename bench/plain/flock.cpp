// The flocking model of JuliaDynamics/ABMFrameworksComparison, with all birds deciding at once. It uses one
// thread and binary64, and sorts the birds into cells in each tick.

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <iostream>
#include <numeric>
#include <vector>

#include "bench/plain/arguments.hpp"

namespace plain {
namespace {

constexpr const char* usage =
    "Usage: plain_flock SIDE SIGHT TICKS <BIRDS\n"
    "BIRDS has a line of x, y and heading for each bird, inside a square of 3 to 4096 times SIGHT.\n"
    "Prints the birds at the end in the same form and order, then nanoseconds for a bird and tick.";

constexpr double cohesion = 0.03;
constexpr double separation = 0.015;
constexpr double alignment = 0.05;
constexpr double personal_space = 1;

struct Bird {
  double x, y, vx, vy;
  int id;
};

// A square whose edges wrap, cut into cells that are at least as wide as a bird sees.
struct Sky {
  double side;
  double sight;
  int cells = static_cast<int>(side / sight);  // Along one edge.

  int cell_at(double place) const { return std::min(static_cast<int>(place / side * cells), cells - 1); }
  int cell_of(const Bird& bird) const { return cell_at(bird.y) * cells + cell_at(bird.x); }

  double shortest(double offset) const {
    if (std::fabs(offset) <= side / 2) return offset;
    return offset > 0 ? offset - side : offset + side;
  }

  double wrapped(double place) const {
    if (place >= side) return place - side;
    return place < 0 ? place + side : place;
  }
};

// Returns where each cell starts in `sorted`, and where the last one ends.
std::vector<int> sort_into_cells(const Sky& sky, const std::vector<Bird>& birds, std::vector<Bird>& sorted) {
  std::vector<int> starts(sky.cells * sky.cells + 1);
  for (const Bird& bird : birds) ++starts[sky.cell_of(bird)];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  for (const Bird& bird : birds) sorted[--starts[sky.cell_of(bird)]] = bird;
  return starts;
}

void steer(Bird& bird, const Sky& sky, const std::vector<Bird>& sorted, const std::vector<int>& starts) {
  double ax = 0;
  double ay = 0;
  int seen = 0;
  const int own_row = sky.cell_at(bird.y);
  const int own_column = sky.cell_at(bird.x);
  for (int row = own_row - 1; row <= own_row + 1; ++row) {
    for (int column = own_column - 1; column <= own_column + 1; ++column) {
      const int cell = (row + sky.cells) % sky.cells * sky.cells + (column + sky.cells) % sky.cells;
      for (int i = starts[cell]; i < starts[cell + 1]; ++i) {
        const Bird& other = sorted[i];
        const double dx = sky.shortest(other.x - bird.x);
        const double dy = sky.shortest(other.y - bird.y);
        const double squared = dx * dx + dy * dy;
        if (squared > sky.sight * sky.sight || other.id == bird.id) continue;
        const double pull = squared < personal_space * personal_space ? cohesion - separation : cohesion;
        ax += pull * dx + alignment * other.vx;
        ay += pull * dy + alignment * other.vy;
        ++seen;
      }
    }
  }
  bird.vx += ax / std::max(seen, 1);
  bird.vy += ay / std::max(seen, 1);
}

void fly(Bird& bird, const Sky& sky) {
  const double speed = std::sqrt(bird.vx * bird.vx + bird.vy * bird.vy);
  bird.vx /= speed;
  bird.vy /= speed;
  bird.x = sky.wrapped(bird.x + bird.vx);
  bird.y = sky.wrapped(bird.y + bird.vy);
}

void step(const Sky& sky, std::vector<Bird>& birds, std::vector<Bird>& sorted) {
  const std::vector<int> starts = sort_into_cells(sky, birds, sorted);
  for (std::size_t i = 0; i < sorted.size(); ++i) {
    Bird bird = sorted[i];
    steer(bird, sky, sorted, starts);
    fly(bird, sky);
    birds[i] = bird;
  }
}

// Empty for bad input.
std::vector<Bird> read_birds(double side) {
  std::vector<Bird> birds;
  for (double x = 0, y = 0, heading = 0; std::cin >> x >> y >> heading;) {
    const bool is_valid = x >= 0 && x <= side && y >= 0 && y <= side && std::isfinite(heading);
    if (!is_valid) return {};
    birds.push_back({x, y, std::cos(heading), std::sin(heading), static_cast<int>(birds.size())});
  }
  if (!std::cin.eof()) return {};
  return birds;
}

void print_by_id(std::vector<Bird> birds) {
  std::ranges::sort(birds, {}, &Bird::id);
  for (const Bird& bird : birds)
    std::printf("%.17g %.17g %.17g\n", bird.x, bird.y, std::atan2(bird.vy, bird.vx));
}

}  // namespace
}  // namespace plain

int main(int argc, char** argv) {
  using namespace plain;
  if (argc != 4) return refuse(usage);
  const double side = number_in(argv[1], 1.0, 1e9).value_or(0);
  const double sight = number_in(argv[2], side / 4096, side / 3).value_or(0);
  const int ticks = ticks_in(argv[3]).value_or(0);
  if (side == 0 || sight == 0 || ticks == 0) return refuse(usage);
  std::vector<Bird> birds = read_birds(side);
  if (birds.empty()) return refuse(usage);

  const Sky sky{side, sight};
  std::vector<Bird> sorted(birds.size());
  const auto start = std::chrono::steady_clock::now();
  for (int tick = 0; tick < ticks; ++tick) step(sky, birds, sorted);
  const std::chrono::duration<double, std::nano> spent = std::chrono::steady_clock::now() - start;
  print_by_id(birds);
  std::printf("%.2f\n", spent.count() / ticks / static_cast<double>(birds.size()));
}
