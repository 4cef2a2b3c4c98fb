#include "outputs/figures.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <iterator>
#include <limits>
#include <set>

#include "sim/organisms/stores/event_kinds.hpp"
#include "sim/organisms/stores/rules.hpp"
#include "sim/organisms/stores/totals.hpp"
#include "sim/settings/species.hpp"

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

void append_as_of(const std::string& owner, Figures& figures, Figures own) {
  for (Figure& figure : own) figure.name += "_of_" + owner;
  append(figures, std::move(own));
}

Figures figures_of_each_species(const World& world) {
  Figures figures;
  for (std::size_t index = 0; const SpeciesSummary& summary : world.species()) {
    const Species& species = world.settings().life->species[index++];
    Figures own = species_figures(summary);
    own.push_back({"energy_consumed", summary.metrics.energy_consumed});
    if (can_breed(species)) append(own, inherited_figures(world.census_of(species.name)));
    append_as_of(species.name, figures, std::move(own));
  }
  return figures;
}

Figures figures_of_each_field(const World& world) {
  Figures figures;
  for (std::size_t index = 0; const FieldSummary& it : world.fields())
    append_as_of(world.settings().fields[index++].name, figures, field_figures(it));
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

bool looks_like_formula(std::string_view text) {
  double number = 0;
  return text.find_first_of("=+-@\t\r") == 0 &&
         std::from_chars(text.begin(), text.end(), number).ptr != text.end();
}

}  // namespace

double Figure::number() const {
  return std::visit([](auto it) { return static_cast<double>(it); }, value);
}

bool Figure::has_value() const { return !std::isnan(number()); }

std::string Figure::text() const {
  return has_value() ? std::visit([](auto it) { return fmt::format("{}", it); }, value) : "";
}

Figures measure_figures(const World& world) {
  Figures figures;
  for (const std::optional<double> value : world.measures()) {
    figures.push_back({world.settings().measures[figures.size()].name,
                       value.value_or(std::numeric_limits<double>::quiet_NaN())});
  }
  return figures;
}

Figures metrics_figures(const Metrics& metrics, const Settings& settings) {
  Figures figures;
  MetricsFields::for_each_field(
      [&](FieldId field, auto total) {
        const bool is_of_edits =
            field.section == section_named("edits") || field.section == section_named("removals");
        if (field.section->is_on(settings) && !is_of_edits)
          figures.push_back({std::string(field.name), total});
      },
      metrics);
  return figures;
}

Figures census_figures(const World& world) {
  const Settings& settings = world.settings();
  if (!settings.life || (!settings.life->reproduction.enabled && !settings.terrain && !has_species(settings)))
    return {};
  return census_figures(world.census(), settings);
}

Figures census_figures(const Census& census, const Settings& settings) {
  Figures figures = inherited_figures(census);
  if (settings.terrain) figures.push_back({"swimmers", census.swimmers});
  return figures;
}

Traits median_traits(std::span<const OrganismColumns> blocks) {
  const auto median_of = [&](std::span<const double> OrganismColumns::* trait) {
    std::vector<double> values;
    for (const OrganismColumns& it : blocks)
      values.insert(values.end(), (it.*trait).begin(), (it.*trait).end());
    if (values.empty()) return 0.0;
    const auto middle = values.begin() + (std::ssize(values) - 1) / 2;
    std::ranges::nth_element(values, middle);
    return *middle;
  };
  return {median_of(&OrganismColumns::speed), median_of(&OrganismColumns::sight),
          median_of(&OrganismColumns::turn_rate), median_of(&OrganismColumns::wander)};
}

Figures median_figures(const World& world, const std::string& species) {
  const Settings& settings = world.settings();
  const auto breeds = [&](const Species& it) { return can_breed(it) && it.name == species; };
  if (!settings.life || std::ranges::none_of(inhabitants_of(*settings.life), breeds)) return {};
  const std::vector<OrganismColumns> blocks =
      species.empty() ? world.organisms() : world.organisms_of(species);
  return blocks.empty() ? Figures{} : trait_figures("median", median_traits(blocks));
}

Figures final_figures(const World& world) {
  Figures figures = all_figures(world);
  std::erase_if(figures, [](const Figure& it) { return !it.has_value(); });
  if (!world.life()) return figures;
  for (const Species& it : inhabitants_of(*world.settings().life)) {
    for (Figure& figure : median_figures(world, it.name)) {
      if (!it.name.empty()) figure.name += "_of_" + it.name;
      figures.push_back(std::move(figure));
    }
  }
  return figures;
}

Figures species_figures(const SpeciesSummary& it) {
  return {{"population", it.population},
          {"founders", it.founders},
          {"births", it.metrics.organisms_born - it.founders},
          {"deaths", deaths_in(it.metrics)}};
}

Figures field_figures(const FieldSummary& it) {
  return {{"least", it.least}, {"mean", it.mean}, {"most", it.most}};
}

void drop_censuses_of_nobody(Figures& figures) {
  constexpr std::string_view population = "population";
  std::set<std::string> meaningless;
  for (const Figure& count : figures) {
    if (!count.name.starts_with(population) || count.text() != "0") continue;
    for (const Figure& it : inherited_figures({}))
      meaningless.insert(it.name + count.name.substr(population.size()));
  }
  std::erase_if(figures, [&](const Figure& it) { return meaningless.contains(it.name); });
}

Figures all_figures(const World& world) {
  Figures figures = measure_figures(world);
  if (const auto life = world.life()) {
    append(figures, {{"population", life->population}, {"resources", life->resources}});
    append(figures, metrics_figures(life->metrics, world.settings()));
  }
  append(figures, census_figures(world));
  append(figures, figures_of_each_species(world));
  append(figures, terrain_figures(world));
  append(figures, figures_of_each_field(world));
  return figures;
}

std::string csv_field(std::string_view text) {
  if (looks_like_formula(text)) return csv_field(fmt::format("'{}", text));
  if (text.find_first_of(",\"\r\n") == std::string_view::npos) return std::string(text);
  std::string field = "\"";
  for (const char letter : text) field.append(letter == '"' ? 2 : 1, letter);
  return field + '"';
}

}  // namespace loam
