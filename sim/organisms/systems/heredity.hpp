#pragma once

#include <span>
#include <vector>

#include "sim/organisms/stores/population.hpp"

// What a new organism inherits or is given. Its id must be set, and its brain starts without a memory.
//
// A mutation is as likely as its reverse, and one that would leave the range does not happen. So without
// selection nothing drifts one way or piles up at a bound.
namespace loam::heredity {

// Each gene is uniform in (-1, 1).
void draw_genes(Population& population, RowRef newcomer);
// Each is from -1 to 1.
void give_genes(Population& population, RowRef newcomer, std::span<const double> genes);
struct Individual {
  Population& population;
  RowRef row;

  EntityId id() const { return population.organisms.blocks()[row.block].id[row.lane]; }
};

// State from the parent, and each gene from it or its mate, which may be itself. In a neutral control, genes
// are not inherited but drawn.
void pass_on(const Individual& parent, const Individual& mate, const Individual& child);
// That, and mutated traits, to the child of a division.
void inherit(Population& population, RowRef parent, RowRef child);

std::vector<double> genes_of(const Population& population, RowRef ref);

}  // namespace loam::heredity
