#include "sim/settings/inheritance.hpp"

#include <algorithm>

#include "sim/settings/sections.hpp"
#include "sim/settings/species.hpp"

namespace loam {

Keys shared_keys_of(LifeSettings& life) {
  Keys keys = keys_of(life);
  std::erase_if(keys, [](const Key& key) {
    return !key.name.starts_with("organisms.") && !key.name.starts_with("reproduction.");
  });
  return keys;
}

std::string_view name_in_species(std::string_view shared_key) {
  return shared_key.substr(shared_key.starts_with("organisms.") ? shared_key.find('.') + 1 : 0);
}

KeyNames inherited_keys(Settings& settings,
                        FunctionRef<bool(const std::string&, const Key&, const Key&)> inherits) {
  KeyNames names;
  if (!has_species(settings)) return names;
  const Keys shared_keys = shared_keys_of(*settings.life);
  for (Species& species : settings.life->species) {
    const Keys own_keys = keys_of(species);
    for (const Key& shared : shared_keys) {
      const Key& own = *std::ranges::find(own_keys, name_in_species(shared.name), &Key::name);
      std::string name = full_name(species_table(species.name), own.name);
      if (!is_key_of_a_blank(species, own.name) && inherits(name, own, shared)) names.insert(std::move(name));
    }
  }
  return names;
}

KeyNames inherited_by_value(Settings settings) {
  return inherited_keys(settings, [](const std::string& /*name*/, const Key& own, const Key& shared) {
    return own.text() == shared.text();
  });
}

}  // namespace loam
