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
  FIELD(habitat, std::uint64_t, cells_dug)

struct MetricsFields {
  LOAM_FOR_EACH_FIELD(LOAM_METRICS_FIELDS)
};
static_assert(LOAM_FIELD_COUNT(LOAM_METRICS_FIELDS) == member_count<Metrics>(),
              "list each member of Metrics above");

}  // namespace loam
