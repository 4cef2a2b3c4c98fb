#include "viewer/description.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "outputs/pictures/camera.hpp"
#include "sim/language/lexer.hpp"
#include "sim/organisms/life.hpp"
#include "sim/particles/terrain.hpp"
#include "sim/settings/key_table.hpp"
#include "sim/simulation.hpp"
#include "viewer/catalogue.hpp"
#include "viewer/frame_writer.hpp"

namespace loam::viewer {
namespace {

Json steps_along(std::span<const std::uint32_t> stops) {
  Json colors;
  for (int step = 0; step < color_steps; ++step)
    colors.push_back(palette::along(stops, step / (color_steps - 1.0)).hex());
  return colors;
}

Json family_colors() {
  Json colors;
  for (int index = 0; index <= palette::family_colors; ++index)
    colors.push_back(palette::family(index).hex());
  return colors;
}

Json shadings() {
  Json by_phase;
  for (int phase = 0; const std::string_view name : phase_names) {
    const palette::Shading it = palette::shading_of(static_cast<Phase>(phase++));
    Json by_texture;
    for (int value = 0; value < palette::texture_values; ++value) by_texture.push_back(it.by_texture(value));
    by_phase[std::string(name)] = {{"opacity", it.opacity},
                                   {"byDepth", it.by_depth},
                                   {"byTexture", by_texture},
                                   {"overhang", it.overhang}};
  }
  return by_phase;
}

// Row by row from the bottom, with "a" for 0.
std::string texture() {
  std::string letters;
  for (int y = 0; y < palette::texture_side; ++y) {
    for (int x = 0; x < palette::texture_side; ++x)
      letters += static_cast<char>('a' + palette::texture_at(x, y));
  }
  return letters;
}

const Json& palette_json() {
  static const Json all{{"background", palette::background.hex()},
                        {"food", tint_json(palette::food)},
                        {"foodSpeck", tint_json(palette::food_speck)},
                        {"outline", tint_json(palette::outline)},
                        {"awake", tint_json(palette::awake)},
                        {"awakeEdge", tint_json(palette::awake_edge)},
                        {"scale", steps_along(palette::scale)},
                        {"energy", steps_along(palette::energy)},
                        {"families", family_colors()},
                        {"booleans", {palette::boolean(false).hex(), palette::boolean(true).hex()}},
                        {"neutral", palette::neutral.hex()},
                        {"fieldBrush", palette::field_tint(palette::FieldLook::alone, 0.7).color.hex()},
                        {"highlight", palette::highlight.hex()},
                        {"shadings", shadings()},
                        {"texture", texture()}};
  return all;
}

Json materials_of(const Terrain& terrain) {
  Json list;
  for (const Material& it : terrain.materials().all())
    list.push_back(
        {{"name", it.name}, {"color", it.color}, {"phase", phase_names[static_cast<std::size_t>(it.phase)]}});
  return list;
}

// Whether a name in its rules begins so.
bool mentions(const Species& species, std::string_view name) {
  const auto is_in = [&](const std::string& text) {
    return std::ranges::any_of(language::tokens_of(text, false),
                               [&](const language::Token& it) { return it.text.starts_with(name); });
  };
  return is_in(species.start) || std::ranges::any_of(species.rules, is_in);
}

// The names that every organism has, but that mean nothing for this blank, and would only clutter the page.
std::vector<std::string> unused_by(const Species& species) {
  std::vector<std::string> names;
  if (species.behavior != Behavior::rules) return names;
  const auto add_unless = [&](bool has_effect, const char* name) {
    if (!has_effect && !mentions(species, name)) names.emplace_back(name);
  };
  const OrganismSettings& it = species.organisms;
  add_unless(
      !species.eats.empty() || it.basal_cost > 0 || it.movement_cost > 0 || species.reproduction.enabled,
      "energy");
  add_unless(it.max_speed > 0, "speed");
  for (const char* trait : {"sight", "turn_rate", "wander"}) add_unless(false, trait);
  add_unless(can_breed(species), "generation");
  add_unless(can_breed(species), "founder");
  return names;
}

Json colorings_of(const Settings& settings) {
  const std::vector<Species> all = inhabitants_of(*settings.life);
  Json list;
  for (const ColorChoice& choice : color_choices(settings)) {
    if (std::ranges::all_of(all, [&](const Species& it) { return is_listed(unused_by(it), choice.name); }))
      continue;
    list.push_back({{"name", choice.name}, {"isState", is_state(choice.by)}});
  }
  return list;
}

Json life_of(const Life& life, const Settings& settings) {
  Json species;
  for (const Population& it : life.populations) {
    species.push_back({{"name", it.species.name},
                       {"color", it.species.color},
                       {"radius", drawn_radius(it.species, settings)},
                       {"isExclusive", it.species.exclusive},
                       {"maxEnergy", it.rules.organisms.max_energy},
                       {"maxAge", it.rules.organisms.max_age},
                       {"eats", it.species.eats},
                       {"flees", it.species.flees},
                       {"unused", unused_by(it.species)}});
  }
  const auto may_need_food = [](const Population& it) {
    return it.species.behavior != Behavior::rules || it.eats_food || mentions(it.species, food_name);
  };
  const std::optional<ColorChoice> first = default_color_choice(settings);
  return {{"species", species},
          {"offersFood", std::ranges::any_of(life.populations, may_need_food)},
          {"foodRadius", life.rules.resources.radius},
          {"colorings", colorings_of(settings)},
          {"firstColoring", first ? Json(first->name) : Json()}};
}

Json fields_of(const Settings& settings) {
  Json list = Json::array();
  for (const Field& it : settings.fields) list.push_back(it.name);
  return list;
}

Json params_of(const Run& run) {
  Json list = Json::array();
  for (const Parameter& it : run.edits.first_params())
    list.push_back({{"name", it.name}, {"first", it.value}});
  return list;
}

Json measures_of(const Settings& settings) {
  Json list = Json::array();
  for (const Measure& it : settings.measures)
    list.push_back({{"name", it.name}, {"expression", it.expression}});
  return list;
}

}  // namespace

Json description_of(const Player& player) {
  const Run& run = player.run();
  const Simulation& simulation = Simulation::of(run.world);
  const Settings& settings = run.world.settings();
  return {{"name", run.name},
          {"words", run.words},
          {"builtIn", player.built_in()},
          {"seed", settings.seed},
          {"width", settings.width},
          {"height", settings.height},
          {"timestep", settings.timestep},
          {"wraps", settings.wrap},
          {"cores", jobs::usable_cores()},
          {"mostThreads", player.most_threads()},
          {"materials", simulation.terrain ? materials_of(*simulation.terrain) : Json::array()},
          {"life", simulation.life ? life_of(*simulation.life, settings) : Json()},
          {"fields", fields_of(settings)},
          {"params", params_of(run)},
          {"measures", measures_of(settings)},
          {"palette", palette_json()},
          {"catalogue", catalogue_of(player.own())}};
}

}  // namespace loam::viewer
