#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "loam/controller.hpp"
#include "loam/error.hpp"
#include "loam/events.hpp"
#include "loam/frame.hpp"
#include "loam/settings.hpp"
#include "loam/snapshot.hpp"

namespace loam {

enum class Kernel : std::uint8_t { tuned, reference };

/// How a world is computed and watched. Nothing here changes a bit of its state.
struct Options {
  unsigned threads =
      0;  ///< 0 means the cores that the process may use, or those of the caller's oneTBB arena.
  Kernel kernel = Kernel::tuned;
  std::string isa;                   ///< An instruction set, such as "avx2". Empty means the best one.
  bool sleep = true;                 ///< Whether settled chunks are skipped.
  std::uint64_t validate_every = 0;  ///< If not 0, step() validates every so many ticks.
  EventListener on_event;            ///< Also hears the events of creation. It must not use the world.
};

/// What one reader of World::changed_chunks has seen.
class SeenChunks {
  friend class World;
  std::weak_ptr<const void> world_;
  std::vector<std::uint64_t> versions_;
};

/// An organism to add. What is left out is as in the founders of its species.
struct Newcomer {
  std::string species;  ///< Its name. If empty, the first.
  Point position;
  double heading = 0;
  std::optional<double> energy;  ///< From 0 to `max_energy`.
  std::optional<Traits> traits;  ///< Each from 0 to 1000 times the founders'.
  std::vector<double> genes;     ///< All of them, as World::genes_of gives them. If empty, they are random.
};

/// Gives a field one value in a rectangle of cells.
struct FieldFill {
  std::string field;
  int x = 0;
  int y = 0;
  int width = 1;
  int height = 1;
  double value = 0;  ///< Up to max_field_value in magnitude.
};

/// What the organisms of a species do in one tick. Each list has a number for each of them, by ascending id.
struct Orders {
  std::string species;                   ///< Its name. It may be empty in a world with no other.
  std::span<const double> turn, thrust;  ///< As in Steering.
};

/// Is told a block of organisms, and how many of their species come before it.
using Observer = std::function<void(const Perception& seen, std::size_t first_row)>;

class Simulation;

/// A running world. Use each from one thread at a time; different worlds are independent.
/// Views are valid until the next step or edit. Asking about a layer that is absent gives an empty answer.
/// If a rule fails, or a controller or listener throws, the tick or edit is left half done. From then on,
/// stepping, editing, saving, hashing, frame() and snapshot() throw SimulationError.
class World {
 public:
  /// Creates it at tick 0. Throws InputError, listing every fault, if the settings are not allowed.
  explicit World(Settings settings, Options options = {}, std::optional<Controller> controller = {});
  World(World&&) noexcept;
  World& operator=(World&&) noexcept;
  ~World();

  /// Goes on from a checkpoint. Throws InputError with the cause if it cannot.
  static World load(const std::filesystem::path& path, Options options = {},
                    std::optional<Controller> controller = {});
  /// Replaces the file atomically. Throws std::system_error, and then leaves the old file whole.
  void save(const std::filesystem::path& path) const;
  /// The same two with the file's bytes in memory.
  static World from_bytes(std::string_view bytes, Options options = {},
                          std::optional<Controller> controller = {});
  std::string to_bytes() const;
  /// For its user, if it was saved under earlier rules, so that its future differs. Otherwise empty.
  std::string notice() const;

  /// A world that goes on from here with "dotted.key=value" changes, and with this one's controller.
  /// docs/forks.md says which keys may change. Throws InputError for any that contradicts the state.
  World fork(const std::vector<std::string>& changes = {}, Options options = {}) const;

  /// Throws SimulationError if validation is due and fails, or if the controller or a rule fails.
  void step();
  /// Steps this many times.
  void run(std::uint64_t ticks);

  /// What a species senses now, between two ticks. It changes no bit. `observer` is called for several blocks
  /// at once, on different threads, and must not use the world. The name is as in Orders.
  void observe(std::string_view species, const Senses& senses, const Observer& observer);
  /// Among the settings' species, or 0 without any. Throws InputError unless the world has it.
  std::size_t index_of(std::string_view species) const;
  /// Those that its own behavior reads.
  Senses senses_of(std::string_view species) const;
  /// A step in which these species do as they are told, and the others as usual. Throws InputError, and
  /// changes nothing, for a list of the wrong length or a number that is not finite.
  void step_with(std::span<const Orders> orders);

  // Edits between ticks. Each throws InputError, and changes nothing, if it does not fit the world.

