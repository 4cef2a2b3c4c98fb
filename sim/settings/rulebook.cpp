#include "sim/settings/rulebook.hpp"

#include <algorithm>
#include <limits>

#include "sim/settings/check.hpp"
#include "sim/settings/key_table.hpp"
#include "sim/settings/limits.hpp"
#include "sim/settings/rule_sources.hpp"
#include "sim/settings/sections.hpp"
#include "sim/settings/species.hpp"

namespace loam {
namespace {

bool has(const std::vector<std::uint32_t>& list, std::uint32_t item) {
  return std::ranges::count(list, item) > 0;
}

// The rest of the checks would take long, or could not number them.
bool is_within_limits(const Settings& settings, Faults& faults) {
  bool holds = true;
  const auto check = [&](const std::string& key, std::size_t count, std::size_t limit) {
    check_count(key, count, limit, faults);
    holds = holds && count <= limit;
  };
  check("params", settings.params.size(), limits::parameters);
  check("measures", settings.measures.size(), limits::measures);
  check("fields", settings.fields.size(), max_fields);
  check("cells.rules", settings.cells.rules.size(), limits::stages);
  if (!settings.life) return holds;
  check("species", settings.life->species.size(), max_species);
  for (const Species& it : settings.life->species) {
    check(state_table(it.name), it.state.size(), limits::state);
    check(full_name(species_table(it.name), "rules"), it.rules.size(), limits::stages);
  }
  return holds;
}

void lay_out(SpeciesCode& code, const Species& species, const language::Scope& scope) {
  std::vector<std::uint32_t> assigned = code.start.assigned;
  std::vector<std::uint32_t> read;
  for (const language::Program& stage : code.stages) {
    std::ranges::copy(stage.assigned, std::back_inserter(assigned));
    std::ranges::copy(stage.variables_read, std::back_inserter(read));
    for (const language::Action& it : stage.actions) {
      std::ranges::copy(it.named, std::back_inserter(assigned));
      code.spawns = code.spawns || it.kind == language::Action::Kind::spawn;
    }
  }
  code.assigns_traits = std::ranges::any_of(assigned, variables::is_trait);
  for (const StateVariable& it : species.state) {
    if (const auto found = scope.names.find(it.name); found != scope.names.end())
      code.stored.push_back(found->second.index);
  }
  if (has(assigned, variables::catch_chance)) code.stored.push_back(variables::catch_chance);
  code.saved = code.stored.size();
  for (std::uint32_t variable = variables::won; variable < variables::first_state; ++variable) {
    if (has(read, variable)) code.stored.push_back(variable);
  }
}

}  // namespace

Rulebook::Rulebook(const Settings& settings, Faults& faults) { check_texts(settings, faults); }

Rulebook::Rulebook(const Settings& settings) {
  Faults faults;
  check_texts(settings, faults);
  faults.raise();
}

void Rulebook::check_texts(const Settings& settings, Faults& faults) {
  if (settings.life) species.resize(std::max<std::size_t>(settings.life->species.size(), 1));
  for (const Parameter& it : settings.params) parameters.push_back(it.value);
  const bool has_names = has_rules(settings) || has_cell_code(settings) || has_fields(settings) ||
                         !settings.params.empty() || !settings.measures.empty();
  if (!has_names || !is_within_limits(settings, faults)) return;

  const language::Scope scope = scope_of(settings, faults);
  const auto checked_text = [&](const RuleText& text, auto check) {
    try {
      return check(text.text);
    } catch (const language::Fault& fault) {
      const auto [line, message] = report_of(fault, text, settings.sources);
      faults.add_report(text.key, line, message);
      return decltype(check(text.text)){};
    }
  };
  for (std::size_t index = 0; has_species(settings) && index < species.size(); ++index) {
    const Species& own = settings.life->species[index];
    const auto statements = [&](const RuleText& text, bool is_start) {
      return checked_text(text, [&](std::string_view it) {
        return check_rules(it, scope, {index, own.exclusive, is_start});
      });
    };
    species[index].start = statements(start_of(own), true);
    for (std::size_t stage = 0; stage < own.rules.size(); ++stage)
      species[index].stages.push_back(statements(stage_of(own, stage), false));
    lay_out(species[index], own, scope);
  }
  if (const CellSettings& cells = settings.cells; has_cell_code(settings) && has_cells(settings)) {
    language::Scope own = scope_of_cells(scope);
    const auto statements = [&](const RuleText& text, bool is_start) {
      return checked_text(text, [&](std::string_view it) {
        return check_rules(it, own, {.is_start = is_start, .is_cell = true});
      });
    };
    for (std::size_t stage = 0; stage < cells.rules.size(); ++stage)
      cell_stages.push_back(statements(stage_of(cells, stage), false));
    if (cells.tile_width) own.names["width"].number = static_cast<double>(*cells.tile_width);
    if (cells.tile_height) own.names["height"].number = static_cast<double>(*cells.tile_height);
    cell_start = statements(start_of(cells), true);
  }
  for (const Measure& it : settings.measures)
    measures.push_back(
        checked_text(text_of(it), [&](std::string_view text) { return check_measure(text, scope); }));

  std::vector<std::uint8_t> visits(measures.size());
  for (std::size_t i = 0; i < measures.size(); ++i) {
    if (!has_cycle(i, visits)) continue;
    faults.add(text_of(settings.measures[i]).key, "it reads itself, or measures that read each other");
    return;
  }
}

// A depth-first search. A visit is 1 while it lasts, and then 2.
bool Rulebook::has_cycle(std::size_t measure, std::vector<std::uint8_t>& visits) const {
  if (visits[measure] != 0) return visits[measure] == 1;
  visits[measure] = 1;
  const bool is_found = std::ranges::any_of(measures[measure].result.globals_read, [&](std::uint32_t global) {
    return global >= first_measure() && has_cycle(global - first_measure(), visits);
  });
  visits[measure] = 2;
  return is_found;
}

std::size_t Rulebook::stage_count() const {
  std::size_t count = 0;
  for (const SpeciesCode& it : species) count = std::max(count, it.stages.size());
  return count;
}

bool Rulebook::reads(std::uint32_t global, bool in_a_tick) const {
  const auto is_read_by = [&](const language::Program& it) { return has(it.globals_read, global); };
  const auto is_read_in = [&](const SpeciesCode& it) {
    return std::ranges::any_of(it.stages, is_read_by) || (!in_a_tick && is_read_by(it.start));
  };
  if (std::ranges::any_of(species, is_read_in) || std::ranges::any_of(cell_stages, is_read_by)) return true;
  return !in_a_tick && (is_read_by(cell_start) ||
                        std::ranges::any_of(measures, is_read_by, &language::MeasureProgram::result));
}

void Rulebook::set_globals(std::vector<double>& values, std::uint64_t tick, double dt, Dice draws,
                           std::span<const double> measured) const {
  values.assign({draws.unit(), static_cast<double>(tick), static_cast<double>(tick) * dt});
  values.insert(values.end(), parameters.begin(), parameters.end());
  values.insert(values.end(), measured.begin(), measured.end());
  values.resize(first_measure() + measures.size(), std::numeric_limits<double>::quiet_NaN());
}

Senses senses_in(const language::Program& program) {
  const auto reads = [&](std::uint32_t first, std::uint32_t end) {
    return std::ranges::any_of(program.variables_read,
                               [&](std::uint32_t it) { return it >= first && it < end; });
  };
  using namespace variables;
  return {reads(first_sense, first_threat_sense), reads(first_threat_sense, first_kin_sense),
          reads(first_kin_sense, first_whisker), reads(first_whisker, first_state)};
}

}  // namespace loam
