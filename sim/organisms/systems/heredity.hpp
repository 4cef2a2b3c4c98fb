#pragma once

#include <span>
#include <vector>

#include "sim/organisms/stores/population.hpp"

// The genome of a new organism, whose id must be set. Its brain starts without a memory.
namespace loam::heredity {

// Each gene is uniform in (-1, 1).
void draw_genes(Population& population, RowRef newcomer);
// Each is from -1 to 1.
void give_genes(Population& population, RowRef newcomer, std::span<const double> genes);
// Each moves by up to `reproduction.mutation`. In a neutral control nothing is inherited, and they are drawn.
void pass_on_genes(Population& population, RowRef parent, RowRef child);

std::vector<double> genes_of(const Population& population, RowRef ref);

}  // namespace loam::heredity
