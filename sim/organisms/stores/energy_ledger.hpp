#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "sim/settings/sections.hpp"

namespace loam {

// The ledger counts energy in whole quanta, of about a hundred-millionth of the largest max_energy. Each
// entry is the quanta that an organism held before a change less those that it holds after. Such sums are the
// same in any order and never drift, so the ledger balances exactly.
class EnergyQuanta {
 public:
  explicit EnergyQuanta(double max_energy)
      : per_unit_(std::ldexp(1, std::min(26 - std::ilogb(max_energy), 1000))) {}

  double per_unit() const { return per_unit_; }

  // A debt counts as nothing: an organism cannot spend more than it has.
  std::uint64_t in(double energy) const {
    return energy > 0 ? static_cast<std::int64_t>(std::min(energy * per_unit_, 0x1p62)) : 0;
  }

  // Sets `energy` to `left`, and returns the quanta that it lost.
  std::uint64_t lower(double& energy, double left) const {
    const std::uint64_t lost = in(energy)-in(left);
    energy = left;
    return lost;
  }

 private:
  double per_unit_;
};

// Where the organisms' energy came from and went, in quanta, modulo 2^64.
#define LOAM_ENERGY_LEDGER_FIELDS(FIELD)                                                             \
  FIELD(organisms, std::uint64_t, founded)   /* Brought by founders and by organisms added later. */ \
  FIELD(organisms, std::uint64_t, eaten)     /* Gained from meals. */                                \
  FIELD(organisms, std::uint64_t, inherited) /* Received by children. */                             \
  FIELD(organisms, std::uint64_t, passed_on) /* Given by parents. */                                 \
  FIELD(organisms, std::uint64_t, spent)     /* On living, moving, digging and harm. */              \
  FIELD(organisms, std::uint64_t, lost)      /* Still held at death. */                              \
  FIELD(edits, std::uint64_t, given)         /* By rules and World::set_energy, */                   \
  FIELD(edits, std::uint64_t, taken)         /* up or down. */

struct EnergyLedger {
  LOAM_FIELDS(LOAM_ENERGY_LEDGER_FIELDS)

  void operator+=(const EnergyLedger& more) {
    for_each_field([](FieldId /*id*/, std::uint64_t& sum, std::uint64_t gain) { sum += gain; }, *this, more);
  }

  void book_change(const EnergyQuanta& quanta, double previous, double current) {
    const std::uint64_t before = quanta.in(previous);
    const std::uint64_t after = quanta.in(current);
    given += after - std::min(before, after);
    taken += before - std::min(before, after);
  }

  // What the living must hold between them.
  std::uint64_t balance() const {
    return founded + eaten + inherited + given - passed_on - spent - lost - taken;
  }
};

}  // namespace loam
