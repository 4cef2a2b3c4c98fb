// Google Benchmark's JSON, as its version 1.7 writes it. Each row is one entry with its best time, since the
// tools that read the format chart every entry, and single repeats are too noisy for that.

#include <fmt/chrono.h>
#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <nlohmann/json.hpp>

#include "bench/caches.hpp"
#include "studies/bench/bench.hpp"
#include "studies/machine.hpp"

namespace loam::studies {
namespace {

using Json = nlohmann::ordered_json;

Json google_caches() {
  const std::vector<int> cpus = jobs::cpus_in_mask();
  Json caches = Json::array();
  for (const auto& [level, is_for_data, bytes, count] : bench::caches_of(cpus))
    caches.push_back({{"type", is_for_data ? "Data" : "Unified"},
                      {"level", level},
                      {"size", bytes},
                      {"num_sharing", cpus.size() / count}});
  return caches;
}

// Loam's own facts follow as text, like any custom context.
Json google_context(const BenchPlan& plan) {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  std::error_code unknown;
  Json context{{"date", fmt::format("{:%FT%T}+00:00", fmt::gmtime(std::time(nullptr)))},
               {"host_name", host.data()},
               {"executable", std::filesystem::read_symlink("/proc/self/exe", unknown).string()},
               {"num_cpus", sysconf(_SC_NPROCESSORS_ONLN)}};
  context["caches"] = google_caches();
  if (std::array<double, 3> load{}; getloadavg(load.data(), load.size()) == 3) context["load_avg"] = load;
#ifdef NDEBUG
  context["library_build_type"] = "release";
#else
  context["library_build_type"] = "debug";
#endif
  context["loam_suite"] = std::to_string(plan.suite.number);
  for (const Facts& group : {bench_options(plan), machine_facts()}) {
    for (const Fact& it : group.facts) {
      if (!holds_alternative<std::monostate>(it.value))
        context[fmt::format("loam_{}_{}", group.key, it.key)] = readable(it.value);
    }
  }
  return context;
}

}  // namespace

std::string google_benchmark_json(const BenchPlan& plan, const BenchRows& rows) {
  Json entries = Json::array();
  for (const BenchRow& row : rows) {
    // With the suite in the name, no tool sets one suite's times against another's.
    const std::string name =
        fmt::format("suite{}/{}/threads:{}", plan.suite.number, row.world->name(), row.threads);
    Json entry{{"name", name},
               {"family_index", entries.size() / plan.threads.size()},
               {"per_family_instance_index", entries.size() % plan.threads.size()},
               {"run_name", name},
               {"run_type", "iteration"},
               {"repetitions", 1},
               {"repetition_index", 0},
               {"threads", row.threads}};
    if (row.is_right()) {
      const double scale = 1e9 / static_cast<double>(row.world->timed_ticks());
      entry.update({{"iterations", row.world->timed_ticks()},
                    {"real_time", scale * best_seconds(row).value},
                    {"cpu_time", scale * row.fastest().cpu_seconds},
                    {"time_unit", "ns"},
                    {"items_per_second", 1e6 * throughput(row).value},
                    {"label", row.hash()}});
    } else {
      entry.update({{"error_occurred", true}, {"error_message", "wrong hash " + row.hash()}});
    }
    entries.push_back(entry);
  }
  const Json root{{"context", google_context(plan)}, {"benchmarks", entries}};
  return root.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace loam::studies
