#include "sim/settings/check_matter.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/text.hpp"
#include "sim/settings/check_species.hpp"
#include "sim/settings/key_table.hpp"
#include "sim/settings/limits.hpp"

namespace loam {
namespace {

std::string key_of(const Material& material, std::string_view name) {
  return full_name(material_table(material.name), name);
}

void check_against_air(const Material& material, const Material& air, Faults& faults) {
  if ((material.phase == Phase::empty) != (&material == &air)) {
    faults.add(key_of(material, "phase"), "air is empty, and no other material is");
  }
  const bool falls = material.phase == Phase::liquid || material.phase == Phase::powder;
  if (falls && material.density <= air.density) {
    faults.add_conflict({key_of(material, "density"), key_of(air, "density")},
                        fmt::format("{} ({}) must be denser than air ({}), or be a gas", material.name,
                                    material.density, air.density));
  }
}

void check_decay(const Material& material, Faults& faults) {
  if (material.decay_chance > 0 && material.decays_to.empty()) {
    faults.add_conflict({key_of(material, "decay_chance"), key_of(material, "decays_to")},
                        "needs decays_to, the material that it becomes");
  }
  if (material.decays_to == material.name) {
    faults.add(key_of(material, "decays_to"), "must be another material");
  }
}

void check_distinct(const std::vector<Material>& materials, Faults& faults) {
  std::set<std::string> names;
  std::map<std::string, const Material*> glyphs;
  for (const Material& material : materials) {
    if (!names.insert(material.name).second) faults.add(material_table(material.name), "is defined twice");
    const Material& owner = *glyphs.emplace(material.glyph, &material).first->second;
    if (material.glyph.empty() || &owner == &material) continue;
    faults.add_conflict({key_of(material, "glyph"), key_of(owner, "glyph")},
                        fmt::format("{} and {} both have the glyph {}", owner.name, material.name,
                                    in_quotes(material.glyph)));
  }
}

void check_distinct(const std::vector<Reaction>& reactions, Faults& faults) {
  std::map<std::pair<std::string, std::string>, std::size_t> pairs;
  for (std::size_t i = 0; i < reactions.size(); ++i) {
    const auto& [one, other] = reactions[i].between;
    const std::size_t first = pairs.emplace(std::minmax(one, other), i).first->second;
    if (first == i) continue;
    faults.add(full_name(reaction_table(i), "between"),
               fmt::format("{} and {} already react in {}", one, other, reaction_table(first)));
  }
}

// Best first. There are more than max_materials of them.
std::vector<std::string> glyph_candidates(std::string_view name) {
  std::vector<std::string> candidates;
  for (const char letter : name) {
    if (letter < 'a' || letter > 'z') continue;
    candidates.emplace_back(1, letter);
    candidates.emplace_back(1, static_cast<char>(letter - 'a' + 'A'));
  }
  for (const char letter : std::string_view("0123456789%&*+=?@^")) candidates.emplace_back(1, letter);
  for (int latin = 0x100; latin < 0x200; ++latin) {
    candidates.push_back({static_cast<char>(0xc0 | latin >> 6), static_cast<char>(0x80 | (latin & 0x3f))});
  }
  return candidates;
}

}  // namespace

MaterialNames::MaterialNames(const Settings& settings) {
  if (!settings.terrain) return;
  for (const Material& material : settings.terrain->matter.materials) names_.push_back(material.name);
}

std::optional<std::string> MaterialNames::fault_of(const Key& key) const {
  if (const auto* material = std::get_if<MaterialName>(&key.member)) return fault_of(*material->name);
  const auto* pair = std::get_if<MaterialPair>(&key.member);
  if (!pair) return std::nullopt;
  const auto& [one, other] = *pair->names;
  const auto first = fault_of(one);
  const auto second = one == other ? std::nullopt : fault_of(other);
  if (first && second)
    return fmt::format("{} Also {}", first->ends_with('?') ? *first : *first + '.', *second);
  return first ? first : second;
}

std::optional<std::string> MaterialNames::fault_of(const std::string& name) const {
  if (std::ranges::find(names_, name) != names_.end()) return std::nullopt;
  return fmt::format("unknown material {}{}", in_quotes(excerpt(name)),
                     suggestion_or_list(name, names_, "define it, or use"));
}

void check_name(const std::string& table, const std::string& name, Faults& faults) {
  const std::size_t length = printable_length(name).value_or(0);
  if (length > 0 && length <= limits::name_length && name == trimmed(name) &&
      name.find_first_of(".,=[]") == std::string::npos) {
    return;
  }
  faults.add(table, fmt::format("a name has 1 to {} printable characters, none of . , = [ ] and "
                                "no space at either end",
                                limits::name_length));
}

void check_matter(const Matter& matter, Faults& faults) {
  if (matter.materials.size() > max_materials) {
    faults.add("materials", fmt::format("there are more than the limit of {}", max_materials));
  }
  const auto air = std::ranges::find(matter.materials, "air", &Material::name);
  if (air == matter.materials.end()) faults.add("materials.air", "is missing");
  for (const Material& material : matter.materials) {
    check_name(material_table(material.name), material.name, faults);
    check_decay(material, faults);
    if (air != matter.materials.end()) check_against_air(material, *air, faults);
  }
  check_distinct(matter.materials, faults);
  check_distinct(matter.reactions, faults);
}

std::vector<std::string> warnings_of(const Settings& settings) {
  std::vector<std::string> warnings = warnings_of_species(settings);
  if (!settings.terrain) return warnings;
  const std::vector<Material>& materials = settings.terrain->matter.materials;
  const double air = std::ranges::find(materials, "air", &Material::name)->density;
  for (const Material& material : materials) {
    if (material.phase != Phase::gas || material.density != air) continue;
    warnings.push_back(fmt::format(
        "{} is that of air ({}), so {} will hang where it is; less makes it rise, and more makes it sink",
        key_of(material, "density"), air, material.name));
  }
  for (std::size_t i = 0; const Fill& fill : settings.terrain->fills) {
    if (fill.until && fill.every == 0)
      warnings.push_back(full_name(fill_table(i), "until") + " has no effect without every");
    ++i;
  }
  return warnings;
}

void assign_glyphs(std::vector<Material>& materials) {
  std::set<std::string> taken;
  for (const Material& material : materials) taken.insert(material.glyph);
  for (Material& material : materials) {
    if (!material.glyph.empty()) continue;
    const std::vector<std::string> candidates = glyph_candidates(material.name);
    material.glyph =
        *std::ranges::find_if(candidates, [&](const auto& glyph) { return !taken.contains(glyph); });
    taken.insert(material.glyph);
  }
}

bool same_pair(const Reaction& one, const Reaction& other) {
  return std::ranges::is_permutation(one.between, other.between);
}

}  // namespace loam
