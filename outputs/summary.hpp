#pragma once

#include <string>
#include <string_view>

#include "outputs/recorder.hpp"

namespace loam {

// A run's outcome, speed and hash in a few lines for people.
std::string run_summary(std::string_view name, const World& world, const Stretch& stretch);

}  // namespace loam
