#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cli/flags.hpp"
#include "loam/settings.hpp"

namespace loam::cli {

// WORLD, and the flags that change it.
struct WorldFlags {
  // WORLD --ticks --seed --set --size
  Flags flags();

  // All of --set, --ticks and --seed as "key=value".
  std::vector<std::string> changes() const;
  // Throws InputError with every fault.
  Settings settings() const;

  std::string name;
  std::optional<std::uint64_t> ticks;
  std::optional<std::uint64_t> seed;
  std::vector<std::string> sets;
  std::uint64_t size = 1;
};

// A command that goes above the core count must hold a jobs::ThreadAllowance.
Flag threads_flag(unsigned& threads);
Flag json_flag(bool& json);

}  // namespace loam::cli
