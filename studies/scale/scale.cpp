#include "studies/scale/scale.hpp"

#include <algorithm>
#include <set>

#include "bench/bandwidth.hpp"
#include "bench/caches.hpp"
#include "bench/threads.hpp"
#include "studies/scale/prediction.hpp"
#include "studies/scale/profiles.hpp"

namespace loam::studies {
namespace {

std::vector<unsigned> cores_to_predict(std::vector<unsigned> cores, jobs::Grain grain) {
  for (unsigned count = 1; count <= most_predicted_cores; count *= 2) {
    if (std::ranges::find(cores, count) == cores.end()) cores.push_back(count);
  }
  std::erase_if(cores, [&](unsigned count) { return jobs::grain_for(count) != grain; });
  if (grain == jobs::Grain::fine) cores.push_back(1);
  return cores;
}

// One for each name, since the substeps of a diffusion are up to a thousand phases.
std::vector<bench::PhaseCost> phases_to_report(const std::vector<bench::PhaseCost>& phases) {
  if (phases.empty())
    throw InputError("there is nothing to time: this world's fields have no diffusion, decay or rules");
  std::vector<bench::PhaseCost> sums;
  for (const bench::PhaseCost& it : phases) {
    const auto sum = std::ranges::find(sums, it.name, &bench::PhaseCost::name);
    if (sum == sums.end()) {
      sums.push_back(it);
      continue;
    }
    sum->turns += it.turns;
    sum->jobs += it.jobs;
    sum->seconds += it.seconds;
    sum->serial_seconds += it.serial_seconds;
    for (const auto& [cores, seconds] : it.predicted_seconds) sum->predicted_seconds[cores] += seconds;
  }
  return sums;
}

// The system tends to spread threads that are not pinned.
std::vector<std::uint64_t> caches_by_threads(jobs::Pinning pinning) {
  const std::vector<int> cpus =
      bench::cpus_to_pin(pinning == jobs::Pinning::none ? jobs::Pinning::spread : pinning);
  const std::uint64_t all = bench::last_level_bytes(cpus);
  std::vector<std::uint64_t> caches;
  while (caches.empty() || caches.back() < all)
    caches.push_back(bench::last_level_bytes(std::span(cpus).first(caches.size() + 1)));
  return caches;
}

class ScaleStudy {
 public:
  ScaleStudy(const ScalePlan& plan, FunctionRef<bool(std::uint64_t)> keep_going)
      : plan_(plan), keep_going_(keep_going) {}

  // The traffic comes first, before any world has left huge pages in the heap. The profiles warm the process
  // up.
  std::optional<ScaleResult> run() {
    estimate_traffic();
    return take_profiles() && time_rows() ? std::optional(std::move(result_)) : std::nullopt;
  }

 private:
  void estimate_traffic() {
    MemoryModel& memory = result_.memory;
    memory = {.caches = caches_by_threads(plan_.pinning), .given_bandwidth = plan_.bandwidth};
    memory.traffic = bench::measure_traffic(plan_.strong, plan_.warmup, memory.cache_of(1),
                                            [&] { return keep_going_(done_); });
    ++done_;
  }

  // Each round measures the machine anew, since a host may move the cores nearer together or further apart.
  bool take_profiles() {
    Profiles profiles;
    for (std::uint64_t round = 0; round < plan_.profile_count(); ++round) {
      if (round == 0 || !overheads_.empty()) add_overheads();
      const auto coarse = profile(jobs::Grain::coarse);
      const auto fine = profile(jobs::Grain::fine);
      if (!coarse || !fine) return false;
      profiles.coarse.push_back(*coarse);
      profiles.fine.push_back(*fine);
      result_.do_profiles_agree &= coarse->hash == fine->hash && fine->hash == profiles.fine.front().hash;
      if (round == 0 || result_.memory.spills(1)) raise_bandwidths();
    }
    result_.profile = profiles.merged();
    result_.doubt_about_profiles = profiles.doubt();
    return true;
  }

  void add_overheads() {
    const auto found = bench::measure_overheads(cpus_);
    if (!found) return;
    overheads_.push_back(*found);
    result_.overheads = bench::median_of(overheads_);
  }

  // Also on all cores, which is the most that the machine gives.
  void raise_bandwidths() {
    std::set<unsigned> counts(plan_.threads.begin(), plan_.threads.end());
    counts.insert(result_.usable_cores);
    auto& best = result_.memory.bandwidths;
    for (const unsigned count : counts) {
      if (const auto found = bench::measure_bandwidth(count, cpus_))
        best[count] = std::max(best[count], *found);
    }
  }

  // Each count of cores replays the jobs that it would get.
  std::optional<bench::Measurement> profile(jobs::Grain grain) {
    return measure(plan_.strong, 1,
                   {cores_to_predict(plan_.threads, grain),
                    overheads_.empty() ? bench::Overheads{} : overheads_.back()});
  }

  bool time_rows() {
    std::vector<ScaleRow>& rows = result_.rows;
    std::vector<const Origin*> origins;
    for (std::size_t i = 0; plan_.runs_strong && i < plan_.threads.size(); ++i) {
      rows.push_back({false, plan_.threads[i]});
      origins.push_back(&plan_.strong);
    }
    for (std::size_t i = 0; i < plan_.weak.size(); ++i) {
      rows.push_back({true, plan_.threads[i]});
      origins.push_back(&plan_.weak[i]);
    }
    for (std::uint64_t repeat = 0; repeat < plan_.repeats; ++repeat) {
      for (std::size_t i = 0; i < rows.size(); ++i) {
        auto measured = measure(*origins[i], rows[i].threads);
        if (!measured) return false;
        rows[i].repeats.push_back(std::move(*measured));
      }
    }
    return true;
  }

  std::optional<bench::Measurement> measure(const Origin& origin, unsigned threads,
                                            const bench::Forecast& forecast = {}) {
    const auto goes_on = [&] { return keep_going_(done_); };
    if (!goes_on()) return std::nullopt;
    const auto timing = forecast.cores.empty() ? jobs::Timing::phases : jobs::Timing::jobs;
    const jobs::Grain grain = jobs::grain_for(forecast.cores.empty() ? threads : forecast.cores.front());
    auto measured = bench::with_caller_pinned(cpus_, [&] {
      return bench::measure(origin, {.options = {.threads = threads}, .cpus = cpus_, .grain = grain},
                            plan_.warmup, timing, goes_on, forecast);
    });
    if (measured) measured->phases = phases_to_report(measured->phases);
    ++done_;
    return measured;
  }

  const ScalePlan& plan_;
  FunctionRef<bool(std::uint64_t)> keep_going_;
  std::vector<int> cpus_ = bench::cpus_to_pin(plan_.pinning);
  std::uint64_t done_ = 0;
  std::vector<bench::Overheads> overheads_;  // Of each round.
  ScaleResult result_;
};

}  // namespace

bool ScaleResult::hashes_agree() const {
  return do_profiles_agree && std::ranges::all_of(rows, [&](const ScaleRow& row) {
           const std::string& hash = row.weak && row.threads > 1 ? row.repeats.front().hash : profile.hash;
           return std::ranges::all_of(row.repeats,
                                      [&](const bench::Measurement& run) { return run.hash == hash; });
         });
}

std::optional<ScaleResult> scale(const ScalePlan& plan, FunctionRef<bool(std::uint64_t)> keep_going) {
  return ScaleStudy(plan, keep_going).run();
}

}  // namespace loam::studies
