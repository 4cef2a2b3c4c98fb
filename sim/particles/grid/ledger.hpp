#pragma once

#include <cstdint>

#include "sim/settings/sections.hpp"

namespace loam {

// The ways in which cells of a material come and go. Moving is not among them.
#define LOAM_ACCOUNT_FIELDS(FIELD)        \
  FIELD(terrain, std::int64_t, generated) \
  FIELD(terrain, std::int64_t, filled)    \
  FIELD(terrain, std::int64_t, reacted)   \
  FIELD(terrain, std::int64_t, decayed)   \
  FIELD(terrain, std::int64_t, dug)       \
  FIELD(grazing, std::int64_t, eaten)     \
  FIELD(building, std::int64_t, placed)

// One material's net gain from each source. validate() holds the total against the cells.
struct Account {
  LOAM_FIELDS(LOAM_ACCOUNT_FIELDS)

  // Unsigned, so that a damaged account wraps and fails to balance.
  std::uint64_t total() const {
    std::uint64_t sum = 0;
    for_each_field([&](FieldId /*source*/, std::int64_t gain) { sum += gain; }, *this);
    return sum;
  }

  friend bool operator==(const Account&, const Account&) = default;
};

using Source = std::int64_t Account::*;

}  // namespace loam
