#pragma once

#include <vector>

#include "sim/organisms/ecosystem.hpp"

namespace loam {

// Each broken invariant of the organism layer once, with the first thing that breaks it.
std::vector<Violation> violations_in(const Ecosystem& world);

}  // namespace loam
