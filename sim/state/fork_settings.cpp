// Which changes a fork takes.

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/text.hpp"
#include "loam/scenario.hpp"
#include "sim/particles/generation/fill_schedule.hpp"
#include "sim/settings/atlas.hpp"
#include "sim/settings/check.hpp"
#include "sim/settings/check_matter.hpp"
#include "sim/settings/entries.hpp"
#include "sim/settings/key_table.hpp"
#include "sim/settings/species.hpp"
#include "sim/state/fork.hpp"

namespace loam {
namespace {

std::string spelled(const Key& key) {
  const std::optional<Value> value = key.get();
  return value ? to_text(*value) : "";
}

// They would hold up the caps, and ForkCheck brings them back.
Settings without_initial_counts(Settings settings) {
  if (!settings.life) return settings;
  settings.life->resources.initial_count = 0;
  if (!has_species(settings)) settings.life->organisms.initial_count = 0;
  for (Species& it : settings.life->species) it.organisms.initial_count = 0;
  return settings;
}

class ForkCheck {
 public:
  ForkCheck(const Origin& parent, const std::vector<std::string>& changes, Settings& changed)
      : state_(*parent.state), old_(parent.settings), new_(changed) {
    for (const std::string& change : changes) {
      for (const Entry& entry : entries_of_change(change)) written_.insert(lower_case(entry.key));
    }
  }

  void run() {
    check_frame();
    faults_.raise();
    if (new_.life) {
      if (has_species(new_)) pass_on_defaults();
      check_organisms();
      check_food();
    }
    if (new_.terrain) {
      check_creation();
      check_fills();
    }
    faults_.raise();
  }

 private:
  void require(bool holds, const std::string& key, const std::string& otherwise) {
    if (!holds) faults_.add(key, otherwise);
  }
  void require_same(const auto& before, const auto& after, const std::string& key) {
    require(before == after, key, "it counts only when a world is created, so a fork cannot change it");
  }

  // All that the state is laid out by.
  void check_frame() {
    require(old_.width == new_.width, "world.width", "a fork keeps the world's size");
    require(old_.height == new_.height, "world.height", "a fork keeps the world's size");
    require(old_.timestep == new_.timestep, "timestep", "a fork keeps it, since the clock counts in it");
    require(has_organisms(old_) == has_organisms(new_), "organisms",
            "a fork cannot add them to a world that has none");
    require(has_terrain(old_) == has_terrain(new_), "terrain",
            "a fork cannot add it to a world that has none");
    if (old_.life) {
      require(old_.life->species.size() == new_.life->species.size(), "species",
              "a fork cannot add one; the first scenario may list it with initial_count = 0");
    }
  }

  // A saved scenario spells out every key of a species. One that had the default follows it.
  void pass_on_defaults() {
    const Keys old_defaults = keys_of(*old_.life);
    for (auto old_default = old_defaults.begin(); const Key& key : keys_of(*new_.life)) {
      const std::string before = spelled(*old_default++);
      const bool is_of_organisms = key.name.starts_with("organisms.");
      if (spelled(key) == before || !(is_of_organisms || key.name.starts_with("reproduction."))) continue;
      const std::string_view own_name = key.name.substr(is_of_organisms ? key.name.find('.') + 1 : 0);
      bool is_followed = false;
      for (std::size_t i = 0; i < new_.life->species.size(); ++i) {
        const auto own = [&](Settings& settings) {
          const Keys keys = keys_of(settings.life->species[i]);
          return *std::ranges::find(keys, own_name, &Key::name);
        };
        const std::string table = species_table(new_.life->species[i].name);
        if (spelled(own(old_)) != before || written_.contains(full_name(table, own_name))) continue;
        own(new_).set(*key.get());
        is_followed = true;
      }
      require(is_followed, std::string(key.name),
              fmt::format("every species has its own, such as {}",
                          full_name(species_table(new_.life->species[0].name), own_name)));
    }
  }

  void check_counts(const std::string& table, std::uint64_t old_initial, std::uint64_t& initial,
                    std::uint64_t cap, std::uint64_t present) {
    const std::string key = full_name(table, "initial_count");
    if (written_.contains(key) && old_initial <= cap) require_same(old_initial, initial, key);
    initial = std::min(old_initial, cap);
    require(present <= cap, full_name(table, "max_count"),
            fmt::format("{} is below the {} that there are", cap, present));
  }

