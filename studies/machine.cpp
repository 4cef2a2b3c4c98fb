#include "studies/machine.hpp"

#include <fmt/chrono.h>
#include <fmt/ranges.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <ctime>
#include <fstream>
#include <map>
#include <set>

#include "bench/caches.hpp"
#include "core/isa.hpp"
#include "core/text.hpp"
#include "jobs/cores.hpp"
#include "loam/version.hpp"
#include "sim/settings/memory.hpp"

namespace loam::studies {
namespace {

// Read as the process begins, since later it would mostly tell of the study itself.
const Value load_at_start = [] {
  double load = 0;
  return getloadavg(&load, 1) == 1 ? Value(load) : Value();
}();

// Those of the first processor.
std::map<std::string, std::string> fields_of(const std::filesystem::path& cpuinfo) {
  std::map<std::string, std::string> first;
  std::ifstream info(cpuinfo);
  for (std::string line; std::getline(info, line);) {
    const std::size_t colon = line.find(':');
    first.emplace(trimmed(line.substr(0, colon)), trimmed(line.substr(colon + 1)));
  }
  return first;
}

Value count_in(const std::string& text) {
  const auto number = parse_number(text);
  return number ? Value(static_cast<std::uint64_t>(*number)) : Value();
}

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

// "2 x 32 KiB L1d, 2 x 512 KiB L2, 32 MiB L3".
std::string caches_text(const std::vector<bench::Caches>& caches) {
  std::vector<std::string> parts;
  for (const auto& [level, is_for_data, bytes, count] : caches) {
    const bool is_large = bytes % (1 << 20) == 0;
    parts.push_back(fmt::format("{}{} {} L{}{}", count > 1 ? fmt::format("{} x ", count) : "",
                                bytes >> (is_large ? 20 : 10), is_large ? "MiB" : "KiB", level,
                                is_for_data ? "d" : ""));
  }
  return fmt::to_string(fmt::join(parts, ", "));
}

Value numa_nodes(const std::filesystem::path& root) {
  std::uint64_t nodes = 0;
  std::error_code without_numa;
  for (const auto& it : std::filesystem::directory_iterator(root / "sys/devices/system/node", without_numa))
    nodes += it.path().filename().string().starts_with("node") ? 1 : 0;
  return nodes > 0 ? Value(nodes) : Value();
}

std::string governors_of(std::span<const int> cpus, const std::filesystem::path& root) {
  std::set<std::string> names;
  for (const int cpu : cpus) {
    std::ifstream file(root / fmt::format("sys/devices/system/cpu/cpu{}/cpufreq/scaling_governor", cpu));
    if (std::string name; file >> name) names.insert(name);
  }
  return fmt::to_string(fmt::join(names, ", "));
}

std::string kernel_name() {
  utsname system{};
  uname(&system);
  return fmt::format("{} {} {}", system.sysname, system.release, system.machine);
}

}  // namespace

std::string cpu_name(const std::filesystem::path& cpuinfo) {
  auto first = fields_of(cpuinfo);
  if (first.contains("CPU implementer")) return arm_name(first["CPU implementer"], first["CPU part"]);
  return first.contains("model name") ? first["model name"] : "unknown";
}

Facts machine_facts(const std::filesystem::path& root) {
  const std::vector<int> cpus = jobs::cpus_in_mask();
  std::set<std::array<int, 3>> cores;
  for (const jobs::Cpu& cpu : jobs::topology_of(cpus, root)) cores.insert({cpu.package, cpu.cache, cpu.core});
  auto cpuinfo = fields_of(root / "proc/cpuinfo");
  const std::uint64_t last_level = bench::last_level_bytes(cpus, root);
  const auto memory = static_cast<double>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  return {"machine",
          "Machine and build",
          {{"cpu", "CPU", cpu_name(root / "proc/cpuinfo")},
           {"cpu_family", "Family", count_in(cpuinfo["cpu family"])},
           {"cpu_model", "Model", count_in(cpuinfo["model"])},
           {"cores", "Physical cores", std::uint64_t{cores.size()}},
           {"logical_cpus", "Logical CPUs", std::uint64_t{cpus.size()}},
           {"smt", "SMT", cpus.size() > cores.size()},
           {"quota", "CPU quota, in cores", unless_absent(jobs::cpu_quota(root))},
           {"caches", "Caches", unless_empty(caches_text(bench::caches_of(cpus, root)))},
           {"last_level_cache_bytes", "", last_level > 0 ? Value(last_level) : Value()},
           {"numa_nodes", "NUMA nodes", numa_nodes(root)},
           {"memory_gb", "Memory, in GB", memory / 1e9},
           {"memory_limit_gb", "Memory limit, in GB",
            memory_available() < memory ? memory_available() / 1e9 : Value()},
           {"kernel", "Kernel", kernel_name()},
           {"governor", "Governor", unless_empty(governors_of(cpus, root))},
           {"load", "Load at the start", load_at_start},
           {"isa", "Instruction set", Isa::named("").name()},
           {"compiler", "Compiler", std::string(LOAM_COMPILER)},
           {"flags", "Flags", std::string(LOAM_FLAGS)},
           {"version", "Loam", std::string(version)},
           {"commit", "Commit", unless_empty(commit())},
           {"date", "Date", fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr)))}}};
}

std::uint64_t resident_bytes() {
  std::uint64_t mapped = 0;
  std::uint64_t resident = 0;
  std::ifstream("/proc/self/statm") >> mapped >> resident;
  return resident * sysconf(_SC_PAGESIZE);
}

}  // namespace loam::studies
