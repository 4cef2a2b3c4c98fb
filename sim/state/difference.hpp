#pragma once

#include <string>
#include <vector>

#include "sim/state/world_state.hpp"

namespace loam {

struct Difference {
  std::string place;  // Such as "organism 17" or "cell (3, 4)".
  std::string field;
  std::string one;
  std::string other;
  std::uint64_t count = 1;  // How many things of this kind differ.

  std::string text() const;
};

// The first difference of each kind between two saved worlds. How long each was to run does not count.
std::vector<Difference> differences(const Origin& one, const Origin& other);

}  // namespace loam
