#include "studies/scale/profiles.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "studies/statistics.hpp"

namespace loam::studies {
namespace {

constexpr double interruption_limit = 0.2;
constexpr double disagreement_limit = 1.25;

unsigned most_cores_of(const bench::Measurement& profile) {
  return profile.phases.front().predicted_seconds.rbegin()->first;
}

// A job that the system interrupts holds up every simulated core. So the time that was lost is set against
// that of the most cores, and not that of one.
std::vector<bench::Measurement> undisturbed(const std::vector<bench::Measurement>& profiles) {
  std::vector<bench::Measurement> kept;
  std::ranges::copy_if(profiles, std::back_inserter(kept), [](const bench::Measurement& it) {
    return it.interrupted_seconds <= interruption_limit * predicted_seconds(it, most_cores_of(it));
  });
  return kept;
}

// A median survives one outlier, so it is enough that two agree.
std::string doubt_about(const std::vector<bench::Measurement>& profiles) {
  std::vector<double> speedups;
  for (const bench::Measurement& it : undisturbed(profiles))
    speedups.push_back(predicted_speedup(it, most_cores_of(it)));
  if (speedups.empty()) return "the host was too busy, and interrupted the jobs while they were timed";
  std::ranges::sort(speedups);
  const auto agree = [](double lower, double higher) { return higher <= disagreement_limit * lower; };
  if (speedups.size() == 1 || std::ranges::adjacent_find(speedups, agree) != speedups.end()) return "";
  return fmt::format("the host was unsteady, and repeats of the prediction differed by a factor of {:.1f}",
                     speedups.back() / speedups.front());
}

bench::Measurement median_of(const std::vector<bench::Measurement>& all) {
  std::vector<bench::Measurement> profiles = undisturbed(all);
  if (profiles.empty()) profiles = all;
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

}  // namespace

std::string Profiles::doubt() const {
  const std::string about_fine = doubt_about(fine);
  return about_fine.empty() ? doubt_about(coarse) : about_fine;
}

// A finer grain is never less work. Where it seems so, the machine ran faster meanwhile, and that would pass
// for a speed-up of more than the cores.
bench::Measurement Profiles::merged() const {
  bench::Measurement both = median_of(coarse);
  const bench::Measurement finer = median_of(fine);
  const double drift = std::max(1.0, predicted_seconds(both, 1) / predicted_seconds(finer, 1));
  for (std::size_t phase = 0; phase < finer.phases.size(); ++phase) {
    for (const auto& [cores, seconds] : finer.phases[phase].predicted_seconds)
      both.phases[phase].predicted_seconds.emplace(cores, seconds * drift);
  }
  return both;
}

double predicted_seconds(const bench::Measurement& profile, unsigned cores) {
  double seconds = 0;
  for (const bench::PhaseCost& phase : profile.phases) seconds += phase.predicted_seconds.at(cores);
  return seconds;
}

double predicted_speedup(const bench::Measurement& profile, unsigned cores) {
  return predicted_seconds(profile, 1) / predicted_seconds(profile, cores);
}

}  // namespace loam::studies
