#pragma once

#include <cstdint>

#include "loam/settings.hpp"
#include "loam/version.hpp"
#include "studies/report/table.hpp"

namespace loam::studies {

// For a report. A world without terrain has the same results under all rules, and so names none.
inline Value rules_of(const Settings& settings, std::uint64_t rules = terrain_rules) {
  return settings.terrain ? Value(rules) : Value();
}

}  // namespace loam::studies
