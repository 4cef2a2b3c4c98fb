#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "core/function_ref.hpp"
#include "loam/settings.hpp"
#include "sim/settings/key.hpp"

namespace loam {

using Keys = std::vector<Key>;

inline constexpr auto phase_names =
    std::to_array<std::string_view>({"empty", "gas", "liquid", "powder", "solid"});

// The keys point into the argument. These are named in full,
Keys keys_of(Settings& settings);
Keys keys_of(LifeSettings& life);
Keys keys_of(TerrainSettings& terrain);
Keys keys_of(CellSettings& cells);
// and these within their table.
Keys keys_of(Field& field);
Keys keys_of(Patch& patch);
Keys keys_of(Species& species);  // With those of its region only if it has one.
Keys keys_of(Fill& fill);
Keys keys_of(Material& material);
Keys keys_of(Reaction& reaction);
// These are one key each, of their own name.
Key key_for(Conductance& conductance);
Key key_for(Parameter& parameter);
Key key_for(Measure& measure);
Key key_for(StateVariable& variable);

template <class Item>
Keys keys_of(std::vector<Item>& items) {
  Keys keys;
  for (Item& it : items) keys.push_back(key_for(it));
  return keys;
}

// How messages and --set name those tables.
std::string patch_table(std::size_t index);
std::string species_table(std::string_view name);
std::string state_table(std::string_view species);
std::string fill_table(std::size_t index);
std::string material_table(std::string_view name);
std::string conducts_table(std::string_view material);
std::string field_table(std::string_view name);
std::string reaction_table(std::size_t index);

// Visits all of a world's keys in groups. The table is empty for those that are named in full.
void for_each_table(Settings& settings, FunctionRef<void(const std::string& table, const Keys&)> visit);

// "key[index]", or for the only item, the key.
std::string item_key(const std::string& key, std::size_t index, std::size_t count);
// "table.name".
std::string full_name(std::string_view table, std::string_view name);

}  // namespace loam
