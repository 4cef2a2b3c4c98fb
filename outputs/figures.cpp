#include "outputs/figures.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "sim/organisms/stores/rules.hpp"
#include "sim/organisms/stores/totals.hpp"

namespace loam {
namespace {

void append(Figures& figures, Figures more) { std::ranges::move(more, std::back_inserter(figures)); }

Figures trait_figures(std::string_view measure, const Traits& traits) {
  Figures figures;
  for_each_trait([&](std::string_view trait,
                     double value) { figures.push_back({fmt::format("{}_{}", trait, measure), value}); },
                 traits);
  return figures;
}

Figures inherited_figures(const Census& census) {
  Figures figures{{"generation_mean", census.mean_generation}, {"generation_max", census.max_generation}};
  append(figures, trait_figures("mean", census.mean));
  append(figures, trait_figures("spread", census.spread));
  return figures;
}

Figures terrain_figures(const World& world) {
  const auto terrain = world.terrain();
  if (!terrain) return {};
  Figures figures{{"settled_tick", terrain->settled_tick}};
  const std::vector<Material>& materials = world.settings().terrain->matter.materials;
  for (std::size_t i = 0; i < materials.size(); ++i) {
    figures.push_back({"cells_of_" + materials[i].name, terrain->counts[i]});
  }
  return figures;
}

}  // namespace

std::string Figure::text() const {
  return std::visit([](auto number) { return fmt::format("{}", number); }, value);
}

Figures metrics_figures(const World& world) {
  const auto life = world.life();
  if (!life) return {};
  Figures figures;
  MetricsFields::for_each_field(
      [&](FieldId field, auto total) {
        if (field.section->is_on(world.settings())) figures.push_back({std::string(field.name), total});
      },
      life->metrics);
  return figures;
}

Figures census_figures(const World& world) {
  const Settings& settings = world.settings();
  if (!settings.life || (!settings.life->reproduction.enabled && !settings.terrain)) return {};
  const Census census = world.census();
  Figures figures = inherited_figures(census);
  if (settings.terrain) figures.push_back({"swimmers", census.swimmers});
  return figures;
}

bool describes_the_living(const Figure& figure) {
  static const Figures inherited = inherited_figures({});
  return std::ranges::find(inherited, figure.name, &Figure::name) != inherited.end();
}

Figures all_figures(const World& world) {
  Figures figures;
  if (const auto life = world.life())
    figures = {{"population", life->population}, {"resources", life->resources}};
  append(figures, metrics_figures(world));
  append(figures, census_figures(world));
  append(figures, terrain_figures(world));
  return figures;
}

std::string csv_field(std::string_view text) {
  if (text.find_first_of(",\"\r\n") == std::string_view::npos) return std::string(text);
  std::string field = "\"";
  for (const char letter : text) field.append(letter == '"' ? 2 : 1, letter);
  return field + '"';
}

}  // namespace loam
