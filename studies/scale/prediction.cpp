#include "studies/scale/prediction.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.hpp"
#include "studies/scale/analysis.hpp"
#include "studies/scale/profiles.hpp"

namespace loam::studies {
namespace {

// The study's profile, with no phase quicker than that memory allows.
bench::Measurement under_ceiling(const ScaleResult& result, const MemoryModel& memory) {
  bench::Measurement profile = result.profile;
  if (!memory.ceiling(1)) return profile;
  for (bench::PhaseCost& phase : profile.phases) {
    // The estimate is too high for a phase that uses little of each page.
    const double bytes = std::min(memory.bytes_of(phase.name), fetchable_bytes(result, phase.name));
    for (auto& [cores, seconds] : phase.predicted_seconds) {
      if (const auto bandwidth = memory.ceiling(cores)) seconds = std::max(seconds, bytes / *bandwidth);
    }
  }
  return profile;
}

double serial_share(const bench::Measurement& profile) {
  double serial = 0;
  for (const bench::PhaseCost& phase : profile.phases) serial += phase.serial_seconds;
  return serial / predicted_seconds(profile, 1);
}

// The one that is furthest behind perfect sharing.
const bench::PhaseCost& limiting_phase(const bench::Measurement& profile) {
  return *std::ranges::max_element(profile.phases, {}, [](const bench::PhaseCost& phase) {
    return phase.predicted_seconds.at(most_predicted_cores) -
           phase.predicted_seconds.at(1) / most_predicted_cores;
  });
}

bool is_limited_by_bandwidth(const bench::Measurement& bounded, const bench::Measurement& free) {
  return predicted_seconds(bounded, most_predicted_cores) >
         1.05 * predicted_seconds(free, most_predicted_cores);
}

std::string ceiling_text(const ScaleResult& result, const bench::Measurement& bounded) {
  const MemoryModel& memory = result.memory;
  if (!memory.traffic)
    return "It ignores memory bandwidth, since the bytes of a tick could not be estimated.";
  const auto ceiling = memory.ceiling(most_predicted_cores);
  if (!ceiling) {
    return fmt::format(
        "Memory bandwidth sets no ceiling, since the {} of a tick fit in the last-level cache.",
        with_prefix(memory.traffic->footprint, "B"));
  }
  std::string origin = fmt::format("this machine's on up to {}; --bandwidth gives another's",
                                   counted(memory.bandwidths.rbegin()->first, "thread"));
  if (memory.given_bandwidth) origin = "as given";
  if (ceiling < memory.peak_bandwidth()) origin = "all that so many of this machine's cores could draw";
  const std::string subject = fmt::format("A memory bandwidth of {:.1f} GB/s ({})", *ceiling / 1e9, origin);
  if (!is_limited_by_bandwidth(bounded, result.profile))
    return subject + " is a ceiling that hardly limits it.";
  return fmt::format("{} is a ceiling that limits it: without that, it would be {:.1f} x.", subject,
                     predicted_speedup(result.profile, most_predicted_cores));
}

Facts prediction_facts(const ScaleResult& result, const bench::Measurement& bounded) {
  const std::string reason = reason_to_withhold(result);
  const auto trusted = [&](const Value& value) { return reason.empty() ? value : Value(); };
  const bench::Overheads overheads = result.overheads.value_or(bench::Overheads{});
  return {"prediction",
          "Prediction",
          {{"note", "", prediction_text(result)},
           {"serial_share", "Serial share", trusted(serial_share(result.profile))},
           {"limiting_phase", "Limiting phase", trusted(limiting_phase(bounded).name)},
           {"hand_over_nanoseconds", "A hand-over, in ns", trusted(1e9 * overheads.hand_over)},
           {"barrier_nanoseconds", "A barrier, in ns", trusted(1e9 * overheads.barrier)},
           {"ceiling_gb_per_second", "Ceiling, in GB/s",
            trusted(unless_absent(result.memory.ceiling(most_predicted_cores), 1e9))},
           {"limited_by_bandwidth", "", trusted(is_limited_by_bandwidth(bounded, result.profile))},
           {"withheld", "", reason.empty() ? Value() : reason}}};
}

Series predicted_series(std::string name, const bench::Measurement& profile) {
  Series series{std::move(name), {}, Stroke::predicted};
  for (unsigned cores = 1; cores <= most_predicted_cores; cores *= 2)
    series.points.push_back({static_cast<double>(cores), predicted_speedup(profile, cores)});
  return series;
}

Plot prediction_plot(const ScaleResult& result, const bench::Measurement& bounded) {
  constexpr double most = most_predicted_cores;
  Plot plot{"prediction",
            "Predicted strong speed-up",
            {"Cores", Scale::log2},
            {"Speed-up", Scale::log2},
            {{"Ideal", {{1, 1}, {most, most}}, Stroke::guide}, predicted_series("Predicted", bounded)}};
  if (const Series measured = measured_series(result, false, false); !measured.points.empty())
    plot.series.push_back({"Measured", measured.points, Stroke::points});
  if (is_limited_by_bandwidth(bounded, result.profile))
    plot.series.push_back(predicted_series("Without the ceiling", result.profile));
  return plot;
}

Table predicted_speedups(const ScaleResult& result, const bench::Measurement& bounded) {
  Table table{"predicted",
              "Predicted speed-up",
              {{"cores", "Cores"},
               {"speedup", "Predicted speed-up"},
               {"ceiling_gb_per_second", "Ceiling, in GB/s"},
               {"speedup_without_ceiling", "Without the ceiling"}},
              {},
              true};
  for (unsigned cores = 1; cores <= most_predicted_cores; cores *= 2) {
    table.rows.push_back({std::uint64_t{cores}, predicted_speedup(bounded, cores),
                          unless_absent(result.memory.ceiling(cores), 1e9),
                          predicted_speedup(result.profile, cores)});
  }
  return table;
}

Table predicted_phases(const ScalePlan& plan, const ScaleResult& result, const bench::Measurement& bounded) {
  Table table{"predicted_phases",
              "Each phase, predicted for 64 cores",
              {{"phase", "Phase"},
               {"one_core_microseconds", "Microseconds a tick on one"},
               {"serial_microseconds", "Serial"},
               {"predicted_microseconds", "On 64"},
               {"microseconds_without_ceiling", "Without the ceiling"}},
              {},
              true};
  const double scale = 1e6 / static_cast<double>(plan.timed_ticks());
  for (const bench::PhaseCost& it : bounded.phases) {
    const bench::PhaseCost& free = result.profile.phase_named(it.name);
    table.rows.push_back({it.name, scale * it.predicted_seconds.at(1), scale * it.serial_seconds,
                          scale * it.predicted_seconds.at(most_predicted_cores),
                          scale * free.predicted_seconds.at(most_predicted_cores)});
  }
  return table;
}

}  // namespace

std::string reason_to_withhold(const ScaleResult& result) {
  const MemoryModel& memory = result.memory;
  if (result.usable_cores < 2)
    return "only one core is usable, and it takes two to measure what they cost each other";
  if (!result.overheads) return "the host was too busy to run two threads at once";
  if (!result.doubt_about_profiles.empty()) return result.doubt_about_profiles;
  // One thread's bandwidth would pass for the whole machine's.
  if (memory.spills(1) &&
      (!memory.bandwidths.contains(1) || (memory.bandwidths.size() < 2 && !memory.given_bandwidth)))
    return "the host was too busy, or had too little memory, for its bandwidth to be measured";
  return "";
}

std::string prediction_text(const ScaleResult& result) {
  if (const std::string reason = reason_to_withhold(result); !reason.empty())
    return fmt::format("No prediction for more cores: {}.", reason);
  const bench::Measurement bounded = under_ceiling(result, result.memory);
  std::string text = fmt::format(
      "A prediction from replaying the jobs of one-thread ticks: {:.1f} x on {} cores, limited most by "
      "\"{}\". "
      "{} Serial work is {:.2f}% of a tick.",
      predicted_speedup(bounded, most_predicted_cores), most_predicted_cores, limiting_phase(bounded).name,
      ceiling_text(result, bounded), 100 * serial_share(result.profile));
  // Another machine's bandwidth says nothing of this one's rows.
  MemoryModel own = result.memory;
  own.given_bandwidth.reset();
  const bench::Measurement here = under_ceiling(result, own);
  for (const ScaleRow& row : result.rows) {
    if (row.weak || row.threads == 1 || row.threads > result.usable_cores) continue;
    text += fmt::format(" For {} threads here it predicts {:.2f} x, and {:.2f} x was measured.", row.threads,
                        predicted_speedup(here, row.threads), gain_of(row, result).speedup.value);
  }
  return text;
}

void add_prediction(Report& report, const ScalePlan& plan, const ScaleResult& result) {
  const bench::Measurement bounded = under_ceiling(result, result.memory);
  report.blocks.insert(report.blocks.end(),
                       {prediction_facts(result, bounded), Paragraph{prediction_text(result)}});
  if (reason_to_withhold(result).empty()) {
    report.blocks.insert(report.blocks.end(),
                         {prediction_plot(result, bounded), predicted_speedups(result, bounded),
                          predicted_phases(plan, result, bounded)});
  } else {
    report.blocks.insert(report.blocks.end(), {Table{"predicted"}, Table{"predicted_phases"}});
  }
}

}  // namespace loam::studies
