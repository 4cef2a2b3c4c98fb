#pragma once

#include <cstdint>
#include <functional>

namespace loam {

/// Organisms and resources share one counter, which never reuses a value.
using EntityId = std::uint64_t;
inline constexpr EntityId no_entity = ~EntityId{0};

struct Point {
  double x = 0;
  double y = 0;

  friend bool operator==(const Point&, const Point&) = default;
};

enum class EventType : std::uint8_t {
  resource_spawned,
  organism_moved,
  resource_consumed,
  energy_changed,
  organism_born,
  organism_died,
  resource_lost,
  cell_dug,
  cell_consumed,
  prey_consumed,
};

/// Why energy changed, an organism died or a resource was lost. `edit` is the program's own doing.
enum class Cause : std::uint8_t {
  none,
  consumption,
  metabolism,
  starvation,
  age,
  hazard,
  burial,
  predation,
  edit,
  rule
};

/// Something that happened to an organism or a resource. Members that a type does not name keep their
/// defaults.
struct Event {
  EventType type{};
  Cause cause = Cause::none;  ///< energy_changed, organism_died, resource_lost.
  std::uint64_t tick = 0;
  EntityId organism = no_entity;
  EntityId resource = no_entity;  ///< The resource_ types. prey_consumed: the victim.
  EntityId parent = no_entity;    ///< organism_born, unless it is a founder.
  Point position{};               ///< All but energy_changed. For organism_moved, where to.
  Point from{};                   ///< organism_moved.
  double amount = 0;              ///< cell_dug: its cost. The _consumed types: what the meal held,
  double gained = 0;              ///< what the organism took of it,
  double wasted = 0;              ///< and the rest.
  double previous = 0;            ///< energy_changed.
  double current = 0;             ///< energy_changed.
  EntityId hunter = no_entity;    ///< organism_died, of predation.
  std::uint8_t species = 0;       ///< That of `organism`: an index into the settings' species.
  EntityId mate = no_entity;      ///< organism_born, if it has a second parent.

  friend bool operator==(const Event&, const Event&) = default;
};

/// Hears every event in order, one call at a time, though not always on the same thread.
using EventListener = std::function<void(const Event&)>;

/// Totals since creation, derived from the events alone.
struct Metrics {
  std::uint64_t organisms_born = 0;
  std::uint64_t deaths_by_starvation = 0;
  std::uint64_t deaths_by_age = 0;
  std::uint64_t resources_spawned = 0;
  std::uint64_t resources_consumed = 0;
  double energy_consumed = 0;
  double energy_wasted = 0;
  // These stay 0 without terrain.
  std::uint64_t deaths_by_hazard = 0;
  std::uint64_t deaths_by_burial = 0;
  std::uint64_t resources_lost = 0;  ///< Spoiled to make room for new ones.
  std::uint64_t cells_dug = 0;
  // These stay 0 without species.
  std::uint64_t deaths_by_predation = 0;
  std::uint64_t prey_consumed = 0;
  std::uint64_t cells_consumed = 0;

  std::uint64_t deaths_by_edit = 0;     ///< By World::remove_organisms.
  std::uint64_t resources_removed = 0;  ///< By World::remove_resources.
  std::uint64_t deaths_by_rule = 0;     ///< By die().

  friend bool operator==(const Metrics&, const Metrics&) = default;
};

}  // namespace loam
