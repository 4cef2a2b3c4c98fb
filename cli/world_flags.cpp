#include "cli/world_flags.hpp"

#include <fmt/core.h>

#include <limits>

#include "loam/scenario.hpp"
#include "sim/io/settings/limits.hpp"
#include "sim/io/settings/size.hpp"

namespace loam::cli {

Flags WorldFlags::flags() {
  return {
      required(text_flag("WORLD", "", name, "A built-in scenario's name, or a file")),
      count_flag("--ticks", ticks, "Run until the clock reads N: 100000, 100_000, 100k or 1e5"),
      count_flag("--seed", seed, "Use this seed", 0, std::numeric_limits<std::uint32_t>::max()),
      {"--set", "KEY=VALUE", "Change a setting, such as organisms.max_speed=30; repeatable",
       [this](const std::string& change) { sets.push_back(change); }},
      count_flag("--size", size, "Repeat the scene over N times the area", 1),
  };
}

std::vector<std::string> WorldFlags::changes() const {
  std::vector<std::string> all = sets;
  if (ticks) all.push_back(fmt::format("ticks={}", *ticks));
  if (seed) all.push_back(fmt::format("seed={}", *seed));
  return all;
}

Settings WorldFlags::settings() const { return tiled(load_scenario(name, changes()), size); }

Flag threads_flag(unsigned& threads) {
  return count_flag("--threads", threads, "Use N threads; the default, 0, is one for each usable core", 0,
                    limits::threads);
}

Flag json_flag(bool& json) { return switch_flag("--json", json, "Print the result as JSON"); }

}  // namespace loam::cli
