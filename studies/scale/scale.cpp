#include "studies/scale/scale.hpp"

#include <algorithm>

namespace loam::studies {

bool ScaleResult::hashes_agree() const {
  return std::ranges::all_of(rows, [&](const ScaleRow& row) {
    const std::string& hash = row.weak && row.threads > 1 ? row.repeats.front().hash : profile.hash;
    return std::ranges::all_of(row.repeats, [&](const bench::Measurement& run) { return run.hash == hash; });
  });
}

std::optional<ScaleResult> scale(const ScalePlan& plan, FunctionRef<bool(std::uint64_t)> keep_going) {
  const std::vector<int> mask = jobs::cpus_in_mask();
  const std::vector<int> cpus = jobs::pinning_order(jobs::topology_of(mask), plan.pinning);
  std::uint64_t done = 0;
  const auto run = [&](const Origin& origin, unsigned threads, jobs::Timing timing) {
    if (!cpus.empty()) jobs::set_cpu_mask(std::span(cpus).first(1));
    auto measured = bench::measure(origin, {.options = {.threads = threads}, .cpus = cpus}, plan.warmup,
                                   timing, [&] { return keep_going(done); });
    if (!cpus.empty()) jobs::set_cpu_mask(mask);
    ++done;
    return measured;
  };

  // Coming first, it also warms the process up.
  const auto profile = run(plan.strong, 1, jobs::Timing::jobs);
  if (!profile) return std::nullopt;
  ScaleResult result{.profile = *profile};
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
      auto measured = run(*origins[i], result.rows[i].threads, jobs::Timing::phases);
      if (!measured) return std::nullopt;
      result.rows[i].repeats.push_back(std::move(*measured));
    }
  }
  return result;
}

}  // namespace loam::studies
