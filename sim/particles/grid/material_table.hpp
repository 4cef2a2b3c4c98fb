#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "loam/matter.hpp"

namespace loam {

// A material's number. Numbers rise with density and solids come last, so "heavier than" is one compare:
//
//   light gases | air, and gases as dense | heavy gases, liquids and powders | solids | wall
using Cell = std::uint8_t;

template <class T>
using PerCell = std::array<T, 256>;

// The bits of MaterialTable::kind(). Air and solids have none.
namespace kinds {
inline constexpr std::uint8_t heavy = 1;  // It falls through air.
inline constexpr std::uint8_t light = 2;  // It rises through air.
inline constexpr std::uint8_t mobile = heavy | light;
inline constexpr std::uint8_t powder = 4;
inline constexpr std::uint8_t fluid = 8;  // A liquid or gas that has a reach, and so gets pressure.
}  // namespace kinds

// What a cell, and the one that it touches, turn into. A chance of 0 means never.
struct Transformation {
  double chance = 0;
  Cell self = 0;
  Cell other = 0;
};

// A world's Matter, numbered and laid out for the kernels, which know no material by name.
class MaterialTable {
 public:
  explicit MaterialTable(const Matter& matter);

  std::size_t size() const { return materials_.size(); }
  // Asserts that there is one.
  Cell find(std::string_view name) const;
  const Material& operator[](Cell cell) const { return materials_[cell]; }
  const std::vector<Material>& all() const { return materials_; }
  // Where the settings list it, and the reverse.
  std::uint8_t listed_at(Cell cell) const { return listed_at_[cell]; }
  Cell number_of(std::uint8_t listed) const { return number_of_[listed]; }

  Cell air() const { return air_; }
  Cell first_heavy() const { return first_heavy_; }
  Cell first_solid() const { return first_solid_; }
  // What lies outside the world: a solid that is no material.
  Cell wall() const { return static_cast<Cell>(size()); }

  std::uint8_t kind(Cell cell) const { return kinds_[cell]; }
  bool is(Cell cell, std::uint8_t any_of_kinds) const { return (kinds_[cell] & any_of_kinds) != 0; }
  bool is_solid(Cell cell) const { return cell >= first_solid_; }
  // Away from where it settles: 1, or -1 for a light gas.
  int up(Cell cell) const { return is(cell, kinds::light) ? -1 : 1; }
  // Whether `other` gives way: to something heavy all that is lighter, and to a light gas the heavier ones,
  // up to air.
  bool displaces(Cell cell, Cell other) const {
    return static_cast<Cell>(other - first_displaced_[cell]) < displaced_[cell];
  }

  const Transformation& reaction(Cell self, Cell other) const {
    return reactions_[self * (size() + 1) + other];
  }
  const Transformation& decay(Cell cell) const { return decays_[cell]; }
  bool is_inert(Cell cell) const { return partners_[cell] == 0 && decays_[cell].chance == 0; }
  // The pairs of materials that can react. A decay is listed as a pair of one material.
  const std::vector<std::array<Cell, 2>>& unstable_pairs() const { return unstable_pairs_; }

  // Tables for vector code.
  const PerCell<std::uint8_t>& kinds() const { return kinds_; }
  const PerCell<Cell>& first_displaced() const { return first_displaced_; }
  const PerCell<std::uint8_t>& displaced() const { return displaced_; }  // How many, from that first one.
  const PerCell<Cell>& lighter() const { return lighter_; }              // The same, but 0 for a light gas.
  // A filter: a and b can only react if `partners()[a] & group()[b]` is not 0.
  const PerCell<std::uint8_t>& group() const { return group_; }
  const PerCell<std::uint8_t>& partners() const { return partners_; }
  // No material from this one on reacts or decays.
  std::size_t first_inert() const { return first_inert_; }
  // If so, the filter lets nothing else through.
  bool has_a_group_for_each() const { return reactants_ <= groups; }
  // In 256ths, rounded up to at most 255: the highest chance of its reactions, and that of its decay.
  const PerCell<std::uint8_t>& reaction_odds() const { return reaction_odds_; }
  const PerCell<std::uint8_t>& decay_odds() const { return decay_odds_; }

 private:
  static constexpr int groups = 8;

  void number(const std::vector<Material>& listed);
  void derive_motions();
  void derive_chemistry(const std::vector<Reaction>& reactions);

  std::vector<Material> materials_;
  PerCell<std::uint8_t> listed_at_{};
  PerCell<Cell> number_of_{};
  Cell air_ = 0;
  Cell first_heavy_ = 0;
  Cell first_solid_ = 0;
  PerCell<std::uint8_t> kinds_{};
  PerCell<Cell> first_displaced_{};
  PerCell<std::uint8_t> displaced_{};
  PerCell<Cell> lighter_{};
  std::vector<Transformation> reactions_;
  PerCell<Transformation> decays_{};
  std::vector<std::array<Cell, 2>> unstable_pairs_;
  int reactants_ = 0;
  std::size_t first_inert_ = 0;
  PerCell<std::uint8_t> group_{};
  PerCell<std::uint8_t> partners_{};
  PerCell<std::uint8_t> reaction_odds_{};
  PerCell<std::uint8_t> decay_odds_{};
};

}  // namespace loam
