#include "sim/settings/reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <iterator>
#include <map>
#include <set>

#include "core/float_mode.hpp"
#include "core/text.hpp"
#include "loam/error.hpp"
#include "sim/settings/check.hpp"
#include "sim/settings/key_table.hpp"
#include "sim/settings/limits.hpp"
#include "sim/settings/sections.hpp"
#include "sim/settings/species.hpp"

namespace loam {
namespace {

std::vector<std::string> list_known_keys() {
  std::vector<std::string> names{"terrain",
                                 "terrain.fill",
                                 "materials",
                                 "reactions",
                                 "species",
                                 "params",
                                 "measures",
                                 "fields",
                                 "resources.patch",
                                 std::string(built_in_matter_key),
                                 std::string(ImageKeys::image_key),
                                 std::string(ImageKeys::palette_key)};
  Settings both;
  both.life = LifeSettings{};
  both.terrain = TerrainSettings{.matter = Matter{}};
  for_each_table(both, [&](const std::string& /*table*/, const Keys& keys) {
    for (const Key& key : keys) {
      const std::string_view table = key.name.substr(0, key.name.rfind('.'));
      if (std::ranges::find(names, table) == names.end()) names.emplace_back(table);
      if (table != key.name) names.emplace_back(key.name);
    }
  });
  return names;
}

const std::vector<std::string>& known_keys() {
  static const std::vector<std::string> names = list_known_keys();
  return names;
}

// Whether a world with both layers has this key or table.
bool is_known_key(std::string_view key) { return std::ranges::find(known_keys(), key) != known_keys().end(); }

// "; did you mean X?" or nothing.
std::string suggest_key(std::string_view typed) { return suggestion(typed, known_keys()); }

// The keys of this one table are listed if none is near.
std::string suggest_key(std::string_view typed, const Keys& keys) {
  std::vector<std::string> names;
  for (const Key& key : keys) {
    const std::string_view table = key.name.substr(0, key.name.find('.'));
    if (table != key.name && std::ranges::find(names, table) == names.end()) names.emplace_back(table);
    names.emplace_back(key.name);
  }
  return suggestion_or_list(typed, names, "this table takes");
}

// Whether the key is that table or lies in it.
bool is_within(std::string_view key, std::string_view table) {
  return key.starts_with(table) &&
         (key.size() == table.size() || key.find_first_of(".[", table.size()) == table.size());
}

bool mentions(const std::vector<Entry>& entries, std::string_view table) {
  return std::ranges::any_of(entries, [&](const Entry& entry) { return is_within(entry.key, table); });
}

// Whether some of the keys lie in that table.
bool has_table(const Keys& keys, std::string_view table) {
  return std::ranges::any_of(keys, [&](const Key& key) { return is_within(key.name, table); });
}

// The NAME of "table.NAME.key".
std::string name_in(const std::string& key) {
  const std::size_t start = key.find('.') + 1;
  return key.substr(start, key.find('.', start) - start);
}

// Puts that in lower case, and returns it.
std::string fold_name(std::string& key) {
  const std::string name = lower_case(name_in(key));
  key.replace(key.find('.') + 1, name.size(), name);
  return name;
}

std::vector<Entry> entries_of(const std::vector<std::string>& changes) {
  std::vector<Entry> entries;
  for (const std::string& change : changes)
    std::ranges::move(entries_of_change(change), std::back_inserter(entries));
  return entries;
}

// Builds settings entry by entry.
class Reader {
 public:
  explicit Reader(std::string_view source) : faults_(source) { settings_.sources.file = source; }

  // Layers come first, since keys of theirs may stand anywhere.
  void add_layers(const std::vector<Entry>& entries) {
    if (mentions(entries, "organisms") || mentions(entries, "resources") || mentions(entries, "species"))
      settings_.life = LifeSettings{};
    if (mentions(entries, "terrain")) settings_.terrain = TerrainSettings{.matter = Matter{}};
    for (const Entry& entry : entries) {
      if (entry.key == built_in_matter_key) assign(entry, Key{.member = &uses_built_ins_});
    }
  }

