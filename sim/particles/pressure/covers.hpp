#pragma once

#include <cstdint>
#include <optional>

#include "core/function_ref.hpp"
#include "sim/particles/hydrostatics/balance.hpp"
#include "sim/particles/pressure/component_tree.hpp"

namespace loam {

// Finds in the tree which components lie on which. It reads no cell, since other jobs are moving those.
class Covers {
 public:
  Covers(const ParticleGrid& grid, const ComponentTree& tree) : grid_(grid), tree_(tree) {}

  // The components that bear this one, some of them more than once.
  void for_each_beneath(PieceRef component, FunctionRef<void(PieceRef)> visit) const;
  // As Balance::settle.
  std::optional<std::uint64_t> balance(PieceRef component, CellAccess& cells);

 private:
  void for_each_at(CellCoord first, Mask columns, auto visit) const;
  void for_each_contact(PieceRef component, bool Summary::* has_any, int dy, auto visit) const;
  Balance::CoverIndex add_cover(PieceRef component, const Liquid& beneath);
  void add_free_surface(PieceRef component, const Liquid& liquid);

  const ParticleGrid& grid_;
  const ComponentTree& tree_;
  Balance balance_;
};

}  // namespace loam
