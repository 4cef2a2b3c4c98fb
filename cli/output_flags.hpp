#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "cli/flags.hpp"
#include "sim/io/output/destinations.hpp"
#include "sim/io/output/recorder.hpp"

namespace loam::cli {

// The files that describe a run in numbers.
class OutputFlags {
 public:
  Flags flags();
  void add_destinations(std::vector<Destination>& destinations) const;
  // Adds those that were asked for, and has the world's events sent to them.
  void add_recorders(Recorders& recorders, Options& options) const;

 private:
  std::filesystem::path snapshot_;
  std::filesystem::path metrics_;
  std::uint64_t metrics_every_ = 1;
  std::filesystem::path events_;
};

}  // namespace loam::cli
