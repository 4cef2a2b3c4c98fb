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
//   light gases | air | heavy gases, liquids and powders | solids | wall
using Cell = std::uint8_t;

template <class T>
using PerCell = std::array<T, 256>;

struct CellRange {
  Cell first = 0;
  Cell count = 0;

  bool contains(Cell cell) const { return static_cast<Cell>(cell - first) < count; }
};

// How a material moves.
struct Motion {
  CellRange displaces;     // What gives way when it slides or runs.
  std::int8_t down = -1;   // Which way it settles: +1 for a gas that is lighter than air.
  std::uint8_t reach = 0;  // 0 for a powder.
  std::uint8_t spill = 0;  // How far out it may step, past columns of itself that are falling beside it.

  bool rises() const { return down > 0; }
};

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
  Cell first_solid() const { return first_solid_; }
  // What lies outside the world: a solid that is no material.
  Cell wall() const { return static_cast<Cell>(size()); }

  const Motion& motion(Cell cell) const { return motions_[cell]; }
  bool falls_through(Cell upper, Cell lower) const { return lower < lighter_[upper]; }
  bool is_particle(Cell cell) const { return cell != air_ && cell < first_solid_; }

  const Transformation& reaction(Cell self, Cell other) const {
    return reactions_[self * (size() + 1) + other];
  }
  const Transformation& decay(Cell cell) const { return decays_[cell]; }
  // The pairs of materials that can react. A decay is listed as a pair of one material.
  const std::vector<std::array<Cell, 2>>& unstable_pairs() const { return unstable_pairs_; }

  // Tables for vector code. A cell falls through those below lighter()[cell]; its equals are not among them.
  const PerCell<Cell>& lighter() const { return lighter_; }
  const PerCell<std::uint8_t>& reach() const { return reach_; }
  // A filter: a and b can only react if `partners()[a] & group()[b]` is not 0. The top bit marks a decay.
  static constexpr std::uint8_t decays = 0x80;
  const PerCell<std::uint8_t>& group() const { return group_; }
  const PerCell<std::uint8_t>& partners() const { return partners_; }

 private:
  void number(const std::vector<Material>& listed);
  void derive_motions();
  void derive_chemistry(const std::vector<Reaction>& reactions);

  std::vector<Material> materials_;
  PerCell<std::uint8_t> listed_at_{};
  PerCell<Cell> number_of_{};
  Cell air_ = 0;
  Cell first_solid_ = 0;
  PerCell<Motion> motions_{};
  PerCell<Cell> lighter_{};
  PerCell<std::uint8_t> reach_{};
  std::vector<Transformation> reactions_;
  PerCell<Transformation> decays_{};
  std::vector<std::array<Cell, 2>> unstable_pairs_;
  PerCell<std::uint8_t> group_{};
  PerCell<std::uint8_t> partners_{};
};

}  // namespace loam