  void add_built_in_materials() {
    if (!settings_.terrain || !uses_built_ins_) return;
    matter().materials = built_in_matter().materials;
    for (const Material& material : matter().materials) complete_.insert(material_table(material.name));
  }

  // They follow the file's own, which replace them pair by pair.
  void add_built_in_reactions() {
    if (!settings_.terrain || !uses_built_ins_) return;
    std::vector<Reaction>& reactions = matter().reactions;
    for (const Reaction& built_in : built_in_matter().reactions) {
      if (std::ranges::any_of(reactions, [&](const Reaction& own) { return same_pair(own, built_in); }))
        continue;
      complete_.insert(reaction_table(reactions.size()));
      reactions.push_back(built_in);
    }
  }

  void read(const std::vector<Entry>& entries) {
    for (const Entry& entry : entries) {
      if (!is_refused(entry) && entry.key != built_in_matter_key && !is_within(entry.key, "species"))
        read(entry);
    }
  }

  // They come last, since they start from [organisms] and [reproduction] as those end up.
  void read_species(const std::vector<Entry>& entries) {
    const bool is_closed = settings_.life && !settings_.life->species.empty();
    for (Entry entry : entries) {
      if (!is_within(entry.key, "species")) continue;
      const bool is_named = entry.key.starts_with("species.");
      const std::string name = is_named ? fold_name(entry.key) : "";
      if (is_refused(entry)) continue;
      if (is_named) {
        if (Species* species = species_for(entry, name, is_closed)) read_species(entry, *species);
      } else if (entry.key == "species" && std::holds_alternative<Table>(entry.value)) {
        open_table(entry);
      } else {
        refuse(entry, "must be written [species.NAME]");
      }
    }
  }

  WrittenSettings finish(ImageCache* images) {
    if (settings_.terrain) {
      for (Material& material : matter().materials) finish_material(material);
      // Without the picture's size, other faults would be echoes.
      if (!image_keys_.apply(settings_, images, faults_)) faults_.raise();
    }
    if (settings_.life) {
      finish_blanks();
      assign_colors(settings_.life->species, [&](const Species& species) {
        return faults_.was_written(full_name(species_table(species.name), "color"));
      });
    }
    for_each_table(settings_, [&](const std::string& table, const Keys& keys) { require(table, keys); });
    check(settings_, faults_);
    faults_.raise();
    KeyNames inherited = inherited_keys(settings_, [&](const std::string& name, const auto&... /*keys*/) {
      return !faults_.was_written(name);
    });
    return {std::move(settings_), std::move(inherited)};
  }

 private:
  Matter& matter() { return settings_.terrain->matter; }

  bool is_refused(const Entry& entry) const {
    return refused_table_ && is_within(entry.key, *refused_table_);
  }

  void read(const Entry& entry) {
    const bool of_matter = is_within(entry.key, "materials") || is_within(entry.key, "reactions");
    if (of_matter && !settings_.terrain) {
      refuse(entry, "needs a [terrain] table");
    } else if (is_within(entry.key, "params")) {
      read_entry_of(entry, "params", settings_.params, limits::parameters);
    } else if (is_within(entry.key, "measures")) {
      read_entry_of(entry, "measures", settings_.measures, limits::measures);
    } else if (entry.key.starts_with("fields.")) {
      read_field(entry);
    } else if (entry.key.starts_with("materials.")) {
      read_material(entry);
    } else if (is_within(entry.key, "reactions")) {
      read_item(entry, "reactions", matter().reactions);
    } else if (is_within(entry.key, "terrain.fill")) {
      read_item(entry, "terrain.fill", settings_.terrain->fills);
    } else if (is_within(entry.key, "resources.patch")) {
      read_item(entry, "resources.patch", settings_.life->resources.patches);
    } else if (entry.key == ImageKeys::image_key || is_within(entry.key, ImageKeys::palette_key)) {
      faults_.locate(entry.key, entry.line);
      if (const auto fault = image_keys_.read(entry)) refuse(entry, *fault);
    } else {
      read_plain(entry);
    }
  }

