#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "loam/matter.hpp"
#include "sim/particles/grid/contact.hpp"

namespace loam {

// A material's number. Numbers rise with density and solids come last, so "heavier than" is one compare:
//
//   light gases | air, and gases as dense | heavy gases, liquids and powders | solids | wall
using Cell = std::uint8_t;

template <class T>
using PerCell = std::array<T, 256>;

// A vector looks up one page of a table at once. A bit for each.
inline constexpr int materials_per_page = 16;
using MaterialPages = std::uint32_t;

// The bits of MaterialTable::kind(). Air and solids have none.
namespace kinds {
inline constexpr std::uint8_t heavy = 1;  // It falls through air.
inline constexpr std::uint8_t light = 2;  // It rises through air.
inline constexpr std::uint8_t mobile = heavy | light;
inline constexpr std::uint8_t powder = 4;
inline constexpr std::uint8_t fluid = 8;  // A liquid or gas that has a reach, and so gets pressure.
// Whole kinds.
inline constexpr std::uint8_t grain = heavy | powder;
inline constexpr std::uint8_t liquid = heavy | fluid;
inline constexpr std::uint8_t light_gas = light | fluid;
}  // namespace kinds

// What a cell, and the one that it touches, turn into. A common one has odds, a rare one layers, and with
// neither it never happens.
struct Transformation {
  Transformation() = default;
  Transformation(double chance, Cell new_self, Cell new_other, bool is_decay);

  bool may_happen() const { return odds != 0 || roll != Roll::each; }

  double dart_layers = 0;
  std::uint32_t odds = 0;  // It fires on a roll that is no higher, if this is not 0.
  Roll roll = Roll::each;
  Cell self = 0;
  Cell other = 0;
  bool may_swap = false;  // Two cells of one material become different ones.
};

// For vector code. Reactants fall into 15 classes, and those into 8 groups. Two can only react by this
// roll if `partners[a] & group[b]` of their classes is not 0.
struct ReactionFilter {
  PerCell<std::uint8_t> classes{};
  PerCell<std::uint8_t> group{};
  PerCell<std::uint8_t> partners{};
  PerCell<std::uint8_t> decays{};
  // By class, the top byte of its highest odds to react, and to decay.
  std::array<PerCell<std::uint8_t>, 2> odds{};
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
    return other < lighter_[cell] || (other >= heavier_[cell] && other < first_heavy_);
  }

  // Two materials that can react, or twice one that can decay.
  struct UnstablePair {
    Cell a, b;
    bool is_decay;
  };

  // A decay is that with itself. The next `self` lies a stride further, and the next `other` follows.
  std::size_t stride() const { return stride_; }
  const Transformation& transformation(Cell self, Cell other, bool is_decay) const {
    return transformations_[index_of(self, other, is_decay)];
  }
  const std::vector<UnstablePair>& unstable_pairs() const { return unstable_pairs_; }

  // Tables for vector code.
  const PerCell<std::uint8_t>& kinds() const { return kinds_; }
  // Something heavy displaces all before the first of these, and a light gas all from the second to
  // first_heavy().
  const PerCell<Cell>& lighter() const { return lighter_; }
  const PerCell<Cell>& heavier() const { return heavier_; }
  // What a material counts as once it has made way in this tick: air stays air, and all else is a solid.
  const PerCell<Cell>& after_making_way() const { return after_making_way_; }
  // None from here on reacts or decays.
  Cell first_inert() const { return first_inert_; }
  bool has_one_page_of_ranks() const { return first_solid_ < materials_per_page; }
  // The darts of decays need none.
  const ReactionFilter& filter(Roll roll) const { return filters_[static_cast<int>(roll)]; }

 private:
  std::size_t index_of(Cell self, Cell other, bool is_decay) const {
    return ((is_decay ? 1 : 0) * stride_ + self) * stride_ + other;
  }
  void number(const std::vector<Material>& listed);
  void derive_motions();
  void derive_chemistry(const std::vector<Reaction>& reactions);
  void derive_filter(Roll roll);

  std::vector<Material> materials_;
  PerCell<std::uint8_t> listed_at_{};
  PerCell<Cell> number_of_{};
  Cell air_ = 0;
  Cell first_heavy_ = 0;
  Cell first_solid_ = 0;
  Cell first_inert_ = 0;
  PerCell<std::uint8_t> kinds_{};
  PerCell<Cell> heavier_{};
  PerCell<Cell> lighter_{};
  PerCell<Cell> after_making_way_{};
  std::size_t stride_ = 0;
  std::vector<Transformation> transformations_;
  std::vector<UnstablePair> unstable_pairs_;
  std::array<ReactionFilter, 2> filters_;
};

}  // namespace loam
