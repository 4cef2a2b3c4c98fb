#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace loam {

// The ledger counts energy in whole grains, of about a hundred-millionth of max_energy. Each entry is the
// grains that an organism held before a change less those that it holds after. Such sums are the same in
// any order and never drift, so the ledger balances exactly.
class EnergyGrains {
 public:
  explicit EnergyGrains(double max_energy)
      : per_unit_(std::ldexp(1, std::min(26 - std::ilogb(max_energy), 1000))) {}

  double per_unit() const { return per_unit_; }

  // A debt counts as nothing: an organism cannot spend more than it has.
  std::uint64_t in(double energy) const {
    return energy > 0 ? static_cast<std::int64_t>(std::min(energy * per_unit_, 0x1p62)) : 0;
  }

  // Sets `energy` to `left`, and returns the grains that it lost.
  std::uint64_t lower(double& energy, double left) const {
    const std::uint64_t lost = in(energy)-in(left);
    energy = left;
    return lost;
  }

 private:
  double per_unit_;
};

}  // namespace loam
