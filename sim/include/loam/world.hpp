#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "loam/error.hpp"
#include "loam/events.hpp"
#include "loam/settings.hpp"
#include "loam/snapshot.hpp"

namespace loam {

enum class Kernel : std::uint8_t { tuned, reference };

/// How a world is computed and watched. Nothing here changes a bit of its state.
struct Options {
  unsigned threads = 0;  ///< 0 means the cores that the process may use.
  Kernel kernel = Kernel::tuned;
  std::string isa;                   ///< An instruction set, such as "avx2". Empty means the best one.
  bool sleep = true;                 ///< Whether settled chunks are skipped.
  std::uint64_t validate_every = 0;  ///< If not 0, step() validates every so many ticks.
  EventListener on_event;            ///< Also hears the events of creation.
};

class Simulation;

/// A running world. Use each from one thread at a time; different worlds are independent.
class World {
 public:
  /// Creates it at tick 0. Throws InputError, listing every fault, if the settings are not allowed.
  explicit World(Settings settings, Options options = {});
  World(World&&) noexcept;
  World& operator=(World&&) noexcept;
  ~World();

  /// Throws SimulationError if validation is due and fails, or if an earlier tick threw.
  void step();
  /// Steps this many times.
  void run(std::uint64_t ticks);

  /// Paints cells now, whatever the fill's `at` and `every`. Throws InputError if it does not fit.
  void paint(const Fill& fill);

  /// As given, with every default and glyph filled in.
  const Settings& settings() const;
  std::uint64_t tick() const;
  double time() const;

  /// Whether it has an organism layer whose population has reached 0.
  bool is_extinct() const;
  /// Empty without that layer.
  std::optional<LifeSummary> life() const;
  std::optional<TerrainSummary> terrain() const;
  /// Visits every organism, unlike life().
  Census census() const;
  /// The last `events.capacity` events, oldest first.
  std::vector<Event> events() const;
  Snapshot snapshot() const;
  Work work() const;

  /// 32 hex digits over everything that influences a later tick, apart from the settings.
  std::string state_hash() const;
  /// Reports and never repairs. Empty if all is well.
  std::vector<Violation> validate() const;

 private:
  friend class Simulation;
  std::unique_ptr<Simulation> simulation_;
};

}  // namespace loam
