#pragma once

#include <span>
#include <string>
#include <vector>

#include "sim/settings/inheritance.hpp"
#include "sim/state/world_state.hpp"

// A saved world that goes on under other settings. docs/forks.md states the rules.
namespace loam {

// The parent's settings with these "key=value" changes. Throws InputError for all that are not allowed, that
// contradict its state, or that could have no effect any more.
WrittenSettings settings_of_fork(const Origin& parent, const std::vector<std::string>& changes);

// Of what such settings allow, but hardly mean.
std::vector<std::string> warnings_of_forks(const Origin& parent, std::span<const Settings> variants);

// Fits the state to such settings, which may have any seed.
Origin forked(Origin parent, const Settings& settings, const std::string& parent_hash);

}  // namespace loam
