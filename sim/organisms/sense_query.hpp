#pragma once

#include <optional>
#include <vector>

#include "loam/world.hpp"
#include "sim/organisms/decision.hpp"
#include "sim/organisms/sensing.hpp"

namespace loam {

// Lets one species sense the world between two ticks. It has indexes of its own, so the tick pays for no
// sense that only an observer asks for.
class SenseQuery {
 public:
  SenseQuery(Life& life, const Settings& settings, KernelChoice choice, std::size_t species,
             const Senses& senses);

  bool has(const Senses& senses) const;
  void observe(const Observer& observer, bool shared);

 private:
  void report(std::size_t index) const;

  Life& life_;
  Population& population_;
  std::vector<SpeciesPlan> plans_;
  Sensing sensing_;
  const std::optional<Controller> no_controller_;
  Decision decision_;
  jobs::TaskGraph graph_;

  std::vector<SpeciesBlock> blocks_;  // Of all species.
  std::vector<std::size_t> first_rows_;
  const Observer* observer_ = nullptr;
};

}  // namespace loam
