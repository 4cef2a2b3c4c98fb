#include "bench/machine.hpp"

#include <unistd.h>

#include <array>
#include <fstream>
#include <set>

#include "core/isa.hpp"
#include "jobs/cores.hpp"
#include "jobs/pinning.hpp"
#include "loam/version.hpp"
#include "sim/io/text.hpp"

namespace loam::bench {
namespace {

std::string cpu_name() {
  std::ifstream info("/proc/cpuinfo");
  for (std::string line; std::getline(info, line);) {
    if (line.starts_with("model name")) return std::string(trimmed(line.substr(line.find(':') + 1)));
  }
  return "unknown";
}

}  // namespace

Facts machine_facts() {
  const std::vector<jobs::Cpu> cpus = jobs::topology_of(jobs::cpus_in_mask());
  std::set<std::array<int, 3>> cores;
  for (const jobs::Cpu& cpu : cpus) cores.insert({cpu.package, cpu.cache, cpu.core});
  const auto quota = jobs::cpu_quota();
  return {"machine",
          "Machine and build",
          {{"cpu", "CPU", cpu_name()},
           {"cores", "Physical cores", std::uint64_t{cores.size()}},
           {"logical_cpus", "Logical CPUs", std::uint64_t{cpus.size()}},
           {"smt", "SMT", cpus.size() > cores.size()},
           {"quota", "CPU quota, in cores", quota ? Value(*quota) : Value()},
           {"isa", "Instruction set", Isa::named("").name()},
           {"compiler", "Compiler", std::string(LOAM_COMPILER)},
           {"flags", "Flags", std::string(LOAM_FLAGS)},
           {"version", "Loam", std::string(version)}}};
}

std::uint64_t resident_bytes() {
  std::uint64_t mapped = 0;
  std::uint64_t resident = 0;
  std::ifstream("/proc/self/statm") >> mapped >> resident;
  return resident * sysconf(_SC_PAGESIZE);
}

}  // namespace loam::bench
