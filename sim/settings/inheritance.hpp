#pragma once

#include <set>
#include <string>
#include <string_view>

#include "core/function_ref.hpp"
#include "sim/settings/key_table.hpp"

// A species takes each key of [organisms] and [reproduction], the shared keys, unless it has its own.
// Settings hold only the outcome, so who inherits what is known beside them.
namespace loam {

using KeyNames = std::set<std::string>;  // In full.

struct WrittenSettings {
  Settings settings;
  KeyNames inherited;  // Such as "species.wolf.max_speed".
};

Keys shared_keys_of(LifeSettings& life);
// What a species calls a shared key.
std::string_view name_in_species(std::string_view shared_key);

// The keys of species for which `inherits` holds, given the full name.
KeyNames inherited_keys(
    Settings& settings,
    FunctionRef<bool(const std::string& name, const Key& own, const Key& shared)> inherits);
// For a saved world, which does not know: those that have the shared key's value.
KeyNames inherited_by_value(Settings settings);

// As the public one, but the keys that follow from others are comments, so that they still do when it is
// read.
std::string scenario_text(const WrittenSettings& written);
// Likewise. Species then have counts of their own.
WrittenSettings tiled(WrittenSettings written, std::uint64_t copies);

}  // namespace loam