  void check_organisms() {
    const std::vector<Species> before = inhabitants_of(*old_.life);
    const std::vector<Species> after = inhabitants_of(*new_.life);
    const SavedField* species = state_.find(StateTable::organisms, "species");
    std::array<std::uint64_t, 256> living{};
    std::array<double, 256> most_energy{};
    for (std::size_t row = 0;
         const double energy : state_.find(StateTable::organisms, "energy")->as<double>()) {
      const std::uint8_t index = species ? species->as<std::uint8_t>()[row++] : 0;
      ++living[index];
      most_energy[index] = std::max(most_energy[index], energy);
    }
    for (std::size_t i = 0; i < after.size(); ++i) {
      const std::string table = after[i].name.empty() ? "organisms" : species_table(after[i].name);
      OrganismSettings& it = has_species(new_) ? new_.life->species[i].organisms : new_.life->organisms;
      check_counts(table, before[i].organisms.initial_count, it.initial_count, *it.max_count, living[i]);
      require(it.max_energy >= std::min(most_energy[i], before[i].organisms.max_energy),
              full_name(table, "max_energy"),
              fmt::format("{} is below the {:g} that an organism holds", it.max_energy, most_energy[i]));
      require_same(before[i].region, after[i].region, full_name(table, "region"));
      require(GenomeLayout(before[i], has_terrain(old_)) == GenomeLayout(after[i], has_terrain(old_)), table,
              "the genes of the living would not fit: a fork keeps the number of genes, and a brain with its "
              "size and senses");
    }
  }

  void check_food() {
    ResourceSettings& it = new_.life->resources;
    check_counts("resources", old_.life->resources.initial_count, it.initial_count, it.max_count,
                 state_.rows(StateTable::resources));
  }

  void check_creation() {
    const Keys before = keys_of(*old_.terrain);
    for (auto old_key = before.begin(); const Key& key : keys_of(*new_.terrain))
      require_same(spelled(*old_key++), spelled(key), std::string(key.name));
    const std::vector<Material>& materials = new_.terrain->matter.materials;
    const std::vector<Material>& old_materials = old_.terrain->matter.materials;
    require(std::ranges::mismatch(old_materials, materials, {}, &Material::name, &Material::name).in1 ==
                old_materials.end(),
            "materials", "a fork keeps them in their order, and may add more");
  }

  void check_fills() {
    const std::vector<Fill>& before = old_.terrain->fills;
    const std::uint64_t next_tick = state_.tick + 1;
    const auto is_over = [&](const Fill& fill) { return next_due(fill, next_tick) == never; };
    for (std::size_t i = 0; i < new_.terrain->fills.size(); ++i) {
      Fill& fill = new_.terrain->fills[i];
      const bool is_new = i >= before.size();
      if (is_new && fill.at == 0) fill.at = next_tick;
      require(
          !is_over(fill) || (!is_new && (fill == before[i] || !is_over(before[i]))), fill_table(i),
          fmt::format("it would never apply, since the clock already reads {}; give it a later at or until",
                      state_.tick));
    }
  }

  const WorldState& state_;
  Settings old_;  // A copy, since keys point into what they can change.
  Settings& new_;
  std::set<std::string> written_;
  Faults faults_;
};

}  // namespace

Settings settings_of_fork(const Origin& parent, const std::vector<std::string>& changes) {
  if (changes.empty()) return parent.settings;
  Settings changed =
      checked(parse_scenario(scenario_text(without_initial_counts(parent.settings)), changes, "", nullptr));
  ForkCheck(parent, changes, changed).run();
  return checked(std::move(changed));
}

std::vector<std::string> warnings_of_fork(const Origin& parent, const Settings& settings) {
  std::vector<std::string> warnings = warnings_of(settings);
  if (!settings.terrain) return warnings;
  const std::vector<Fill>& fills = settings.terrain->fills;
  for (std::size_t i = parent.settings.terrain->fills.size(); i < fills.size(); ++i) {
    if (const std::uint64_t due = next_due(fills[i], parent.tick() + 1); due > settings.ticks)
      warnings.push_back(fmt::format("{} first applies at tick {}, and this run ends at {}", fill_table(i),
                                     due, settings.ticks));
  }
  return warnings;
}

}  // namespace loam
