#pragma once

#include <cstdint>
#include <vector>

#include "sim/organisms/stores/food.hpp"
#include "sim/organisms/stores/organism_store.hpp"

// Queries for a library's users. Results are by (distance, id).
namespace loam {

std::vector<Resource> resources_near(const Food& food, Point center, double radius);

// No system asks where organisms are, so this index is only built when a user does.
class OrganismIndex {
 public:
  // Every tick and every edit that adds an organism moves one of these.
  struct Moment {
    std::uint64_t tick = 0;
    EntityId next_id = no_entity;

    friend bool operator==(Moment, Moment) = default;
  };

  OrganismIndex(double width, double height) : width_(width), height_(height) {}

  std::vector<Organism> near(const OrganismStore& organisms, Moment now, Point center, double radius);

 private:
  struct Entry {
    std::uint32_t block;
    std::uint32_t lane;
  };

  void build(const OrganismStore& organisms);
  std::size_t line_of(double coordinate, std::size_t lines) const;

  double width_;
  double height_;
  Moment built_at_;
  double side_ = 0;
  std::size_t columns_ = 0;
  std::size_t rows_ = 0;
  std::vector<std::uint32_t> starts_;  // Of each cell's entries.
  std::vector<Entry> entries_;
};

}  // namespace loam
