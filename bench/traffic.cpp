#include "bench/traffic.hpp"

#include <sys/prctl.h>

#include <algorithm>
#include <fstream>
#include <utility>

#include "core/pages.hpp"

namespace loam::bench {
namespace {

// A huge page has one mark for all its megabytes.
class SmallPagesOnly {
 public:
  SmallPagesOnly() { prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0); }
  ~SmallPagesOnly() { prctl(PR_SET_THP_DISABLE, was_so_, 0, 0, 0); }

 private:
  int was_so_ = prctl(PR_GET_THP_DISABLE, 0, 0, 0, 0);
};

// The process's own pages that have been used since they were last cleared.
class UsedPages {
 public:
  // Returns whether the system keeps count.
  bool clear() {
    const bool is_cleared = (std::ofstream("/proc/self/clear_refs") << "2" << std::flush).good();
    flush_tlb();
    of_files_ = marked_bytes();
    return is_cleared && of_files_ > 0;
  }

  double bytes() const { return marked_bytes() - of_files_; }

 private:
  static double marked_bytes() {
    std::ifstream totals("/proc/self/smaps_rollup");
    for (std::string word; totals >> word && word != "Referenced:";) {
    }
    double kibibytes = 0;
    totals >> kibibytes;
    return 1024 * kibibytes;
  }

  // A page that is in the TLB is not marked again. Linux empties that when a long range is unmapped.
  static void flush_tlb() {
    PageVector<char> range(std::size_t{16} << 20);
    range[0] = range[range.size() - 1] = 1;
  }

  double of_files_ = 0;  // Those stay marked.
};

// Steps once, and adds `weight` times what each phase fetches.
void charge_phases(World& world, double cache_bytes, double weight, Traffic& traffic) {
  jobs::TaskGraph& graph = Simulation::of(world).graph;
  UsedPages used;
  double cached = 0;
  graph.set_timing(jobs::Timing::phases);
  graph.set_observer([&](std::size_t phase) {
    const double before = std::exchange(cached, used.bytes());
    traffic.bytes[graph.times()[phase].name] += weight * std::max(cached - before, 0.0);
    if (cached <= cache_bytes) return;
    used.clear();
    cached = 0;
  });
  used.clear();
  world.step();
  graph.set_observer({});
  graph.set_timing(jobs::Timing::off);
}

}  // namespace

// A sample is two ticks: one for the footprint, and one for the phases if that outgrows the cache.
std::optional<Traffic> measure_traffic(const Origin& origin, std::uint64_t warmup, std::uint64_t cache_bytes,
                                       FunctionRef<bool()> keep_going) {
  constexpr std::uint64_t most_samples = 8;
  const std::uint64_t first = origin.tick() + warmup;
  const std::uint64_t ticks = origin.settings.ticks - first;
  const std::uint64_t samples = std::min(ticks / 2, most_samples);
  UsedPages used;
  if (samples == 0 || cache_bytes == 0 || !used.clear()) return std::nullopt;

  const SmallPagesOnly small_pages;
  World world = Simulation::start(origin, {.options = {.threads = 1}});
  Traffic traffic;
  for (std::uint64_t sample = 0; sample < samples; ++sample) {
    const std::uint64_t middle = first + ticks * (2 * sample + 1) / (2 * samples);
    while (world.tick() + 1 < middle && keep_going()) world.step();
    if (!keep_going()) return std::nullopt;
    used.clear();
    world.step();
    const double footprint = used.bytes();
    traffic.footprint = std::max(traffic.footprint, footprint);
    if (const auto cache = static_cast<double>(cache_bytes); footprint > cache)
      charge_phases(world, cache, static_cast<double>(ticks) / static_cast<double>(samples), traffic);
  }
  return traffic;
}

}  // namespace loam::bench
