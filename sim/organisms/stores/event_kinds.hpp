#pragma once

#include <cstdint>
#include <string_view>

#include "loam/events.hpp"

// What each type and cause of event means. No switch over them has a default, so the compiler names every
// place that a new one needs.
namespace loam {

constexpr std::string_view name_of(EventType type) {
  switch (type) {
    case EventType::resource_spawned: return "resource-spawned";
    case EventType::organism_moved: return "organism-moved";
    case EventType::resource_consumed: return "resource-consumed";
    case EventType::energy_changed: return "energy-changed";
    case EventType::organism_born: return "organism-born";
    case EventType::organism_died: return "organism-died";
    case EventType::resource_lost: return "resource-lost";
    case EventType::cell_dug: return "cell-dug";
    case EventType::cell_consumed: return "cell-consumed";
    case EventType::prey_consumed: return "prey-consumed";
  }
  return "";
}

struct CauseFacts {
  std::string_view name;
  std::uint64_t Metrics::* deaths = nullptr;  // Its counter, if organisms die of it.
  std::string_view fate;                      // As in "12 starved".
};

constexpr CauseFacts facts_of(Cause cause) {
  switch (cause) {
    case Cause::none: return {"none"};
    case Cause::consumption: return {"consumption"};
    case Cause::metabolism: return {"metabolism"};
    case Cause::starvation: return {"starvation", &Metrics::deaths_by_starvation, "starved"};
    case Cause::age: return {"age", &Metrics::deaths_by_age, "died of age"};
    case Cause::hazard: return {"hazard", &Metrics::deaths_by_hazard, "died in hazards"};
    case Cause::burial: return {"burial", &Metrics::deaths_by_burial, "buried"};
    case Cause::predation: return {"predation", &Metrics::deaths_by_predation, "caught"};
    case Cause::edit: return {"edit", &Metrics::deaths_by_edit, "removed"};
    case Cause::rule: return {"rule", &Metrics::deaths_by_rule, "died by rule"};
  }
  return {};
}

// A byte from a file may be neither.
constexpr bool is_known(EventType type) { return !name_of(type).empty(); }
constexpr bool is_known(Cause cause) { return !facts_of(cause).name.empty(); }

template <class Visit>
void for_each_cause_of_death(Visit visit) {
  for (std::uint8_t number = 0; is_known(Cause{number}); ++number) {
    if (const CauseFacts facts = facts_of(Cause{number}); facts.deaths != nullptr) visit(facts);
  }
}

inline std::uint64_t deaths_in(const Metrics& metrics) {
  std::uint64_t deaths = 0;
  for_each_cause_of_death([&](const CauseFacts& cause) { deaths += metrics.*cause.deaths; });
  return deaths;
}

}  // namespace loam
