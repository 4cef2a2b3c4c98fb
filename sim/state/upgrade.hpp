#pragma once

#include <map>
#include <string>

#include "sim/state/world_state.hpp"

// From a world as some release stored it to today's declarations.
namespace loam::checkpoint {

// A world as its file has it. It depends on no declaration, so those are free to change.
struct StoredWorld {
  std::map<std::string, std::uint32_t, std::less<>> section_versions;
  Settings settings;
  WorldState state;
};

// Gives it the sections and fields that are declared today. Throws FieldError if they do not fit.
Origin upgraded(StoredWorld stored);

// Releases before 0.3.0 had no key `model`, and ran every world that Evo's model can hold by that model.
Settings with_model_of_early_releases(Settings settings);

// What a user is told of a world that goes on under new rules, after its name and a verb.
std::string notice_of_new_rules(unsigned earlier_rules);

}  // namespace loam::checkpoint
