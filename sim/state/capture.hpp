#pragma once

#include <vector>

#include "core/clock.hpp"
#include "loam/events.hpp"
#include "sim/state/world_state.hpp"

// From a running world to a WorldState and back, by the declarations of its fields.
namespace loam {

class FieldStore;
class Life;
class Terrain;
struct LifeTotals;

// A running world. A layer that it lacks is null.
struct Layers {
  const Settings& settings;
  const Clock& clock;
  const Life* life;
  const Terrain* terrain;
  const FieldStore* fields;
};

// Every field that such a world has, with one row that holds its default.
WorldState default_state(const Settings& settings);

// The sections that are on. It leaves the controller's name to the caller.
WorldState capture(const Layers& layers);

// Into new layers, whose clock is set. The state must fit. Throws InputError for ids that do not ascend and
// values that do not exist, but checks no other invariant, and leaves the food to be indexed.
void restore(const WorldState& state, Life& life);
void restore(const WorldState& state, Terrain& terrain);
void restore(const WorldState& state, FieldStore& fields);

// Of a state with organisms.
LifeTotals totals_of(const WorldState& state);
void replace_totals(const LifeTotals& totals, WorldState& state);
std::vector<Event> events_of(const WorldState& state);

}  // namespace loam
