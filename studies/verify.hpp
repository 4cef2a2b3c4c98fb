#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/function_ref.hpp"
#include "sim/simulation.hpp"
#include "sim/state/difference.hpp"

namespace loam::studies {

// One way to compute a world.
struct Way {
  std::string name;
  Setup setup;
  bool resumes = false;  // Now and then it is saved and loaded.
};

// Every way that must agree. The first is the one that the others are held against.
std::vector<Way> ways_to_run(const Settings& settings, std::span<const unsigned> thread_counts);

struct Divergence {
  std::string way;
  std::vector<Difference> differences;
};

struct Verification {
  std::uint64_t tick = 0;
  std::string hash;                    // Of the first way.
  std::vector<unsigned> threads_used;  // By way.
  std::vector<Divergence> divergences;
};

// Steps all ways together until the clock reads settings.ticks, any of them differs, or `after_tick` says no.
Verification verify(const Origin& origin, std::span<const Way> ways,
                    FunctionRef<bool(std::span<World>)> after_tick);

}  // namespace loam::studies
