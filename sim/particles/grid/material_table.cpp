#include "sim/particles/grid/material_table.hpp"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <map>
#include <tuple>

namespace loam {
namespace {

std::uint8_t odds_of(double chance) {
  return static_cast<std::uint8_t>(std::min(255.0, std::ceil(256 * chance)));
}

}  // namespace

MaterialTable::MaterialTable(const Matter& matter) {
  number(matter.materials);
  derive_motions();
  derive_chemistry(matter.reactions);
}

Cell MaterialTable::find(std::string_view name) const {
  const auto found = std::ranges::find(materials_, name, &Material::name);
  assert(found != materials_.end());
  return static_cast<Cell>(found - materials_.begin());
}

void MaterialTable::number(const std::vector<Material>& listed) {
  std::map<std::tuple<bool, double, std::string_view>, std::uint8_t> by_weight;
  for (std::size_t i = 0; i < listed.size(); ++i) {
    by_weight[{listed[i].phase == Phase::solid, listed[i].density, listed[i].name}] =
        static_cast<std::uint8_t>(i);
  }
  for (const auto& [weight, position] : by_weight) {
    listed_at_[materials_.size()] = position;
    number_of_[position] = static_cast<Cell>(materials_.size());
    materials_.push_back(listed[position]);
  }
  const auto first_of = [&](Phase phase) {
    return static_cast<Cell>(std::ranges::find(materials_, phase, &Material::phase) - materials_.begin());
  };
  air_ = first_of(Phase::empty);
  first_solid_ = first_of(Phase::solid);
}

void MaterialTable::derive_motions() {
  const auto loose = materials_.begin();
  const auto as_dense_as = [&](Cell cell) {
    const auto equal = std::ranges::equal_range(loose, loose + first_solid_, materials_[cell].density, {},
                                                &Material::density);
    return std::pair(static_cast<Cell>(equal.begin() - loose), static_cast<Cell>(equal.end() - loose));
  };
  const auto [first_neutral, first_heavy] = as_dense_as(air_);
  first_heavy_ = first_heavy;
  for (Cell cell = 0; cell < first_solid_; ++cell) {
    if (cell >= first_neutral && cell < first_heavy) continue;
    const auto [lighter, heavier] = as_dense_as(cell);
    const Material& material = materials_[cell];
    if (cell >= first_heavy) {
      kinds_[cell] = kinds::heavy;
      displaced_[cell] = lighter_[cell] = lighter;
    } else {
      kinds_[cell] = kinds::light;
      first_displaced_[cell] = heavier;
      displaced_[cell] = static_cast<std::uint8_t>(first_heavy - heavier);
    }
    if (material.phase == Phase::powder) {
      kinds_[cell] |= kinds::powder;
    } else if (material.reach > 0) {
      kinds_[cell] |= kinds::fluid;
    }
  }
}

void MaterialTable::derive_chemistry(const std::vector<Reaction>& reactions) {
  const std::size_t stride = size() + 1;
  reactions_.resize(stride * stride);
  const auto join_group = [&](Cell cell) {
    if (group_[cell] == 0) group_[cell] = static_cast<std::uint8_t>(1U << reactants_++ % groups);
    return group_[cell];
  };
  for (const Reaction& reaction : reactions) {
    if (reaction.chance == 0) continue;
    const Cell a = find(reaction.between[0]);
    const Cell b = find(reaction.between[1]);
    reactions_[b * stride + a] = {reaction.chance, find(reaction.become[1]), find(reaction.become[0])};
    reactions_[a * stride + b] = {reaction.chance, find(reaction.become[0]), find(reaction.become[1])};
    partners_[a] |= join_group(b);
    partners_[b] |= join_group(a);
    for (const Cell cell : {a, b})
      reaction_odds_[cell] = std::max(reaction_odds_[cell], odds_of(reaction.chance));
    unstable_pairs_.push_back({a, b});
  }
  for (Cell cell = 0; cell < wall(); ++cell) {
    const Material& material = materials_[cell];
    if (material.decays_to.empty() || material.decay_chance == 0) continue;
    decays_[cell] = {material.decay_chance, find(material.decays_to)};
    decay_odds_[cell] = odds_of(material.decay_chance);
    unstable_pairs_.push_back({cell, cell});
  }
  for (const auto& [a, b] : unstable_pairs_)
    first_inert_ = std::max<std::size_t>(first_inert_, std::max(a, b) + 1);
}

}  // namespace loam
