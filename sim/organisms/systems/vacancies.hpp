#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/list.hpp"
#include "sim/organisms/stores/population.hpp"

// With species, the room below a cap goes by lot to those who are ready to divide.
namespace loam::vacancies {

struct Applicant {
  std::uint64_t lot;
  std::size_t lane;
};

// Those of one block, with the highest lot first.
struct Applications {
  List<Applicant> applicants;
  std::size_t granted = 0;
};

// Victims do not apply.
void apply(const Troop& troop, std::uint64_t tick, const LaneSet& victims, Applications& applications);

// Serial, for the blocks of one species. It bisects for the lowest lot that wins, and walks no list.
void grant(std::span<Applications> blocks, std::uint64_t vacancies);

// Leaves those who may divide, by ascending lane.
std::span<const Applicant> parents(Applications& applications);

}  // namespace loam::vacancies
