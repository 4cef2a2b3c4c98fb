#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "sim/organisms/stores/food.hpp"
#include "sim/organisms/stores/organism_store.hpp"
#include "sim/organisms/stores/space.hpp"

// Queries for a library's users. Results are by (distance, id).
namespace loam {

std::vector<Resource> resources_near(const Food& food, const Space& space, Point center, double radius);

// Every tick and every edit moves one of these.
struct Moment {
  std::uint64_t tick = 0;
  std::uint64_t edits = 0;

  friend bool operator==(Moment, Moment) = default;
};

// Of all species at once. It is only built when a user asks.
class OrganismIndex {
 public:
  explicit OrganismIndex(const Space& space) : space_(space) {}

  std::vector<Organism> near(const OrganismStore& organisms, Moment now, Point center, double radius);

 private:
  struct Entry {
    std::uint32_t block;
    std::uint32_t lane;
  };

  void build(const OrganismStore& organisms);
  void search(const OrganismStore& organisms, Point center, double radius,
              std::vector<Organism>& found) const;
  std::size_t line_of(double coordinate, std::size_t lines) const;

  Space space_;
  std::optional<Moment> built_at_;
  double side_ = 0;
  std::size_t columns_ = 0;
  std::size_t rows_ = 0;
  std::vector<std::uint32_t> starts_;  // Of each cell's entries.
  std::vector<Entry> entries_;
};

}  // namespace loam
