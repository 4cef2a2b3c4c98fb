#pragma once

#include "core/field_writer.hpp"
#include "sim/organisms/ecosystem.hpp"

// The organism layer's part of the canonical stream, which docs/determinism.md lays out. Both functions
// throw SimulationError for a number that is not finite.
namespace loam {

// What follows the header, the seed and the clock in the sections that CodeByBryant/Evo also has.
void write_kernel_sections(const Ecosystem& world, FieldWriter& out);
// All state that those leave out.
void write_life_extension(const Ecosystem& world, FieldWriter& out);

}  // namespace loam
