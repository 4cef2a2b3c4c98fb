#include "sim/particles/grid/material_table.hpp"

#include <algorithm>
#include <cassert>
#include <map>
#include <tuple>

#include "core/exact_math.hpp"

namespace loam {

Transformation::Transformation(double chance, Cell new_self, Cell new_other, bool is_decay)
    : self(new_self), other(new_other) {
  if (chance > highest_rare_chance) {
    odds = static_cast<std::uint32_t>(chance * 0x1p32 - 1);
  } else {
    roll = is_decay ? Roll::decay_darts : Roll::reaction_darts;
    dart_layers = -exact::log1p(-chance) * Darts::targets(roll) / Darts::mean;
  }
}

MaterialTable::MaterialTable(const Matter& matter) {
  number(matter.materials);
  derive_motions();
  derive_chemistry(matter.reactions);
  for (const Roll it : {Roll::each, Roll::reaction_darts}) derive_filter(it);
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
  heavier_.fill(first_heavy);
  after_making_way_.fill(first_solid_);
  after_making_way_[air_] = air_;
  for (Cell cell = 0; cell < first_solid_; ++cell) {
    if (cell >= first_neutral && cell < first_heavy) continue;
    const auto [lighter, heavier] = as_dense_as(cell);
    const Material& material = materials_[cell];
    if (cell >= first_heavy) {
      kinds_[cell] = kinds::heavy;
      lighter_[cell] = lighter;
    } else {
      kinds_[cell] = kinds::light;
      heavier_[cell] = heavier;
    }
    if (material.phase == Phase::powder) {
      kinds_[cell] |= kinds::powder;
    } else if (material.reach > 0) {
      kinds_[cell] |= kinds::fluid;
    }
  }
}

void MaterialTable::derive_chemistry(const std::vector<Reaction>& reactions) {
  stride_ = wall() + 1U;
  transformations_.resize(2 * stride_ * stride_);
  for (const auto& [between, become, chance] : reactions) {
    if (chance == 0) continue;
    const Cell a = find(between[0]);
    const Cell b = find(between[1]);
    transformations_[index_of(b, a, false)] = {chance, find(become[1]), find(become[0]), false};
    transformations_[index_of(a, b, false)] = {chance, find(become[0]), find(become[1]), false};
    transformations_[index_of(a, b, false)].may_swap = a == b && become[0] != become[1];
    unstable_pairs_.push_back({a, b, false});
  }
  for (Cell cell = 0; cell < wall(); ++cell) {
    const Material& it = materials_[cell];
    if (it.decays_to.empty() || it.decay_chance == 0) continue;
    transformations_[index_of(cell, cell, true)] = {it.decay_chance, find(it.decays_to), find(it.decays_to),
                                                    true};
    unstable_pairs_.push_back({cell, cell, true});
  }
  for (const UnstablePair& it : unstable_pairs_)
    first_inert_ = std::max(first_inert_, static_cast<Cell>(std::max(it.a, it.b) + 1));
}

void MaterialTable::derive_filter(Roll roll) {
  ReactionFilter& filter = filters_[static_cast<int>(roll)];
  int reactants = 0;
  const auto class_of = [&](Cell cell) {
    std::uint8_t& number = filter.classes[cell];
    if (number == 0) number = static_cast<std::uint8_t>(1 + reactants++ % (materials_per_page - 1));
    filter.group[number] = static_cast<std::uint8_t>(1U << number % 8);
    return number;
  };
  for (const auto& [a, b, is_decay] : unstable_pairs_) {
    if (transformation(a, b, is_decay).roll != roll) continue;
    for (const Cell cell : {a, b}) {
      std::uint8_t& odds = filter.odds[is_decay ? 1 : 0][class_of(cell)];
      odds = std::max(odds, static_cast<std::uint8_t>(transformation(a, b, is_decay).odds >> 24));
    }
    if (is_decay) {
      filter.decays[class_of(a)] = 1;
    } else {
      filter.partners[class_of(a)] |= filter.group[class_of(b)];
      filter.partners[class_of(b)] |= filter.group[class_of(a)];
    }
  }
}

}  // namespace loam