  void read_plain(const Entry& entry) {
    Keys keys = keys_of(settings_);
    std::ranges::copy(keys_of(settings_.cells), std::back_inserter(keys));
    if (settings_.life) std::ranges::copy(keys_of(*settings_.life), std::back_inserter(keys));
    if (settings_.terrain) std::ranges::copy(keys_of(*settings_.terrain), std::back_inserter(keys));
    const auto key = std::ranges::find(keys, entry.key, &Key::name);
    if (key != keys.end()) {
      assign(entry, *key);
    } else if (entry.key == "materials" || entry.key == "fields" || entry.key == "terrain" ||
               has_table(keys, entry.key)) {
      open_table(entry);
    } else if (is_known_key(entry.key)) {
      refuse(entry, "needs an [organisms] or [resources] table");
    } else {
      refuse(entry, "unknown key" + suggest_key(entry.key));
    }
  }

  void read_material(Entry entry) {
    const std::string name = fold_name(entry.key);
    std::vector<Material>& materials = matter().materials;
    auto material = std::ranges::find(materials, name, &Material::name);
    if (material == materials.end()) {
      if (materials.size() > max_materials) return;  // One too many is enough for the check.
      material = materials.insert(material, Material{.name = name});
    }
    if (entry.key.starts_with(conducts_table(name) + '.')) reopened_.insert(conducts_table(name));
    if (is_within(entry.key, conducts_table(name))) {
      read_entry_of(entry, conducts_table(name), material->conducts, max_fields, &Conductance::field);
    } else {
      read_named(entry, material_table(name), keys_of(*material));
    }
  }

  // In a change, a new name is likely a slip, so it takes a whole table.
  void read_field(const Entry& entry) {
    const std::string name = name_in(entry.key);
    std::vector<Field>& fields = settings_.fields;
    auto field = std::ranges::find(fields, name, &Field::name);
    if (field == fields.end() && entry.line == 0 && entry.key != field_table(name)) {
      refuse_unknown(entry, "field", field_table(name), fields);
      return;
    }
    if (field == fields.end() && fields.size() > max_fields) return;  // One too many is enough for the check.
    if (field == fields.end()) field = fields.insert(field, Field{.name = name});
    read_member(entry, field_table(name), keys_of(*field));
  }

  template <class Item>
  void refuse_unknown(const Entry& entry, std::string_view noun, const std::string& table,
                      const std::vector<Item>& known) {
    Words names;
    std::ranges::transform(known, std::back_inserter(names), &Item::name);
    const std::string name = name_in(table);
    const std::string adding = fmt::format("add it with {}={{...}}", excerpt(table));
    refuse(entry,
           fmt::format("unknown {} {}{}", noun, in_quotes(excerpt(name)),
                       names.empty() ? "; " + adding : suggestion_or_list(name, names, adding + ", or use")));
  }

  // Finds or adds it. Once the list is closed, a new name is likely a slip, so it takes a whole table.
  Species* species_for(const Entry& entry, const std::string& name, bool is_closed) {
    LifeSettings& life = *settings_.life;
    const auto found = std::ranges::find(life.species, name, &Species::name);
    if (found != life.species.end()) return &*found;
    if (life.species.size() > max_species) return nullptr;  // One too many is enough for the check.
    if (is_closed && entry.key != species_table(name)) {
      refuse_unknown(entry, "species", species_table(name), life.species);
      return nullptr;
    }
    life.species.push_back({.name = name, .organisms = life.organisms, .reproduction = life.reproduction});
    return &life.species.back();
  }

  void read_species(const Entry& entry, Species& species) {
    if (is_within(entry.key, state_table(species.name))) {
      read_entry_of(entry, state_table(species.name), species.state, limits::state);
      return;
    }
    const std::string table = species_table(species.name);
    const bool had_region = species.region.has_value();
    // Its keys are wanted for suggestions too, so it is there until the entry turns out not to use it.
    if (!had_region) species.region.emplace();
    read_named(entry, table, keys_of(species));
    const std::string region = full_name(table, "region");
    if (!had_region && (!is_within(entry.key, region) || faults_.has_fault(region))) species.region.reset();
  }

