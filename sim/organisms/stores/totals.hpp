#pragma once

#include <cstdint>
#include <optional>

#include "core/random_stream.hpp"
#include "loam/events.hpp"
#include "sim/organisms/stores/energy_ledger.hpp"
#include "sim/settings/sections.hpp"

namespace loam {

#define LOAM_TOTALS_FIELDS(FIELD)                                 \
  FIELD(organisms, EntityId, next_id)                             \
  FIELD(organisms, RandomStream, world_stream)                    \
  FIELD(organisms, RandomStream, environment_stream)              \
  FIELD(organisms, double, spawn_carry)                           \
  FIELD(organisms, std::optional<std::uint64_t>, extinction_tick) \
  FIELD(organisms, std::uint64_t, events_emitted)

// All that the organism layer remembers apart from its organisms, resources and retained events.
struct LifeTotals {
  LOAM_FIELDS(LOAM_TOTALS_FIELDS)  // NOLINT(readability-redundant-member-init): the macro clears every type.

  Metrics metrics;
  EnergyLedger ledger;
};

// Metrics is public, so its header spells the members out.
#define LOAM_METRICS_FIELDS(FIELD)                      \
  FIELD(organisms, std::uint64_t, organisms_born)       \
  FIELD(organisms, std::uint64_t, deaths_by_starvation) \
  FIELD(organisms, std::uint64_t, deaths_by_age)        \
  FIELD(organisms, std::uint64_t, resources_spawned)    \
  FIELD(organisms, std::uint64_t, resources_consumed)   \
  FIELD(organisms, double, energy_consumed)             \
  FIELD(organisms, double, energy_wasted)               \
  FIELD(habitat, std::uint64_t, deaths_by_hazard)       \
  FIELD(habitat, std::uint64_t, deaths_by_burial)       \
  FIELD(habitat, std::uint64_t, resources_lost)         \
  FIELD(habitat, std::uint64_t, cells_dug)              \
  FIELD(species, std::uint64_t, deaths_by_predation)    \
  FIELD(species, std::uint64_t, prey_consumed)          \
  FIELD(grazing, std::uint64_t, cells_consumed)         \
  FIELD(edits, std::uint64_t, deaths_by_edit)           \
  FIELD(removals, std::uint64_t, resources_removed)     \
  FIELD(rules, std::uint64_t, deaths_by_rule)

struct MetricsFields {
  LOAM_FOR_EACH_FIELD(LOAM_METRICS_FIELDS)
};
static_assert(LOAM_FIELD_COUNT(LOAM_METRICS_FIELDS) == member_count<Metrics>(),
              "list each member of Metrics above");

inline void add(Metrics& sum, const Metrics& more) {
  MetricsFields::for_each_field([](FieldId /*id*/, auto& total, auto gain) { total += gain; }, sum, more);
}

// What a world with species remembers of each.
struct SpeciesTotals {
  std::uint64_t founders = 0;
  Metrics metrics;

  static void for_each_field(auto&& visit, auto& totals) {
    visit(FieldId{section_named("species"), "founders"}, totals.founders);
    MetricsFields::for_each_field(visit, totals.metrics);
  }
};

}  // namespace loam
