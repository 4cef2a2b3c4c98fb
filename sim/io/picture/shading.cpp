#include "sim/io/picture/shading.hpp"

#include <array>

#include "core/dice.hpp"
#include "sim/particles/terrain.hpp"

namespace loam {
namespace {

// One of five steps from -1 to 1. Few distinct colors keep files small.
double grain(int x, int y) { return Dice(0).with(x, y).between(-2, 2) / 2.0; }

bool lets_light_in(const Terrain& terrain, CellCoord cell, Phase lit) {
  const Cell found = terrain.at(cell);
  const Phase densest_clear = lit == Phase::liquid ? Phase::gas : Phase::liquid;
  return found != terrain.materials().wall() && terrain.materials()[found].phase <= densest_clear;
}

// How many cells lie between it and the light, up to `limit`.
int cover_of(const Terrain& terrain, CellCoord cell, Phase phase, int limit) {
  int cover = 0;
  while (cover < limit && !lets_light_in(terrain, {cell.x, cell.y + cover + 1}, phase)) ++cover;
  return cover;
}

// Above 0 is lighter than the material's own color, and below 0 darker.
double light_on(const Terrain& terrain, CellCoord cell, Phase phase) {
  constexpr std::array<double, shading_reach + 1> in_liquid{0.3, 0.12, 0.06, 0.02, -0.02, -0.05, -0.08};
  constexpr std::array<double, 4> in_ground{0.16, 0.06, 0, -0.06};
  switch (phase) {
    case Phase::empty: return 0;
    case Phase::gas: return 0.08 * grain(cell.x, cell.y);
    case Phase::liquid: return in_liquid[cover_of(terrain, cell, phase, shading_reach)];
    case Phase::powder: return in_ground[cover_of(terrain, cell, phase, 3)] + 0.08 * grain(cell.x, cell.y);
    case Phase::solid: break;
  }
  const double strata = grain((cell.x + 5 * (cell.y / 3)) / 7, -1 - cell.y / 3);
  const double overhang = lets_light_in(terrain, {cell.x, cell.y - 1}, phase) ? -0.2 : 0;
  return in_ground[cover_of(terrain, cell, phase, 3)] + overhang + 0.04 * (strata + grain(cell.x, cell.y));
}

}  // namespace

Rgb shade(const Terrain& terrain, CellCoord cell) {
  const Material& material = terrain.materials()[terrain.at(cell)];
  const Rgb color = Rgb::from_hex(material.color);
  const double light = light_on(terrain, cell, material.phase);
  return light > 0 ? mixed(color, Rgb::from_hex(0xfff8ec), light * 0.8) : mixed(color, Rgb{}, -light);
}

}  // namespace loam
