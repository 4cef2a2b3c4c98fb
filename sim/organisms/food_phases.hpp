#pragma once

#include <vector>

#include "sim/organisms/life.hpp"
#include "sim/organisms/systems/environment.hpp"

namespace loam {

// The phases that bring food and close its gaps. They are the same with species and without.
class FoodPhases {
 public:
  explicit FoodPhases(Life& life) : life_(life), sources_(life.rules.resources) {}

  void sow();
  void place(std::size_t job);
  // Serial. At least so many other events must follow at once.
  void record(std::uint64_t following);
  std::size_t plan_compaction();
  void compact(std::size_t job);
  void finish();

  std::uint64_t held_bytes() const { return resident_bytes_of(places_, spoiled_, blocks_); }

 private:
  Life& life_;
  environment::Sources sources_;
  std::vector<Point> places_;  // In terrain.
  std::vector<Slot> spoiled_;
  environment::Crop crop_;
  bool is_compacting_ = false;
  std::vector<OrganismBlock*> blocks_;  // While compacting.
};

}  // namespace loam
