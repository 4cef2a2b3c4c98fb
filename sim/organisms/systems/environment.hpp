#pragma once

#include "sim/organisms/ecosystem.hpp"

// System 1: new food. Creation is here too, since it places things in the same way.
namespace loam::environment {

// Throws InputError if the terrain has no room for them.
void populate(Ecosystem& world);
void spawn_food(Ecosystem& world);

// Both return the new id. A new resource is found by queries once index_food() has run.
EntityId add_resource(Ecosystem& world, Point position, double energy);
EntityId add_founder(Ecosystem& world, Point position, double heading, double energy);
void index_food(Ecosystem& world);

}  // namespace loam::environment
