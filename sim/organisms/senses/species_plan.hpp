#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

#include "loam/controller.hpp"
#include "loam/settings.hpp"
#include "sim/organisms/senses/cell_search.hpp"

namespace loam {

// A list of names such as `eats`, as the engine numbers them.
struct Targets {
  bool food = false;
  std::optional<SoughtCells> cells;
  std::vector<std::size_t> species;
};

enum class Policy : std::uint8_t { forage, flock, brain, ahead, controller, orders };

// How a species stands to the rest of the world, and so which work it needs.
struct SpeciesPlan {
  Targets eats;
  Targets flees;
  Policy policy = Policy::forage;
  Senses senses;  // Those that its policy reads.
  bool is_hunted = false;
  std::pair<Policy, Senses> usual{policy, senses};

  // For this tick. One that has orders needs no sense.
  void take_orders(bool has_some) {
    std::tie(policy, senses) = has_some ? std::pair(Policy::orders, Senses{.meal = false}) : usual;
  }

  bool hunts() const { return !eats.species.empty(); }
  bool sees_prey() const { return senses.meal && hunts(); }
  bool sees_enemies() const { return senses.threat && !flees.species.empty(); }
  bool sees_others() const { return senses.kin || sees_prey() || sees_enemies(); }
};

// What steers a species, and which senses that reads.
std::pair<Policy, Senses> policy_of(const Species& species, bool has_terrain,
                                    const std::optional<Controller>& controller);

// One for each species, or one in a world without.
std::vector<SpeciesPlan> plans_of(const Settings& settings, const Habitat* habitat,
                                  const std::optional<Controller>& controller);
// The same for a Sensing of its own, in which only those sense that are then given senses.
std::vector<SpeciesPlan> plans_without_senses(const Settings& settings, const Habitat* habitat);

}  // namespace loam
