#pragma once

#include <deque>

#include "core/clock.hpp"
#include "jobs/task_graph.hpp"
#include "sim/fields/pass.hpp"
#include "sim/settings/rulebook.hpp"

namespace loam {

// The layer of fields and cell rules: its store, and the passes that a tick takes.
class Fields {
 public:
  // It starts as 0: create or restore it next. The terrain may be null.
  Fields(const Settings& settings, const Rulebook& rulebook, const Clock& clock, Terrain* terrain,
         KernelChoice choice, bool may_sleep, jobs::Executor& executor);
  // Throws InputError if `start` would fill more than the memory, and SimulationError if it fails.
  void create();

  // `measures` has those that rules read, as the tick began.
  jobs::TaskGraph::Node add_phases(jobs::TaskGraph& graph, jobs::TaskGraph::Node last,
                                   const std::vector<double>& measures);
  // Whether rules may change a material, and whether they have in this tick.
  bool may_transmute() const;
  bool has_transmuted() const { return transmuted_tick_ == clock_.tick; }

  // Whoever changes the store outside a pass says so. Jobs may at the same time.
  void announce(std::size_t field, const CellBox& box) const {
    shared_.announce(language::only_layer(layers::first_field) << field, box);
  }

  std::uint64_t awake_chunks() const;
  CellWork work() const;
  std::uint64_t held_bytes() const;

  FieldStore store;

 private:
  // A pass, and how a tick takes it.
  struct Step {
    std::string name;
    Pass* pass;
    std::size_t repeats = 1;
    std::optional<std::size_t> stage;
  };

  void plan_steps(KernelChoice choice);
  void set_globals(Pass& pass, std::optional<std::size_t> stage, std::span<const double> measures);
  void watch_terrain();
  void raise_failure(std::optional<std::size_t> stage) const;

  const Settings& settings_;
  const Rulebook& rulebook_;
  const Clock& clock_;
  Terrain* terrain_;
  jobs::Executor& executor_;
  GridView grid_;
  Pass::Shared shared_;
  std::deque<Pass> passes_;
  std::vector<Step> steps_;
  std::vector<double> globals_;

  PageVector<std::uint64_t> versions_seen_;  // Of the terrain's chunks.
  std::vector<int> awake_columns_;
  std::optional<std::uint64_t> transmuted_tick_;
};

}  // namespace loam
