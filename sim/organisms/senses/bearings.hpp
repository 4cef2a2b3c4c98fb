#pragma once

#include <cstddef>

#include "sim/organisms/stores/column.hpp"
#include "sim/settings/kernel_choice.hpp"

// Between angles and vectors.
namespace loam::bearings {

// The unit vector of each heading.
using Face = void(std::size_t count, Reads heading, Vectors& ahead);
Face* face(KernelChoice choice);

// The turn that would face along each vector, or 0 for one without length.
using Measure = void(std::size_t count, Reads heading, const Vectors& vectors, Writes bearing);
Measure* measure(KernelChoice choice);

}  // namespace loam::bearings
