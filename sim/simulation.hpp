#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/field_writer.hpp"
#include "core/isa.hpp"
#include "jobs/task_graph.hpp"
#include "loam/world.hpp"
#include "sim/clock.hpp"
#include "sim/origin.hpp"

namespace loam {

class Life;
class Terrain;

// Options, with what only the project's own tools may choose.
struct Setup {
  Options options;
  std::optional<Controller> controller;
  jobs::Schedule schedule = jobs::Schedule::normal;
  std::uint64_t schedule_seed = 0;
  std::size_t block_size = 0;  // Organisms in a job, up to block_capacity. 0 means the usual.
  std::vector<int> cpus;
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

  Origin saved() const;
  std::vector<Violation> validate() const;
  // The resident memory of the stores and lists that grow with what the world holds and does.
  std::uint64_t held_bytes() const;

  // The state hash covers both layers. These give the hash of one, which the world must have.
  std::string state_hash() const;
  std::string life_hash() const;
  std::string terrain_hash() const;
  // Of the sections that CodeByBryant/Evo also has.
  std::string kernel_hash() const;

  const Settings settings;
  const Options options;
  const Isa isa;
  const std::shared_ptr<const void> identity = std::make_shared<char>();  // No other world has it.
  Clock clock;
  jobs::Executor executor;
  std::unique_ptr<Terrain> terrain;  // Each is null without that layer.
  std::unique_ptr<Life> life;
  jobs::TaskGraph graph{executor};

 private:
  void create();
  void restore(const WorldState& state);
  void build_tick();
  bool worth_sharing() const;
  void write_opening(FieldWriter& out) const;

  bool is_whole_ = true;
};

// "invariant: detail", each on a line of its own after a line break.
std::string describe(const std::vector<Violation>& violations);

}  // namespace loam
