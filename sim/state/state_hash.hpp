#pragma once

#include <string>

#include "core/field_io.hpp"
#include "sim/state/capture.hpp"

// docs/determinism.md lays out the stream that these hash. Each throws SimulationError for a number that is
// not finite.
namespace loam {

std::string state_hash(const Layers& layers);
// Of one layer, which the world must have.
std::string life_hash(const Layers& layers);
std::string terrain_hash(const Layers& layers);
// Of the part of the organism layer that CodeByBryant/Evo also has.
std::string kernel_hash(const Layers& layers);

// How a field that is hashed as declared enters the stream.
void hash_declared(const SavedField& field, const Settings& settings, FieldWriter& out);

}  // namespace loam
