#pragma once

#include <memory>
#include <span>

#include "cli/command.hpp"

namespace loam::cli {

// The command that was asked for, with its flags taken. Null if it printed help or the version instead.
// Throws InputError for bad usage.
Command* parse(std::span<const std::unique_ptr<Command>> commands, int argc, const char* const* argv);

}  // namespace loam::cli
