#pragma once

#include "sim/organisms/ecosystem.hpp"

// System 1: new food. Creation is here too, since it places things in the same way.
namespace loam::environment {

// Throws InputError if the terrain has no room for them.
void populate(Ecosystem& world);

// A tick's new resources, in the slots from `first` on.
struct Crop {
  Slot first = 0;
  RandomStream stream;  // As it was before their places were drawn.
};

// The steps of a tick. The second is a job for each of the indexer's batches, and its stripes follow that.
Crop sow(Ecosystem& world);
void place(const Crop& crop, std::size_t job, const Ecosystem& world, Food& food);
void announce(const Crop& crop, Ecosystem& world);

// Edits between ticks.
void add_resource(Ecosystem& world, Point position);
void add_founder(Ecosystem& world, Point position, double heading);

// Indexes the resources from this slot on. If the grid does not suit the world, it indexes all anew.
void index_food(Ecosystem& world, Slot first);

}  // namespace loam::environment
