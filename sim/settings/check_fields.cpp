#include "sim/settings/check_fields.hpp"

#include <fmt/format.h>

#include "core/text.hpp"
#include "sim/settings/check.hpp"
#include "sim/settings/key_table.hpp"
#include "sim/settings/limits.hpp"
#include "sim/settings/sections.hpp"
#include "sim/settings/species.hpp"

namespace loam {
namespace {

void check_substeps(const Field& field, double timestep, Faults& faults) {
  const double substeps = substeps_of(field, timestep);
  if (substeps <= limits::substeps) return;
  faults.add_conflict(
      {full_name(field_table(field.name), "diffusion"), "timestep"},
      fmt::format(
          "a diffusion of {} at a timestep of {} takes {:g} substeps in each tick to stay stable, and "
          "the limit is {}; keep diffusion x timestep to {}",
          field.diffusion, timestep, substeps, with_commas(limits::substeps),
          limits::substeps * most_diffusion_in_a_substep));
}

void check_conductances(const Material& material, const Words& fields, Faults& faults) {
  for (const Conductance& it : material.conducts) {
    const std::string key = full_name(conducts_table(material.name), it.field);
    if (std::ranges::count(material.conducts, it.field, &Conductance::field) > 1)
      faults.add(key, "is listed twice");
    if (is_listed(fields, it.field)) continue;
    faults.add(key, fmt::format("unknown field {}{}", in_quotes(excerpt(it.field)),
                                fields.empty() ? "; add a [fields.NAME] table"
                                               : suggestion_or_list(it.field, fields, "use")));
  }
}

}  // namespace

void check_fields(const Settings& settings, Faults& faults) {
  Words names;
  for (const Field& it : settings.fields) {
    names.push_back(it.name);
    check_substeps(it, settings.timestep, faults);
  }
  if (has_fields(settings)) check_whole_sides("a field", settings, faults);
  if (has_cell_code(settings) && !has_cells(settings))
    faults.add("cells", "they have nothing to change; add a [fields.NAME] or a [terrain] table");
  if (!settings.terrain) return;
  for (const Material& it : settings.terrain->matter.materials) check_conductances(it, names, faults);
}

}  // namespace loam
