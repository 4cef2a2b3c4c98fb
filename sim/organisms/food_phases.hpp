#pragma once

#include <optional>
#include <vector>

#include "core/list.hpp"
#include "sim/organisms/life.hpp"
#include "sim/organisms/scouting.hpp"

namespace loam {

// The phases that bring food and close its gaps. They are the same with species and without.
class FoodPhases {
 public:
  explicit FoodPhases(Life& life);

  // In order. Those that take a job are parallel, and a plan counts the jobs of the next.
  std::size_t plan_scouting();  // Only in terrain.
  void scout(std::size_t job) { scouts_->scout(job); }
  void sow();
  std::size_t plan_placing();
  void place(std::size_t job);
  void announce() const;  // Only for a listener.
  // It makes room in the log for the food's events, and for so many that follow them.
  std::size_t plan_records(std::uint64_t following);
  void record(std::size_t job) const;
  std::size_t plan_compaction();
  void compact(std::size_t job);
  void finish();

  std::uint64_t held_bytes() const {
    return resident_bytes_of(places_, spoiled_, blocks_) + (scouts_ ? scouts_->held_bytes() : 0);
  }

 private:
  Slot take_due();
  std::size_t event_count() const { return spoiled_.size() + (crop_.end - crop_.first); }
  Event event(std::size_t index) const;

  Life& life_;
  environment::Sources sources_;
  std::optional<Scouts> scouts_;  // In terrain, like the next two.
  List<Point> places_;
  List<Slot> spoiled_;
  environment::Crop crop_;
  std::size_t growing_jobs_ = 0;
  std::uint64_t events_after_ = 0;
  bool is_compacting_ = false;
  List<OrganismBlock*> blocks_;  // While compacting.
};

}  // namespace loam
