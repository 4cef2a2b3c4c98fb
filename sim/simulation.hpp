#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/clock.hpp"
#include "core/isa.hpp"
#include "jobs/task_graph.hpp"
#include "jobs/thread_tuner.hpp"
#include "loam/world.hpp"
#include "sim/settings/rulebook.hpp"
#include "sim/state/capture.hpp"

namespace loam {

class Fields;
struct GridView;
class MeasureQuery;
class Measures;
class Phases;
class SenseQuery;
class Stage;

// Options, with what only the project's own tools may choose.
struct Setup {
  Options options;
  std::optional<Controller> controller;
  jobs::Schedule schedule = jobs::Schedule::normal;
  std::uint64_t schedule_seed = 0;
  std::size_t block_size = 0;  // Organisms in a job, up to block_capacity. 0 means the usual.
  std::vector<int> cpus;
  std::optional<jobs::Grain> grain;
};

// What a World is behind its public face. Tests, studies and the command line may use it directly.
class Simulation {
 public:
  // Throws InputError if the settings are not allowed, or the state does not fit them.
  Simulation(const Origin& origin, const Setup& setup);
  ~Simulation();

  static World start(const Origin& origin, const Setup& setup = {});
  static Simulation& of(World& world) { return *world.simulation_; }
  static const Simulation& of(const World& world) { return *world.simulation_; }

  void step();
  // Makes a tick or an edit. If that throws, the world is left half changed, and cannot go on.
  void change(FunctionRef<void()> work);
  // Throws SimulationError if a change stopped halfway.
  void require_whole() const;
  // The same, and throws InputError if there is no organism layer.
  Life& require_life() const;

  // Whether ticks take all threads at present.
  bool shares() const { return tuner_.is_shared(); }

  Origin saved() const;
  std::vector<Violation> validate() const;
  // The resident memory of the stores and lists that grow with what the world holds and does.
  std::uint64_t held_bytes() const;

  // What fields, cell rules and the measures that rules read have cost so far, in the measure of CellWork.
  std::uint64_t cell_operations() const;

  Layers layers() const;

  const std::shared_ptr<const Settings> identity;  // No other world has this copy.
  const Settings& settings = *identity;
  std::shared_ptr<const Settings> present_settings = identity;  // With the parameters as they are now.
  Rulebook rulebook{settings};
  const Options options;
  const std::optional<Controller> controller;
  const Isa isa;
  Clock clock;
  jobs::Executor executor;
  std::unique_ptr<Terrain> terrain;  // Each is null without that layer.
  std::unique_ptr<Fields> fields;    // Also where there are only cell rules.
  std::unique_ptr<GridView> grid;    // Never null.
  std::unique_ptr<Life> life;
  jobs::TaskGraph graph{executor};
  std::vector<std::shared_ptr<SenseQuery>>
      sense_queries;  // For each species, that of its last World::observe.
  std::shared_ptr<MeasureQuery> measure_query;
  std::optional<Fork> fork;
  std::optional<EditProgress> edits;
  std::uint32_t restored_rules = terrain_rules;  // Those of the checkpoint that it started from.

 private:
  void create();
  void restore(const WorldState& state);
  void build_tick();
  std::size_t load() const;

  jobs::ThreadTuner tuner_;
  std::unique_ptr<Measures> measures_;  // Those that stages read.
  std::vector<std::unique_ptr<Stage>> stages_;
  std::unique_ptr<Phases> phases_;
  bool is_whole_ = true;
};

// Opens a checkpoint that needs a controller, for a caller that only looks at the world. Empty if it needs
// none. It fails in a tick.
std::optional<Controller> stand_in_for(const Origin& origin);

// Of a saved world.
std::string hash_of(const Origin& saved);

// "invariant: detail", each on a line of its own after a line break.
std::string describe(const std::vector<Violation>& violations);

}  // namespace loam
