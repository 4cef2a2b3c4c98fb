#pragma once

#include "sim/organisms/ecosystem.hpp"

namespace loam {

LifeSummary summary_of(const Ecosystem& world);
Census census_of(const Ecosystem& world);

}  // namespace loam
