#pragma once

#include <span>
#include <vector>

#include "sim/organisms/sensing.hpp"
#include "sim/organisms/stores/chronicle.hpp"
#include "sim/organisms/systems/contests.hpp"
#include "sim/organisms/systems/interaction.hpp"

namespace loam {

// With species: each organism claims the nearest meal within its reach, and the winners eat.
class Feeding {
 public:
  Feeding(const Life& life, std::span<const Niche> niches, const Sensing& sensing, Contests& contests,
          KernelChoice choice);

  // `first_troops` has the number of each species' first troop. `scratch` is only kept for its memory.
  void claim(std::size_t job, const Troop& troop, std::span<const std::size_t> first_troops,
             std::vector<interaction::Claim>& scratch) const;

  // Returns the quanta of energy that they gained.
  static std::uint64_t eat(const Troop& troop, std::span<const Claim> wins, Chronicle& chronicle);

 private:
  class Choices;

  void reach_for_food(const Troop& troop, std::vector<interaction::Claim>& scratch, Choices& choices) const;
  void reach_for_cells(const Troop& troop, Choices& choices) const;
  void strike(const Troop& troop, std::span<const std::size_t> first_troops, Choices& choices) const;

  const Life& life_;
  std::span<const Niche> niches_;
  const Sensing& sensing_;
  Contests& contests_;
  Kernel kernel_;
  interaction::ClaimFood* claim_food_;
  cell_search::Nearest* nearest_cell_;
};

}  // namespace loam
