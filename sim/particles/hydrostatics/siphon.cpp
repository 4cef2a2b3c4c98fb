#include "sim/particles/hydrostatics/siphon.hpp"

#include <algorithm>
#include <utility>

#include "sim/particles/grid/constants.hpp"

namespace loam {
namespace {

constexpr int widest_pipe = 64;
constexpr int longest_crest = 2048;
constexpr std::size_t largest_pipe = 20'000;               // In cells.
constexpr int highest_bump = 16;                           // In a pipe's roof.
constexpr int shortest_pipe = 2 * rules::pressure_period;  // What falls in between must be the lesser part.

// Most ends are not, which spares them the flood fill.
bool may_be_void(CellAccess& cells, const Liquid& liquid, CellCoord cell) {
  if (!liquid.materials.is_solid(cells.at(liquid.above(cell)))) return false;
  for (int depth = 0; depth < shortest_pipe && liquid.displaces(cells.at(cell)); ++depth)
    cell = liquid.beneath(cell);
  return cells.at(cell) == liquid.material && !cells.rests(cell);
}

}  // namespace

// It goes no lower than the window, and fails where it would leave that in any other way, or grows too large.
bool Siphon::flood(const Liquid& liquid, CellCoord start, Window window, auto is_part) {
  const std::size_t columns = window.right - window.left + 1;
  is_flooded_.clear();
  is_flooded_.resize(columns * (window.highest - window.lowest + 1));
  flooded_.clear();
  const auto enter = [&](CellCoord cell) {
    if (liquid.height(cell) < window.lowest || !is_part(cell)) return true;
    if (cell.x < window.left || cell.x > window.right || liquid.height(cell) > window.highest) return false;
    const std::size_t index = (liquid.height(cell) - window.lowest) * columns + (cell.x - window.left);
    if (!is_flooded_.contains(index)) flooded_.push_back(cell);
    is_flooded_.insert(index);
    return true;
  };
  enter(start);
  for (std::size_t next = 0; next < flooded_.size();) {
    const CellCoord cell = flooded_[next++];
    for (const Offset way : {Offset{-1, 0}, Offset{1, 0}, Offset{0, -1}, Offset{0, 1}}) {
      if (!enter(cell + way)) return false;
    }
    if (flooded_.size() > largest_pipe) return false;
  }
  return true;
}

// The liquid must reach below its sources, or it would be pumped in a circle.
void Siphon::add_void(CellAccess& cells, const Liquid& liquid, CellCoord start, int surface) {
  const auto is_open = [&](CellCoord cell) { return liquid.displaces(cells.at(cell)); };
  const auto is_in_pipe = [&](CellCoord cell) {
    return is_open(cell) || (cells.at(cell) == liquid.material && !cells.rests(cell));
  };
  const int height = liquid.height(start);
  const Window window{start.x - widest_pipe, start.x + widest_pipe,
                      std::min(surface - deepest_source - 1, height - shortest_pipe), height + highest_bump};
  if (!is_open(start) || !flood(liquid, start, window, is_in_pipe)) return;
  const auto is_lowest = [&](CellCoord cell) { return liquid.height(cell) == window.lowest; };
  if (2 * std::ranges::count_if(flooded_, is_open) < std::ssize(flooded_) &&
      std::ranges::any_of(flooded_, is_lowest))
    std::ranges::copy_if(flooded_, std::back_inserter(voids_), is_open);
}

// Once air is at the inlet, what hangs in the pipe would still be pulled over the crest. No cell can hang, so
// as much is drawn from the pool instead, and the pipe then runs back into that.
bool Siphon::is_spent(CellAccess& cells, const Liquid& liquid, const Shape& shape, int inlet) {
  const Window window{shape.crest.x - longest_crest, shape.crest.x + longest_crest, shape.surface - 1,
                      liquid.height(shape.crest)};
  if (!flood(liquid, shape.crest, window, [&](CellCoord cell) { return is_resting(cells, liquid, cell); }))
    return true;
  const auto is_on_surface = [&](CellCoord cell) {
    return liquid.height(cell) == shape.surface && !is_resting(cells, liquid, liquid.above(cell));
  };
  if (std::ranges::none_of(flooded_, is_on_surface)) return true;  // A hole, with the inlet still submerged.
  const std::int64_t pool =
      std::ranges::count_if(flooded_, [&](CellCoord cell) { return liquid.height(cell) == window.lowest; });
  return std::ssize(flooded_) - pool <= (inlet - window.lowest) * pool;
}

bool Siphon::holds(CellAccess& cells, const Liquid& liquid, const Shape& shape, int direction) {
  const auto rank = [&](CellCoord cell) { return std::pair(liquid.height(cell), direction * cell.x); };
  voids_.clear();
  // A light gas is at rest as soon as its plume touches the ceiling, and so draws no void.
  for (const End& end : shape.ends) {
    if (liquid.up > 0 && end.is_spout && may_be_void(cells, liquid, end.open()))
      add_void(cells, liquid, end.open(), shape.surface);
  }
  std::ranges::sort(voids_, {}, rank);  // No ties but between equals.
  voids_.erase(std::ranges::unique(voids_).begin(), voids_.end());
  // The highest ends beside no void. One under a roof lets air in by itself.
  int vent = shape.surface;
  int inlet = shape.surface;
  for (const End& end : shape.ends) {
    int& highest = end.is_roofed ? vent : inlet;
    if (end.height > highest && !std::ranges::binary_search(voids_, rank(end.open()), {}, rank))
      highest = end.height;
  }
  if (voids_.empty()) return inlet <= vent;
  if (vent > shape.surface + 1)
    inlet = std::max(inlet, vent);  // It is more than the surface has just uncovered.
  return inlet == shape.surface || !is_spent(cells, liquid, shape, inlet);
}

}  // namespace loam
