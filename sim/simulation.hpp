#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/isa.hpp"
#include "jobs/task_graph.hpp"
#include "loam/world.hpp"
#include "sim/clock.hpp"

namespace loam {

class Terrain;

// What a World is behind its public face. Tests, studies and the command line may use it directly.
class Simulation {
 public:
  Simulation(Settings given, Options how, jobs::Schedule schedule = jobs::Schedule::normal,
             std::uint64_t schedule_seed = 0);
  ~Simulation();

  static Simulation& of(World& world) { return *world.simulation_; }
  static const Simulation& of(const World& world) { return *world.simulation_; }

  void step();
  void run(std::uint64_t ticks);

  std::string state_hash() const;
  std::vector<Violation> validate() const;
  Snapshot snapshot() const;
  Work work() const;

  const Settings settings;
  const Options options;
  const Isa isa;
  Clock clock;
  jobs::Executor executor;
  std::unique_ptr<Terrain> terrain;  // Null without that layer.
  jobs::TaskGraph graph{executor};

 private:
  void build_tick();
  bool worth_sharing() const;

  bool tick_unfinished_ = false;
};

}  // namespace loam
