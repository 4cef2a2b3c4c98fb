#include "studies/machine.hpp"

#include <unistd.h>

#include <array>
#include <fstream>
#include <map>
#include <set>

#include "core/isa.hpp"
#include "core/text.hpp"
#include "jobs/cores.hpp"
#include "loam/version.hpp"

namespace loam::studies {
namespace {

// Linux names an Arm processor only by its maker's number and its own.
std::string arm_name(const std::string& maker, const std::string& part) {
  static const std::map<std::string, std::string> makers{
      {"0x41", "Arm"},    {"0x43", "Cavium"},   {"0x46", "Fujitsu"}, {"0x48", "HiSilicon"},
      {"0x4e", "NVIDIA"}, {"0x51", "Qualcomm"}, {"0x61", "Apple"},   {"0xc0", "Ampere"}};
  static const std::map<std::string, std::string> arm_parts{
      {"0xd03", "Cortex-A53"},  {"0xd08", "Cortex-A72"},  {"0xd0b", "Cortex-A76"}, {"0xd0c", "Neoverse-N1"},
      {"0xd40", "Neoverse-V1"}, {"0xd49", "Neoverse-N2"}, {"0xd4f", "Neoverse-V2"}};
  if (maker == "0x41" && arm_parts.contains(part)) return "Arm " + arm_parts.at(part);
  return (makers.contains(maker) ? makers.at(maker) : "Arm implementer " + maker) + ", part " + part;
}

}  // namespace

std::string cpu_name(const std::filesystem::path& cpuinfo) {
  std::map<std::string, std::string> first;
  std::ifstream info(cpuinfo);
  for (std::string line; std::getline(info, line);) {
    const std::size_t colon = line.find(':');
    first.emplace(trimmed(line.substr(0, colon)), trimmed(line.substr(colon + 1)));
  }
  if (first.contains("CPU implementer")) return arm_name(first["CPU implementer"], first["CPU part"]);
  return first.contains("model name") ? first["model name"] : "unknown";
}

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

}  // namespace loam::studies