  // For a table whose keys are the user's own names. In a change, a new one is likely a slip, unless it comes
  // in a whole table or is a measure.
  template <class Item>
  void read_entry_of(const Entry& entry, const std::string& table, std::vector<Item>& items,
                     std::size_t limit, std::string Item::* its_name = &Item::name) {
    if (entry.key == table) {
      if (entry.line == 0) reopened_.insert(table);
      open_table(entry);
      return;
    }
    const std::string name = entry.key.substr(table.size() + 1);
    auto item = std::ranges::find(items, name, its_name);
    if (item == items.end() && entry.line == 0 && !reopened_.contains(table) && table != "measures") {
      Words names;
      std::ranges::transform(items, std::back_inserter(names), its_name);
      const std::string hint = suggestion(name, names);
      refuse(entry,
             "unknown name" +
                 (hint.empty() ? fmt::format("; add one with {}={{{}=...}}", table, excerpt(name)) : hint));
      return;
    }
    if (item == items.end() && items.size() > limit) return;  // One too many is enough for the check.
    if (item == items.end()) item = items.insert(item, Item{name});
    assign(entry, key_for(*item));
  }

  void read_named(const Entry& entry, const std::string& table, const Keys& keys) {
    if (entry.line != 0 && faults_.was_written(entry.key)) refuse(entry, "is given twice; names ignore case");
    read_member(entry, table, keys);
  }

  // Reads "list", "list[2]" or "list[2].member". The index after the last adds an item, and so does
  // "list[+]".
  template <class Item>
  void read_item(Entry entry, const std::string& list, std::vector<Item>& items) {
    if (const std::string appended = list + "[+]"; is_within(entry.key, appended)) {
      if (entry.key == appended && std::holds_alternative<Table>(entry.value)) {
        last_appended_[list] = items.size();
      } else if (entry.key == appended || !last_appended_.contains(list)) {
        refuse(entry, fmt::format("a new item is one whole table, as in {}={{...}}", appended));
        return;
      }
      entry.key.replace(list.size() + 1, 1, std::to_string(last_appended_[list]));
    }
    if (entry.key == list) {
      faults_.locate(list, entry.line);
      if (!std::holds_alternative<TableList>(entry.value))
        refuse(entry, fmt::format("must be written [[{}]]", list));
      items.clear();
      faults_.forget_items(list);
      last_appended_.erase(list);
      return;
    }
    std::size_t index = items.size() + 1;
    std::from_chars(&entry.key[list.size() + 1], entry.key.data() + entry.key.size(), index);
    const std::string table = fmt::format("{}[{}]", list, index);
    if (index > items.size() || !is_within(entry.key, table)) {
      refuse(entry, fmt::format("no such item; the first is {0}[0], and a new one {0}[{1}] or {0}[+]", list,
                                items.size()));
      return;
    }
    if (index == items.size()) items.emplace_back();
    read_member(entry, table, keys_of(items[index]));
  }

  void read_member(const Entry& entry, const std::string& table, const Keys& keys) {
    if (entry.key == table) {
      open_table(entry);
      return;
    }
    const std::string_view name = std::string_view(entry.key).substr(table.size() + 1);
    const auto key = std::ranges::find(keys, name, &Key::name);
    if (key != keys.end()) {
      assign(entry, *key);
    } else if (has_table(keys, name)) {
      open_table(entry);
    } else {
      Keys known = keys;
      if (table.starts_with("species.")) known.push_back({.name = "state"});
      if (table.starts_with("materials.")) known.push_back({.name = "conducts"});
      refuse(entry, "unknown key" + suggest_key(name, known));
    }
  }

  void open_table(const Entry& entry) {
    faults_.locate(entry.key, entry.line);
    if (!std::holds_alternative<Table>(entry.value)) {
      refuse(entry, fmt::format("must be a table, not {}", excerpt(to_text(entry.value))));
    }
  }

