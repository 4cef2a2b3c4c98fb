// The k-th stage of every species' rules, in which all act at once.
//
// A program with groups runs in the order of places, where neighbors share their candidates, and leaves its
// outputs with each organism's block. Any other runs straight on a block's columns. Each block then stores
// what its own organisms assigned, and hands on their actions.

#pragma once

#include <optional>
#include <vector>

#include "jobs/task_graph.hpp"
#include "sim/organisms/decision.hpp"
#include "sim/organisms/sensing.hpp"
#include "sim/organisms/stages/actions.hpp"
#include "sim/organisms/stages/emissions.hpp"

namespace loam {

class Stage {
 public:
  // `measures` has those that rules read, as the tick began. The fields may be null.
  Stage(Life& life, const Settings& settings, Fields* fields, std::size_t number, KernelChoice choice,
        const std::vector<double>& measures);

  jobs::TaskGraph::Node add_phases(jobs::TaskGraph& graph, jobs::TaskGraph::Node last);

  std::uint64_t held_bytes() const;

 private:
  // Some organisms whose places follow each other.
  struct Run {
    const Neighborhood::Source* source;
    std::uint32_t first;
    std::uint32_t count;
  };

  // Of a block that acts in this stage.
  std::optional<Routine> routine_of(const Population& population) const;
  Context context() const { return {globals_, life_.grid, &neighborhood_}; }
  double usual_radius();

  void begin();
  void sense(std::size_t job);
  void publish(std::size_t job, Runner& runner);
  std::size_t plan_runs();
  void run_among_neighbors(const Run& run, Runner& runner);
  std::size_t plan_applying();
  void apply(std::size_t job, Runner& runner);
  void store(std::size_t job, const language::Program& program, Runner::Outputs outputs);
  void raise_failure() const;
  std::size_t plan_records();
  jobs::TaskGraph::Node add_action_phases(jobs::TaskGraph& graph, jobs::TaskGraph::Node last);

  Life& life_;
  std::size_t number_;
  const std::vector<double>& measures_;
  language::CompiledStage compiled_;
  std::vector<double> globals_;
  std::vector<SpeciesBlock> blocks_;  // By species, each with its newborn.
  std::vector<SpeciesBlock> adults_;

  std::vector<SpeciesPlan> plans_;
  std::optional<Sensing> sensing_;  // If a program reads a sense.
  const std::optional<Controller> no_controller_;
  Decision decision_;

  Neighborhood neighborhood_;
  double usual_radius_ = 0;
  List<Run> runs_;
  std::size_t result_size_ = 0;
  HugeVector<double> results_;  // For each block, by the places of what it indexed: a lane, and its outputs.
  std::vector<Runner> runners_;
  bool has_failed_ = false;
  Journals journals_;
  Actions actions_;
  std::optional<Emissions> emissions_;
};

}  // namespace loam
