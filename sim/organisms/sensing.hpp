#pragma once

#include <deque>
#include <optional>
#include <span>
#include <vector>

#include "core/list.hpp"
#include "jobs/task_graph.hpp"
#include "sim/organisms/life.hpp"
#include "sim/organisms/senses/bearings.hpp"
#include "sim/organisms/senses/cell_search.hpp"
#include "sim/organisms/senses/kin.hpp"
#include "sim/organisms/senses/niche.hpp"
#include "sim/organisms/senses/percepts.hpp"
#include "sim/organisms/senses/place_index.hpp"
#include "sim/organisms/systems/perception.hpp"

namespace loam {

// The senses of all species. Organisms sense each other in the order of places, in which neighbors share
// their candidates. Each leaves the result with its block, which senses the rest by itself.
//
// A species that senses no other organism, and that none senses or hunts, is never sorted.
class Sensing {
 public:
  Sensing(Life& life, std::span<const Niche> niches, KernelChoice choice);

  // The steps, in order. The phases, if any are needed, post and sort these troops and let them look around.
  void begin_tick();
  jobs::TaskGraph::Node add_phases(jobs::TaskGraph& graph, jobs::TaskGraph::Node last,
                                   const List<Troop>& troops);
  void perceive(const Troop& troop, Percepts& percepts) const;

  // Once the hunted have moved, they are posted and sorted again.
  void post_prey(const Troop& troop);
  std::size_t plan_sorting_prey();
  void sort(std::size_t job);
  const PlaceIndex& index_of(std::size_t species) const { return species_[species].index; }

  std::uint64_t held_bytes() const;

 private:
  // The nearest prey or enemy of one organism.
  struct Encounter {
    Point offset;  // `nowhere` if there is none.
    double recession;
    std::size_t lane;  // The observer's.
  };

  struct OfSpecies {
    PlaceIndex index;
    bool is_placed = false;               // Before anybody moves.
    double sought_within = out_of_sight;  // The shortest sight with which others look for it.
    HugeVector<Vectors> ahead;            // The unit headings that each block posted, if it senses kin.
    // For each block, by the places of what it posted.
    HugeVector<Column<kin::Sums>> kin;
    HugeVector<Column<Encounter>> prey, enemies;
  };

  struct Job {
    std::size_t species;
    std::size_t part;
  };

  template <class Count>
  std::size_t plan(Count parts_of);
  void post(const Troop& troop);
  std::size_t plan_sorting();
  std::size_t plan_looking();
  void look_around(std::size_t job);
  double strip_height(std::size_t species) const;
  Encounter meet(const Population& population, const Placed& observer, std::span<const std::size_t> species,
                 bool is_chased) const;
  void see_food(const Troop& troop, Sightings& meal) const;
  void see_cells(const Troop& troop, const Kinds& kinds, Sightings& sightings) const;
  void see_meals(const Troop& troop, Percepts& percepts) const;
  void see_threats(const Troop& troop, Sightings& threat) const;
  void see_kin(const Troop& troop, Percepts& percepts) const;

  Life& life_;
  std::span<const Niche> niches_;
  Kernel kernel_;
  perception::Look* look_for_food_;
  cell_search::Nearest* nearest_cell_;
  kin::Sense* sense_kin_;
  bearings::Face* face_;
  std::deque<OfSpecies> species_;
  bool has_observers_ = false;
  Dice lots_{0};
  List<Job> jobs_;
};

}  // namespace loam