  void assign(const Entry& entry, const Key& key) {
    faults_.locate(entry.key, entry.line);
    if (const auto fault = key.set(entry.value)) refuse(entry, *fault);
    if (settings_.sources.file.empty()) return;
    for (std::size_t i = 0; i < entry.sources.size(); ++i)
      settings_.sources.texts.emplace_back(entry.sources[i]).key =
          item_key(entry.key, i, entry.sources.size());
  }

  // What a refused table holds is passed over, since its faults would be echoes.
  void refuse(const Entry& entry, const std::string& message) {
    faults_.locate(entry.key, entry.line);
    faults_.add(entry.key, message);
    refused_table_ = entry.key;
  }

  void finish_blanks() {
    std::vector<Species>& all = settings_.life->species;
    for (Species& species : all) {
      Species blank = as_a_blank(species);
      const Keys blank_keys = keys_of(blank);
      for (auto usual = blank_keys.begin(); const Key& key : keys_of(species)) {
        if (is_key_of_a_blank(species, key.name) &&
            !faults_.was_written(full_name(species_table(species.name), key.name)))
          key.set(*usual->get());
        ++usual;
      }
    }
    if (all.empty() || std::ranges::count(all, Behavior::rules, &Species::behavior) != std::ssize(all))
      return;
    if (!faults_.was_written("resources.initial_count")) settings_.life->resources.initial_count = 0;
    if (!faults_.was_written("resources.spawn_rate")) settings_.life->resources.spawn_rate = 0;
  }

  void finish_material(Material& material) {
    const std::string table = material_table(material.name);
    const auto written = [&](std::string_view name) { return faults_.was_written(full_name(table, name)); };
    if (material.phase != Phase::solid && !complete_.contains(table) && !written("density")) {
      faults_.add(full_name(table, "density"), "is missing; water is 1000 and air 1.2");
    }
    if (!material.decays_to.empty() && material.decay_chance == 0 && !written("decay_chance")) {
      faults_.add(full_name(table, "decay_chance"), "is missing; decays_to needs it");
    }
  }

  void require(const std::string& table, const Keys& keys) {
    if (complete_.contains(table)) return;
    for (const Key& key : keys) {
      if (key.role != Key::Role::required || faults_.was_written(full_name(table, key.name))) continue;
      faults_.add(full_name(table, key.name), "is missing");
    }
  }

  Settings settings_;
  Faults faults_;
  ImageKeys image_keys_;
  bool uses_built_ins_ = true;
  std::map<std::string, std::size_t> last_appended_;  // For each list, what "list[+].member" means.
  std::set<std::string> complete_;                    // Built-in tables, which need no key written.
  std::set<std::string> reopened_;                    // Tables of names that a change has given whole.
  std::optional<std::string> refused_table_;
};

}  // namespace

WrittenSettings parse_scenario(std::string_view text, const std::vector<std::string>& changes,
                               std::string_view name, ImageCache* images) {
  const DefaultFloatMode mode;
  const std::vector<Entry> entries = entries_of_file(text, name);
  const std::vector<Entry> changed = entries_of(changes);
  Reader reader(name);
  reader.add_layers(entries);
  reader.add_layers(changed);
  reader.add_built_in_materials();
  reader.read(entries);
  reader.add_built_in_reactions();
  reader.read(changed);
  reader.read_species(entries);
  reader.read_species(changed);
  WrittenSettings written = reader.finish(images);
  if (!written.settings.life && !has_cells(written.settings)) {
    throw InputError(
        fmt::format("{}{}the world is empty; add an [organisms], a [terrain] or a [fields.NAME] table", name,
                    name.empty() ? "" : ": "));
  }
  return written;
}

Settings stored_settings(std::string_view text, const std::vector<std::string>& changes,
                         std::string_view name) {
  Settings settings = parse_scenario(text, changes, name, nullptr).settings;
  settings.sources = {};  // No user has seen its lines.
  return checked(std::move(settings));
}

KeyNames keys_in(const std::vector<std::string>& changes) {
  KeyNames keys;
  for (const Entry& entry : entries_of(changes))
    keys.insert(is_within(entry.key, "params") || is_within(entry.key, "fields") ? entry.key
                                                                                 : lower_case(entry.key));
  return keys;
}

}  // namespace loam
