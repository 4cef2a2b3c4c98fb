#include "bench/caches.hpp"

#include <fmt/format.h>

#include <fstream>
#include <map>
#include <set>
#include <string>
#include <tuple>

namespace loam::bench {

std::vector<Caches> caches_of(std::span<const int> cpus, const std::filesystem::path& root) {
  // A cache is known by the CPUs that share it.
  std::map<std::tuple<unsigned, bool, std::uint64_t>, std::set<std::string>> kinds;
  for (const int cpu : cpus) {
    for (int index = 0;; ++index) {
      const auto folder = root / fmt::format("sys/devices/system/cpu/cpu{}/cache/index{}", cpu, index);
      unsigned level = 0;
      std::string type;
      std::uint64_t kibibytes = 0;
      std::string sharers;
      if (!(std::ifstream(folder / "level") >> level)) break;
      std::ifstream(folder / "type") >> type;
      std::ifstream(folder / "size") >> kibibytes;
      std::ifstream(folder / "shared_cpu_list") >> sharers;
      if (type != "Instruction" && kibibytes > 0)
        kinds[{level, type == "Data", kibibytes << 10}].insert(sharers);
    }
  }
  std::vector<Caches> found;
  for (const auto& [kind, instances] : kinds) {
    const auto [level, is_for_data, bytes] = kind;
    found.push_back({level, is_for_data, bytes, static_cast<unsigned>(instances.size())});
  }
  return found;
}

std::uint64_t last_level_bytes(std::span<const int> cpus, const std::filesystem::path& root) {
  const std::vector<Caches> all = caches_of(cpus, root);
  std::uint64_t bytes = 0;
  for (const Caches& it : all) bytes += it.level == all.back().level ? it.count * it.bytes : 0;
  return bytes;
}

}  // namespace loam::bench
