#pragma once

#include "sim/organisms/stores/population.hpp"

// An organism's values as rules number them.
namespace loam::variables {

// Null unless it is a column of doubles that this species has.
double* column_of(const SpeciesBlock& block, std::uint32_t variable);

// 0 if its species lacks it.
double value_of(const SpeciesBlock& block, std::size_t lane, std::uint32_t variable);

// The same for all lanes. One that is not stored as doubles is converted into `spare`.
const double* read(const SpeciesBlock& block, std::uint32_t variable, Column<double>& spare);

// Stores finite values, each held to the variable's range. Energy may stay negative until the tick ends.
void assign(const Rules& rules, std::uint32_t variable, std::span<const double> values, double* to);

// Of an OrganismRow or an OrganismBlock. Null for any other variable.
template <class Record>
auto member_of(Record& it, std::uint32_t variable) -> decltype(&it.x) {
  switch (variable) {
    case x: return &it.x;
    case y: return &it.y;
    case heading: return &it.heading;
    case vx: return &it.vx;
    case vy: return &it.vy;
    case age: return &it.age;
    case energy: return &it.energy;
    case speed: return &it.speed;
    case sight: return &it.sight;
    case turn_rate: return &it.turn_rate;
    case wander: return &it.wander;
    default: return nullptr;
  }
}

}  // namespace loam::variables
