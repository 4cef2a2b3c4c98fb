#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "loam/events.hpp"

namespace loam {

/// What a child inherits. Founders take theirs from the organism settings.
struct Traits {
  double speed = 0;      ///< max_speed.
  double sight = 0;      ///< sensor_radius.
  double turn_rate = 0;  ///< max_turn_rate.
  double wander = 0;     ///< wander_jitter.

  friend bool operator==(const Traits&, const Traits&) = default;
};

struct Organism {
  EntityId id = 0;
  double x = 0;
  double y = 0;
  double vx = 0;
  double vy = 0;
  double heading = 0;
  double age = 0;
  double energy = 0;
  Traits traits;
  std::uint64_t generation = 0;  ///< Founders are generation 0.
  std::uint8_t species = 0;      ///< An index into the settings' species. 0 if there are none.

  friend bool operator==(const Organism&, const Organism&) = default;
};

/// Where an organism comes from. No tick depends on it, so it is saved but not hashed. A checkpoint of 0.1.0
/// names no parents, and those who descend from its children have no known founder.
struct Ancestry {
  EntityId parent = no_entity;
  EntityId founder = no_entity;  ///< The ancestor of generation 0, which is its own founder.
  std::uint64_t born = 0;        ///< The tick.
  EntityId mate = no_entity;     ///< Its second parent.

  friend bool operator==(const Ancestry&, const Ancestry&) = default;
};

/// One name of the species' `state`, for some organisms by ascending id.
struct StateColumn {
  std::string name;
  bool is_boolean = false;
  std::uint64_t owners = 0;    ///< A bit for each species that has it.
  std::vector<double> values;  ///< 0 for organisms of the others.

  bool is_of(std::size_t species) const { return (owners >> species & 1) != 0; }

  friend bool operator==(const StateColumn&, const StateColumn&) = default;
};

struct Resource {
  EntityId id = 0;
  double x = 0;
  double y = 0;
  double remaining = 0;

  friend bool operator==(const Resource&, const Resource&) = default;
};

/// The organism layer in figures.
struct LifeSummary {
  std::uint64_t population = 0;
  std::uint64_t resources = 0;
  EntityId next_id = 0;
  double spawn_carry = 0;
  std::optional<std::uint64_t> extinction_tick;
  std::uint64_t events_emitted = 0;
  Metrics metrics;
};

/// The living organisms in figures. All 0 if there are none.
struct Census {
  double mean_generation = 0;
  std::uint64_t max_generation = 0;
  Traits mean;
  Traits spread;               ///< Standard deviations.
  std::uint64_t swimmers = 0;  ///< Those in a liquid.
};

/// One species in figures.
struct SpeciesSummary {
  std::uint64_t population = 0;
  std::uint64_t founders = 0;  ///< With those that were added later.
  Metrics metrics;             ///< Of the events that name one of its organisms.
};

/// The particle layer in figures.
struct TerrainSummary {
  std::vector<std::uint64_t> counts;  ///< Cells of each material, in the order of the settings' materials.
  std::uint64_t awake_chunks = 0;
  std::uint64_t settled_tick = 0;  ///< The last tick that changed a cell.
};

/// One field in figures.
struct FieldSummary {
  double least = 0;
  double mean = 0;
  double most = 0;
};

/// What this World object has done since it was made.
struct Work {
  std::uint64_t organism_ticks = 0;  ///< The population at the start of each tick, summed.
  std::uint64_t cell_moves = 0;
  std::uint64_t awake_chunk_ticks = 0;
  std::uint64_t cell_updates =
      0;  ///< The cells of the chunks that each pass of fields and cell rules visited.
};

/// A copy of everything in a world.
struct Snapshot {
  std::uint64_t tick = 0;
  std::vector<Organism> organisms;  ///< By ascending id.
  std::vector<Resource> resources;  ///< By ascending id.
  std::vector<std::uint8_t> cells;  ///< cells[y * width + x] is an index into the settings' materials.
  // NOLINTBEGIN(readability-redundant-member-init): so that leaving them out draws no warning.
  std::vector<StateColumn> state{};  ///< Of those organisms.
  std::vector<std::vector<float>>
      fields{};  ///< In the order of the settings' fields, and laid out as `cells`.
  // NOLINTEND(readability-redundant-member-init)

  friend bool operator==(const Snapshot&, const Snapshot&) = default;
};

/// A broken invariant.
struct Violation {
  std::string invariant;
  std::string detail;  ///< Names the organism, resource or cell, where there is one.
};

}  // namespace loam
