#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "studies/bench/bench.hpp"

namespace loam::studies {

// What a comparison needs of a report.json.
struct SavedBench {
  std::string name;  // As the user gave it.
  std::uint64_t suite = 0;
  std::uint64_t usable_cores = 0;
  std::vector<std::string> worlds;
  std::map<std::string, std::string> hashes;                          // By world.
  std::map<std::uint64_t, std::map<std::string, Noisy>> throughputs;  // By threads, and then of every world.
  std::vector<Fact> facts;  // Its options and machine, as text, with keys such as "machine.cpu".
};

// From a folder or its report.json. Throws InputError unless that is whole and has a score.
SavedBench read_bench(const std::filesystem::path& path);

}  // namespace loam::studies