  /// Paints cells now, whatever the fill's `at` and `every`. Which cells a `fraction` takes depends on the
  /// tick, so painting it twice between two ticks adds nothing.
  void paint(const Fill& fill);
  /// All cells, as cells() gives them.
  void set_cells(std::span<const std::uint8_t> cells);
  /// The rectangle lies within the world.
  void paint_field(const FieldFill& fill);
  /// A whole field, as field() gives it. Each value is up to max_field_value in magnitude.
  void set_field(std::string_view name, std::span<const float> values);
  /// A founder of the first species, with `initial_energy`. It ends an extinction.
  EntityId add_organism(Point position, double heading = 0);
  /// Returns the id of the first. The others get the next ones. Each then runs its species' `start`.
  EntityId add_organisms(std::span<const Newcomer> newcomers);
  /// They die, of Cause::edit.
  void remove_organisms(std::span<const EntityId> ids);
  /// From 0 to its `max_energy`. With 0 it starves in the next tick, unless it eats.
  void set_energy(EntityId id, double energy);
  /// One name of a species' `state`, with a finite number for each of its organisms by ascending id. The
  /// species is named as in Orders.
  void set_state(std::string_view species, std::string_view name, std::span<const double> values);
  /// One of the settings' `params`, from the next tick on. settings() and checkpoints then have the new
  /// value.
  void set_parameter(std::string_view name, double value);
  /// A resource worth `energy_value`.
  EntityId add_resource(Point position);
  /// Returns the id of the first. The others get the next ones.
  EntityId add_resources(std::span<const Point> positions);
  /// They are lost, of Cause::edit.
  void remove_resources(std::span<const EntityId> ids);

  /// As given, with every default and glyph filled in.
  const Settings& settings() const;
  std::uint64_t tick() const;
  double time() const;
  Work work() const;

  /// Whether it has an organism layer whose population has reached 0.
  bool is_extinct() const;
  std::optional<LifeSummary> life() const;
  /// Visits every organism, unlike life().
  Census census() const;
  /// Views of all organisms, block by block. With several species, they are views of a copy.
  std::vector<OrganismColumns> organisms() const;
  /// In the order of the settings' species.
  std::vector<SpeciesSummary> species() const;
  /// These two throw InputError for a species that the world lacks.
  Census census_of(std::string_view species) const;
  std::vector<OrganismColumns> organisms_of(std::string_view species) const;
  /// Its species' `genes`, and then the weights of its brain. Throws InputError unless it lives.
  std::vector<double> genes_of(EntityId id) const;
  /// Of all organisms, by ascending id.
  std::vector<Ancestry> ancestry() const;
  /// A copy for all organisms, with each name once, in the order in which the species first list them.
  std::vector<StateColumn> state() const;
  /// The same for one species, which is named as in Orders.
  std::vector<StateColumn> state_of(std::string_view species) const;
  /// Computes the settings' `measures`, in their order. One without a value, such as a mean of nobody, is
  /// empty.
  std::vector<std::optional<double>> measures() const;
  /// By ascending id.
  void for_each_resource(const std::function<void(const Resource&)>& visit) const;
  /// A view of the last `events.capacity` events, oldest first, in two parts.
  std::array<std::span<const Event>, 2> events() const;
  /// All within the radius, by distance and then id. Walls hide nothing here. A torus wraps.
  std::vector<Organism> organisms_near(Point center, double radius) const;
  std::vector<Resource> resources_near(Point center, double radius) const;

  std::optional<TerrainSummary> terrain() const;
  /// Throws InputError for a cell that is not in the world.
  const Material& material_at(int x, int y) const;
  /// A copy, as in Snapshot.
  std::vector<std::uint8_t> cells() const;
  /// Views of the chunks whose cells have changed since the last call with this `seen`. One that is new, or
  /// was last used with another world, gives every chunk.
  std::vector<Chunk> changed_chunks(SeenChunks& seen) const;

  /// In the order of the settings' fields. It visits every chunk.
  std::vector<FieldSummary> fields() const;
  /// A copy, as in Snapshot. Throws InputError unless the world has it, and the copy fits in memory.
  std::vector<float> field(std::string_view name) const;
  /// Throws InputError for a field or a cell that is not in the world.
  float field_at(std::string_view name, int x, int y) const;
  /// How many chunks the next tick visits for fields and cell rules, unless something wakes more.
  std::uint64_t awake_field_chunks() const;

  /// A copy to draw from, with the cells of the region or of the whole world. It shares the chunks that have
  /// not changed with an `earlier` frame, and copies only the others. Throws InputError unless the region's
  /// numbers are finite and its sides are 0 or more; it may reach past the world.
  Frame frame(std::optional<Region> region = {}, const Frame* earlier = nullptr) const;
  Snapshot snapshot() const;
  /// 32 hex digits over everything that influences a later tick, apart from the settings and the controller.
  std::string state_hash() const;
  /// Reports and never repairs. Empty if all is well.
  std::vector<Violation> validate() const;

 private:
  friend class Simulation;
  explicit World(std::unique_ptr<Simulation> simulation);

  std::unique_ptr<Simulation> simulation_;
};

}  // namespace loam
