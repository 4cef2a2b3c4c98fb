#include "studies/scale/scale.hpp"

#include <algorithm>
#include <array>

#include "studies/statistics.hpp"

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

// A job that the system interrupts holds up every simulated core, so one profile says much about chance.
bench::Measurement median_of(const std::vector<bench::Measurement>& profiles) {
  bench::Measurement typical = profiles.front();
  for (std::size_t phase = 0; phase < typical.phases.size(); ++phase) {
    const auto median_by = [&](auto figure_of) {
      std::vector<double> figures;
      figures.reserve(profiles.size());
      for (const bench::Measurement& it : profiles) figures.push_back(figure_of(it.phases[phase]));
      return median(figures);
    };
    typical.phases[phase].serial_seconds = median_by([](const auto& it) { return it.serial_seconds; });
    for (auto& [cores, seconds] : typical.phases[phase].predicted_seconds)
      seconds = median_by([count = cores](const auto& it) { return it.predicted_seconds.at(count); });
  }
  return typical;
}

// A finer grain is never less work. Where it seems so, the machine ran faster meanwhile, and that would pass
// for a speed-up of more than the cores.
void add_fine_predictions(bench::Measurement& coarse, const bench::Measurement& fine) {
  const auto on_one_core = [](const bench::Measurement& it) {
    double seconds = 0;
    for (const bench::PhaseCost& phase : it.phases) seconds += phase.predicted_seconds.at(1);
    return seconds;
  };
  const double drift = on_one_core(coarse) > on_one_core(fine) ? on_one_core(coarse) / on_one_core(fine) : 1;
  for (std::size_t phase = 0; phase < fine.phases.size(); ++phase) {
    for (const auto& [cores, seconds] : fine.phases[phase].predicted_seconds)
      coarse.phases[phase].predicted_seconds.emplace(cores, seconds * drift);
  }
}

}  // namespace

bool ScaleResult::hashes_agree() const {
  return do_profiles_agree && std::ranges::all_of(rows, [&](const ScaleRow& row) {
           const std::string& hash = row.weak && row.threads > 1 ? row.repeats.front().hash : profile.hash;
           return std::ranges::all_of(row.repeats,
                                      [&](const bench::Measurement& run) { return run.hash == hash; });
         });
}

std::optional<ScaleResult> scale(const ScalePlan& plan, FunctionRef<bool(std::uint64_t)> keep_going) {
  const std::vector<int> mask = jobs::cpus_in_mask();
  const std::vector<int> cpus = jobs::pinning_order(jobs::topology_of(mask), plan.pinning);
  std::uint64_t done = 0;
  const auto run = [&](const Origin& origin, unsigned threads, const bench::Forecast& forecast = {}) {
    const auto timing = forecast.cores.empty() ? jobs::Timing::phases : jobs::Timing::jobs;
    const jobs::Grain grain = jobs::grain_for(forecast.cores.empty() ? threads : forecast.cores.front());
    if (!cpus.empty()) jobs::set_cpu_mask(std::span(cpus).first(1));
    auto measured = bench::measure(
        origin, {.options = {.threads = threads}, .cpus = cpus, .grain = grain}, plan.warmup, timing,
        [&] { return keep_going(done); }, forecast);
    if (!cpus.empty()) jobs::set_cpu_mask(mask);
    if (measured) measured->phases = phases_to_report(measured->phases);
    ++done;
    return measured;
  };

  // Coming first, they also warm the process up. Each count of cores replays the jobs that it would get.
  ScaleResult result{.overheads = bench::measure_overheads(cpus)};
  std::array<std::vector<bench::Measurement>, 2> profiles;
  while (profiles.back().size() < plan.profile_count()) {
    for (const jobs::Grain grain : {jobs::Grain::coarse, jobs::Grain::fine}) {
      const auto profile = run(plan.strong, 1, {cores_to_predict(plan.threads, grain), result.overheads});
      if (!profile) return std::nullopt;
      profiles[static_cast<int>(grain)].push_back(*profile);
      result.do_profiles_agree &= profile->hash == profiles.front().front().hash;
    }
  }
  result.profile = median_of(profiles.front());
  add_fine_predictions(result.profile, median_of(profiles.back()));
  std::vector<const Origin*> origins;
  for (std::size_t i = 0; plan.runs_strong && i < plan.threads.size(); ++i) {
    result.rows.push_back({false, plan.threads[i]});
    origins.push_back(&plan.strong);
  }
  for (std::size_t i = 0; i < plan.weak.size(); ++i) {
    result.rows.push_back({true, plan.threads[i]});
    origins.push_back(&plan.weak[i]);
  }
  for (std::uint64_t repeat = 0; repeat < plan.repeats; ++repeat) {
    for (std::size_t i = 0; i < result.rows.size(); ++i) {
      auto measured = run(*origins[i], result.rows[i].threads);
      if (!measured) return std::nullopt;
      result.rows[i].repeats.push_back(std::move(*measured));
    }
  }
  return result;
}

}  // namespace loam::studies
