#pragma once

#include <optional>
#include <vector>

#include "loam/world.hpp"
#include "sim/organisms/minds.hpp"
#include "sim/organisms/sensing.hpp"

namespace loam {

// Lets one species sense the world between two ticks. It has indexes of its own, so the tick pays for no
// sense that only an observer asks for.
class Observatory {
 public:
  Observatory(Life& life, const Settings& settings, KernelChoice choice, std::size_t species,
              const Senses& senses);

  bool has(const Senses& senses) const;
  void observe(const Observer& observer, bool shared);

 private:
  void report(std::size_t block) const;

  Life& life_;
  Population& population_;
  std::vector<Niche> niches_;
  Sensing sensing_;
  const std::optional<Controller> no_controller_;
  Minds minds_;
  jobs::TaskGraph graph_;

  List<Troop> troops_;  // Of all species.
  std::vector<std::size_t> first_rows_;
  const Observer* observer_ = nullptr;
};

}  // namespace loam
