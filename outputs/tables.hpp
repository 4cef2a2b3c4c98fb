#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/function_ref.hpp"
#include "loam/world.hpp"

namespace loam {

// Takes one line, without its end.
using AddRow = FunctionRef<void(std::string_view)>;

// A CSV table that samples a world. Each row opens with the tick, and depends on the state alone.
struct SampledTable {
  std::string_view name;
  std::string (*header)(const World&);
  void (*rows)(const World&, AddRow);
  bool has_one_row = true;  // For a tick.
};

extern const SampledTable metrics_table;    // That of all_figures().
extern const SampledTable hashes_table;     // The hash of the world and of each of its layers.
extern const SampledTable organisms_table;  // A row for each of the living.

// Tick 0, every so many ticks, and the first of a fork. The last of a run is up to the caller.
bool is_sampled(const World& world, std::uint64_t every);

// The rows of a lineage: one for each organism as it dies, and at the end those of the living. The world
// knows the ancestry of the living, so this holds only the dead of one tick.
class Lineage {
 public:
  static constexpr std::string_view header =
      "id,parent,founder,species,born,died,cause,generation,speed,sight,turn_rate,wander";
  static constexpr std::size_t field_of_death = 5;

  // For Options::on_event. This must outlive the world's last tick.
  EventListener listener();
  // Before its first tick or edit. The world must stay where it is.
  void watch(const World& world);

  // Those who have died since the last call, in the order of their events.
  void take_dead(AddRow add);
  // By ascending id.
  void list_living(AddRow add) const;

 private:
  struct Entry {
    Organism organism;
    Ancestry ancestry;
    std::uint64_t died = 0;
    Cause cause = Cause::none;  // While it lives.
  };

  std::string row_of(const Entry& it) const;

  const World* world_ = nullptr;
  std::vector<std::string> species_;
  std::vector<Entry> dead_;
};

}  // namespace loam
