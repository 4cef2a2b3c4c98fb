#pragma once

#include <span>
#include <vector>

#include "core/fixed_sum.hpp"
#include "sim/organisms/sensing.hpp"
#include "sim/organisms/stores/block_events.hpp"
#include "sim/organisms/systems/catching.hpp"
#include "sim/organisms/systems/contests.hpp"

namespace loam {

// Of all meals that came within its reach during the tick, each organism claims the one that now is nearest.
// The winners eat. A job is a block's number among those of all species.
class Feeding {
 public:
  Feeding(Life& life, const Settings& settings, std::span<const SpeciesPlan> plans, const Sensing& sensing,
          Contests& contests, KernelChoice choice);

  // The steps, in order. Those without a job are serial. Both spans must last for the tick.
  void begin_tick(std::span<const SpeciesBlock> blocks, std::span<const std::size_t> first_jobs);
  void note_paths(std::size_t job, std::span<const Waypoint> bent);
  void list_prey();  // Only hunters must wait for this, until everybody has moved.
  void claim(std::size_t job);
  void eat(std::size_t job, EnergyLedger& ledger, BlockEvents& events);
  void add_to_metrics();

  std::uint64_t held_bytes() const;

 private:
  class Choices;

  // In fixed point, so that they do not depend on where blocks end.
  struct Energies {
    FixedSum consumed, wasted;
  };

  struct alignas(64) Notes {
    Energies energies;
    double longest_stride = 0;  // If they are hunted.
    List<Contacts::value_type, 32> contacts;
  };

  static Energies no_energies(const Species& eater, const Settings& settings);
  void reach_for_food(const SpeciesBlock& block, const Paths& paths, Choices& choices) const;
  void reach_for_cells(const SpeciesBlock& block, const Paths& paths, Choices& choices) const;
  void strike(std::size_t job, Choices& choices);

  Life& life_;
  std::span<const SpeciesPlan> plans_;
  const Sensing& sensing_;
  Contests& contests_;
  Kernel kernel_;
  FoodKernels food_kernels_;
  cell_search::Nearest* nearest_cell_;
  std::vector<Energies> no_energies_;    // For each species,
  std::vector<std::vector<Prey>> prey_;  // and those that it hunts.
  std::span<const SpeciesBlock> blocks_;
  std::span<const std::size_t> first_jobs_;
  std::vector<std::span<const Waypoint>> bent_;  // For each job.
  std::vector<Notes> notes_;
};

}  // namespace loam
