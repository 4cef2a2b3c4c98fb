#pragma once

#include <cstdint>
#include <vector>

#include "sim/organisms/ecosystem.hpp"

// Queries for a library's users. Results are by (distance, id).
namespace loam {

std::vector<Resource> resources_near(const Food& food, Point center, double radius);

// No system asks where organisms are, so this index is only built when a user does.
class OrganismIndex {
 public:
  std::vector<Organism> near(const Ecosystem& world, Point center, double radius);

 private:
  struct Entry {
    std::uint32_t block;
    std::uint32_t lane;
  };

  void build(const Ecosystem& world);
  std::size_t line_of(double coordinate, std::size_t lines) const;

  // Every tick and every edit that adds an organism moves one of these.
  std::uint64_t tick_ = 0;
  EntityId next_id_ = no_entity;
  double side_ = 0;
  std::size_t columns_ = 0;
  std::size_t rows_ = 0;
  std::vector<std::uint32_t> starts_;  // Of each cell's entries.
  std::vector<Entry> entries_;
};

}  // namespace loam
