#pragma once

#include <string>

#include "loam/events.hpp"
#include "loam/settings.hpp"

namespace loam {

// One JSON object, without a line end, as event files and differences show it.
std::string event_json(const Event& event, const Settings& settings);

}  // namespace loam
