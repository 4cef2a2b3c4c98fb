#include "studies/bench/bench.hpp"

#include <algorithm>
#include <cmath>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <numeric>

#include "bench/bandwidth.hpp"
#include "bench/threads.hpp"
#include "jobs/timing.hpp"
#include "sim/simulation.hpp"

namespace loam::studies {
namespace {

// Each large world is followed by all the small ones, whose repeats are cheap.
std::vector<BenchRow*> one_round(BenchRows& rows) {
  std::vector<BenchRow*> small;
  for (BenchRow& row : rows) {
    if (!row.world->is_large) small.push_back(&row);
  }
  std::vector<BenchRow*> round;
  for (BenchRow& row : rows) {
    if (!row.world->is_large) continue;
    round.push_back(&row);
    if (row.threads == rows.back().threads) round.insert(round.end(), small.begin(), small.end());
  }
  return round.empty() ? small : round;
}

// For how long this process's threads have been ready to run without a core. 0 if Linux does not tell.
double seconds_in_run_queue() {
  double seconds = 0;
  std::error_code unknown;
  for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task", unknown)) {
    double running = 0;
    double waiting = 0;
    std::ifstream(thread.path() / "schedstat") >> running >> waiting;
    seconds += waiting / 1e9;
  }
  return seconds;
}

std::optional<BenchRepeat> time_slices(const SuiteWorld& subject, const Setup& setup, unsigned cores,
                                       FunctionRef<bool()> keep_going) {
  World world = Simulation::start({subject.settings}, setup);
  const auto step = [&](std::uint64_t ticks) {
    for (; ticks > 0 && keep_going(); --ticks) world.step();
    return ticks == 0;
  };
  if (!step(subject.warmup)) return std::nullopt;
  BenchRepeat repeat;
  const double waited_before = seconds_in_run_queue();
  const std::clock_t cpu_before = std::clock();
  while (repeat.slices.size() < subject.slices) {
    const jobs::Stopwatch watch;
    if (!step(subject.slice_ticks)) return std::nullopt;
    repeat.slices.push_back(watch.seconds());
  }
  repeat.cpu_seconds = static_cast<double>(std::clock() - cpu_before) / CLOCKS_PER_SEC;
  // Threads may wait at the same time, or for each other, but the work cannot take less than its CPU time.
  const double unused = repeat.seconds() - repeat.cpu_seconds / std::min(setup.options.threads, cores);
  repeat.lost_seconds = std::max(0.0, std::min(seconds_in_run_queue() - waited_before, unused));
  repeat.hash = world.state_hash();
  return repeat;
}

}  // namespace

double BenchRepeat::seconds() const { return std::accumulate(slices.begin(), slices.end(), 0.0); }

const BenchRepeat& BenchRow::fastest() const {
  return *std::ranges::min_element(repeats, {}, &BenchRepeat::seconds);
}

const std::string& BenchRow::hash() const {
  const auto wrong = std::ranges::find_if(repeats, [&](const auto& it) { return it.hash != world->hash; });
  return wrong == repeats.end() ? world->hash : wrong->hash;
}

std::optional<BenchRows> run_bench(const BenchPlan& plan, FunctionRef<bool(double)> keep_going) {
  BenchRows rows;
  for (const SuiteWorld& world : plan.suite.worlds) {
    for (const unsigned threads : plan.threads) rows.push_back({&world, threads});
  }
  const std::vector<BenchRow*> round = one_round(rows);
  const unsigned cores = jobs::usable_cores();
  const std::vector<int> cpus = bench::cpus_to_pin(plan.pinning);

  const jobs::Stopwatch watch;
  const auto share_of_time = [&] { return plan.seconds > 0 ? watch.seconds() / plan.seconds : 1; };
  const std::size_t needed = plan.fewest_repeats * rows.size();
  std::size_t made = 0;  // Of those.
  for (std::size_t turn = 0; made < needed || share_of_time() < 1; ++turn) {
    BenchRow& row = *round[turn % round.size()];
    const bool is_needed = row.repeats.size() < plan.fewest_repeats;
    if (!is_needed && share_of_time() >= 1) continue;
    const double start = watch.seconds();
    const double done = std::min(share_of_time(), static_cast<double>(made) / static_cast<double>(needed));
    const Setup setup{.options = {.threads = row.threads, .kernel = plan.kernel, .isa = plan.isa},
                      .cpus = cpus};
    auto repeat = bench::with_caller_pinned(
        cpus, [&] { return time_slices(*row.world, setup, cores, [&] { return keep_going(done); }); });
    if (!repeat) return std::nullopt;
    repeat->start = start;
    row.repeats.push_back(std::move(*repeat));
    if (is_needed) ++made;
  }
  return rows;
}

Bandwidths measure_bandwidths(const BenchPlan& plan) {
  Bandwidths all;
  for (const unsigned count : plan.threads) {
    if (const auto found = bench::measure_bandwidth(count, bench::cpus_to_pin(plan.pinning)))
      all[count] = *found;
  }
  return all;
}

Noisy best_seconds(const BenchRow& row) {
  const std::size_t count = row.repeats.size();
  const std::size_t runner_up = std::min(std::max<std::size_t>(2, count / 4), count - 1);
  double best = 0;
  double behind = 0;
  for (std::size_t slice = 0; slice < row.world->slices; ++slice) {
    std::vector<double> times;
    times.reserve(count);
    for (const BenchRepeat& repeat : row.repeats) times.push_back(repeat.slices[slice]);
    std::ranges::sort(times);
    best += times.front();
    behind += times[runner_up];
  }
  // This counts twice, since a process that takes the cores also takes caches and bandwidth.
  const double crowding = std::max(1.0, best / (row.fastest().seconds() - row.fastest().lost_seconds));
  return {best, behind / best * crowding * crowding};
}

Noisy throughput(const BenchRow& row) {
  const Noisy seconds = best_seconds(row);
  return {static_cast<double>(row.world->updates()) / 1e6 / seconds.value, seconds.noise};
}

Noisy geometric_mean(const std::vector<Noisy>& figures) {
  double values = 0;
  double noises = 0;
  for (const Noisy& it : figures) {
    values += std::log(it.value);
    noises += std::log(it.noise);
  }
  const auto count = static_cast<double>(figures.size());
  return {std::exp(values / count), std::exp(noises / count)};
}

std::optional<Noisy> bench_score(const BenchRows& rows, std::optional<unsigned> threads) {
  if (!std::ranges::all_of(rows, &BenchRow::is_right)) return std::nullopt;
  std::vector<Noisy> throughputs;
  for (const BenchRow& row : rows) {
    if (row.threads == threads.value_or(row.threads)) throughputs.push_back(throughput(row));
  }
  return geometric_mean(throughputs);
}

}  // namespace loam::studies
