#pragma once

#include <stdexcept>

namespace loam {

/// Settings, a file or an edit that cannot be used. The message has a line for each fault.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A run that failed: a broken invariant, or a tick that stopped halfway.
class SimulationError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace loam
