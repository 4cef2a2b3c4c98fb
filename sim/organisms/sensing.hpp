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
#include "sim/organisms/senses/nearest_guess.hpp"
#include "sim/organisms/senses/percepts.hpp"
#include "sim/organisms/senses/place_index.hpp"
#include "sim/organisms/senses/species_plan.hpp"

namespace loam {

// The senses of all species. Organisms sense each other in the order of places, in which neighbors share
// their candidates. Each leaves the result with its block, which senses the rest by itself.
//
// A species that senses no other organism, and that none senses or hunts, is never sorted.
class Sensing {
 public:
  Sensing(Life& life, std::span<const SpeciesPlan> plans, KernelChoice choice);

  // The steps, in order. The phases, if any are needed, index and sort these blocks and let them look around.
  void begin_tick();
  jobs::TaskGraph::Node add_phases(jobs::TaskGraph& graph, jobs::TaskGraph::Node last,
                                   const std::vector<SpeciesBlock>& blocks);
  void perceive(const SpeciesBlock& block, Percepts& percepts) const;

  // Once the hunted have moved, they are indexed and sorted again.
  void index_prey(const SpeciesBlock& block);
  std::size_t plan_sorting_prey();
  void sort(std::size_t job, std::size_t worker);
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
    HugeVector<Vectors> ahead;            // The unit headings that each block indexed, if it senses kin.
    // For each block, by the places of what it indexed.
    HugeVector<Column<kin::Sums>> kin;
    HugeVector<Column<Encounter>> prey, enemies;
  };

  struct Job {
    std::size_t species;
    std::size_t part;
  };

  template <class Count>
  std::size_t plan(Count parts_of);
  void index_block(const SpeciesBlock& block);
  std::size_t plan_sorting();
  std::size_t observers_per_job(const PlaceIndex& index) const;
  std::size_t plan_looking();
  void look_around(std::size_t job);
  double strip_height(std::size_t species) const;
  void meet(const PlaceIndex& own, std::span<const IndexEntry> observers,
            std::span<const std::size_t> species, bool is_chased, std::span<Column<Encounter>> results) const;
  void see_food(const SpeciesBlock& block, Sightings& meal) const;
  void see_cells(const SpeciesBlock& block, const Targets& targets, Sightings& sightings) const;
  void see_meals(const SpeciesBlock& block, Percepts& percepts) const;
  void see_threats(const SpeciesBlock& block, Sightings& threat) const;
  void see_kin(const SpeciesBlock& block, Percepts& percepts) const;

  Life& life_;
  std::span<const SpeciesPlan> plans_;
  Kernel kernel_;
  FoodKernels food_kernels_;
  cell_search::Nearest* nearest_cell_;
  nearest_guess::Make* guess_nearest_;
  kin::Sense* sense_kin_;
  bearings::Face* face_;
  std::deque<OfSpecies> species_;
  bool has_observers_ = false;
  Dice priorities_{0};
  List<Job> jobs_;
};

}  // namespace loam
