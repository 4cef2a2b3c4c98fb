#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/function_ref.hpp"
#include "core/list.hpp"
#include "sim/organisms/life.hpp"

namespace loam {

// The phases that bring food, record it and close its gaps.
class FoodSupply {
 public:
  // Gives the place of the tick's n-th new resource. A job asks for a run of them, in order.
  using Placer = FunctionRef<Point(std::size_t number)>;

  explicit FoodSupply(Life& life);

  // In order. Those that take a job are parallel, and a plan counts the jobs of the next.
  std::size_t plan_room_search();  // Only in terrain, where a resource may find no room and so get no id.
  void search_for_room(std::size_t job);
  std::size_t sow();  // Returns how many are new.
  std::size_t plan_placing();
  void place(std::size_t job);
  void place(std::size_t job, Placer placer);
  void announce() const;  // Only for a listener.
  // It makes room in the log for the food's events, and for so many that follow them.
  std::size_t plan_records(std::uint64_t following);
  void record(std::size_t job) const;
  std::size_t plan_compaction();
  void compact(std::size_t job);
  void finish();

  std::uint64_t held_bytes() const { return resident_bytes_of(finds_, places_, spoiled_, blocks_); }

 private:
  struct Find {
    std::optional<Point> place;
    bool is_in_patch;
  };

  Slot take_due();
  DiceStream draws_for(std::size_t number) const { return DiceStream(dice_.with(number)); }
  const Region* patch_at(double share) const;
  void gather_places();
  std::size_t event_count() const { return spoiled_.size() + (new_end_ - first_new_); }
  Event event(std::size_t index) const;

  Life& life_;
  std::vector<double> rates_until_;  // Of anywhere and then of each patch, with all earlier ones.
  Dice dice_{0};
  List<Find> finds_;  // In terrain, like the next two.
  List<Point> places_;
  List<Slot> spoiled_;
  Slot first_new_ = 0;
  Slot new_end_ = 0;
  std::size_t growing_jobs_ = 0;
  std::uint64_t events_after_ = 0;
  bool is_compacting_ = false;
  List<SpeciesBlock> blocks_;  // While compacting.
};

}  // namespace loam
