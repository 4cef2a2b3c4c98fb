#pragma once

#include <vector>

#include "sim/organisms/ecosystem.hpp"

// System 7: organisms with enough energy divide.
namespace loam::reproduction {

struct Birth {
  std::size_t lane;
  EntityId parent;
  Organism child;  // All but its id.
};

void conceive(const Ecosystem& world, const OrganismBlock& block, std::vector<Birth>& births);

// Serial. Children get ids in the order of their parents, up to the cap. It leaves the list empty.
void deliver(Ecosystem& world, std::size_t block, std::vector<Birth>& births);

}  // namespace loam::reproduction
