// The rules that relate keys of the terrain and its matter.

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/text.hpp"
#include "sim/settings/built_ins.hpp"
#include "sim/settings/check.hpp"
#include "sim/settings/key_table.hpp"
#include "sim/settings/limits.hpp"
#include "sim/settings/map.hpp"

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

void check_matter(const Matter& matter, Faults& faults) {
  check_count("materials", matter.materials.size(), max_materials, faults);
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

void check_caverns(const TerrainSettings& terrain, Faults& faults) {
  const CavernSettings& caverns = terrain.caverns;
  check_at_most("terrain.caverns.vein_min_tries", caverns.vein_min_tries, "terrain.caverns.vein_max_tries",
                caverns.vein_max_tries, faults);
  check_at_most("terrain.caverns.ruby_from", caverns.ruby_from, "terrain.caverns.ruby_until",
                caverns.ruby_until, faults);
  if (const double filled = caverns.lakes + caverns.sand_beds + caverns.oil_pockets + caverns.acid_pockets;
      filled > 1 + 1e-9) {
    faults.add_conflict(
        {"terrain.caverns.lakes", "terrain.caverns.sand_beds", "terrain.caverns.oil_pockets",
         "terrain.caverns.acid_pockets"},
        fmt::format("lakes, sand_beds, oil_pockets and acid_pockets add up to {:g}, which is more than 1",
                    filled));
  }
  if (terrain.generator != Generator::caverns) return;
  const std::vector<Material>& materials = terrain.matter.materials;
  const auto require = [&](const char* name) {
    if (std::ranges::find(materials, name, &Material::name) != materials.end()) return;
    faults.add("terrain.generator", fmt::format("caverns need a material named {}", name));
  };
  std::ranges::for_each(rock_materials, require);
  if (caverns.caves) std::ranges::for_each(cave_materials, require);
}

}  // namespace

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

void check_terrain(const Settings& settings, Faults& faults) {
  check_whole_sides("terrain", settings, faults);
  const std::vector<Fill>& fills = settings.terrain->fills;
  check_count("terrain.fill", fills.size(), limits::fills, faults);
  for (std::size_t i = 0; i < fills.size(); ++i) {
    const std::string table = fill_table(i);
    check_fits(table, "fill", region_of(fills[i]), settings, faults);
    if (fills[i].until) {
      check_at_most(full_name(table, "at"), static_cast<double>(fills[i].at), full_name(table, "until"),
                    static_cast<double>(*fills[i].until), faults);
    }
  }
  check_map(settings, faults);
  check_caverns(*settings.terrain, faults);
  check_matter(settings.terrain->matter, faults);
}

}  // namespace loam
