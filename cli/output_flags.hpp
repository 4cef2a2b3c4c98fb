#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "cli/flags.hpp"
#include "outputs/destinations.hpp"
#include "outputs/recorder.hpp"

namespace loam::cli {

// Any name will do, but the ending of another format suggests that the user expects that one, and gets a
// warning.
Flag output_flag(const std::string& name, const std::string& extension, std::filesystem::path& target,
                 std::string help);

// The files that describe a run in numbers, and its checkpoint.
class OutputFlags {
 public:
  Flags flags();
  // Throws InputError for an interval without its file.
  void add_destinations(std::vector<Destination>& destinations) const;
  // Adds those that were asked for.
  void add_recorders(Recorders& recorders, const Settings& settings) const;

  bool copies_the_world() const { return !checkpoint_.path.empty() || !snapshot_.empty(); }
  bool traces() const { return !trace_.empty(); }
  const std::filesystem::path& checkpoint() const { return checkpoint_.path; }

 private:
  // A file that is written every so many ticks.
  struct Periodic {
    std::string flag;
    std::string every_flag;
    std::filesystem::path path;
    std::uint64_t every = 0;  // 0 unless it was given.
  };

  std::filesystem::path snapshot_;
  std::filesystem::path events_;
  std::filesystem::path lineage_;
  std::filesystem::path phylogeny_;
  std::filesystem::path trace_;
  Periodic metrics_{"--metrics", "--metrics-every"};
  Periodic organisms_{"--organisms", "--organisms-every"};
  Periodic hashes_{"--hashes", "--hash-every"};
  Periodic checkpoint_{"--checkpoint", "--checkpoint-every"};
};

}  // namespace loam::cli
