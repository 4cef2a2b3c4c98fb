#pragma once

#include <optional>
#include <vector>

#include "sim/organisms/life.hpp"
#include "sim/organisms/stores/occupancy.hpp"

namespace loam {

// Readies founders to join a world: gives an exclusive one its cell, and runs their `start`.
class Starter {
 public:
  // It knows where the living stand now, and where its own founders will.
  explicit Starter(const Life& life);

  // Whether an exclusive founder cannot be put there.
  bool is_taken(const Population& population, Point place) const;

  // The founder has its id and a place that is not taken. If `start` puts it where it cannot be, that runs
  // again with other draws, after `place_again`. Throws SimulationError if it fails, or never finds a place.
  Founder ready(const Population& population, OrganismRow row, FunctionRef<Point()> place_again);

 private:
  void run_start(const Population& population, Founder& founder, int attempt);

  const Life& life_;
  std::optional<Occupancy> lattice_;
  std::vector<double> globals_;
  std::vector<double> outputs_;
};

}  // namespace loam
