#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace loam {

inline constexpr std::size_t max_materials = 250;
inline constexpr int max_reach = 64;

/// Only `air` is empty.
enum class Phase : std::uint8_t { empty, gas, liquid, powder, solid };

/// How much of a field's diffusion passes through a material. Between two cells, the lower share counts.
struct Conductance {
  std::string field;
  double share = 1;

  friend bool operator==(const Conductance&, const Conductance&) = default;
};

struct Material {
  std::string name;  ///< Lower case.
  Phase phase = Phase::solid;
  double density = 1000;  ///< Water is 1000. Liquids and powders are denser than air; a gas may be lighter.
  int reach = 8;          ///< How fast a liquid or gas levels: the most that a row grows in a tick.
  std::uint32_t color = 0x808080;  ///< 0xRRGGBB.
  std::string glyph;               ///< One code point in UTF-8, unique. Assigned when empty.
  std::string decays_to;           ///< Empty for a stable material.
  double decay_chance = 0;         ///< Per cell and tick.
  double drag = 0;                 ///< The share of its speed that an organism loses in it, below 1.
  double harm = 0;                 ///< The energy that an organism loses in it per unit of time.
  double dig_cost = 0;             ///< The energy to dig a cell of a powder or solid. With 0, nobody can.
  double nutrition = 0;            ///< The energy in a cell, for a species that eats it.
  // NOLINTNEXTLINE(readability-redundant-member-init): so that leaving it out draws no warning.
  std::vector<Conductance> conducts{};  ///< A field that is not listed passes freely.

  friend bool operator==(const Material&, const Material&) = default;
};

/// Where between[0] and between[1] share an edge, they become become[0] and become[1].
struct Reaction {
  std::array<std::string, 2> between;
  std::array<std::string, 2> become;
  double chance = 1;  ///< Per contact and tick.

  friend bool operator==(const Reaction&, const Reaction&) = default;
};

/// A world's materials, and at most one reaction for each pair of them. Their order has no effect.
struct Matter {
  std::vector<Material> materials;
  std::vector<Reaction> reactions;

  friend bool operator==(const Matter&, const Matter&) = default;
};

/// Air, dirt, stone, gold, ruby, obsidian, sand, oil, water, acid and lava, with their reactions.
const Matter& built_in_matter();

}  // namespace loam
