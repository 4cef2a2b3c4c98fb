// A flow-graph node for each job would cost more than most jobs do, and the jobs change on every tick. So a
// segment only publishes how far it has come, and a thread looks at the segments around a job before it
// claims it. Each thread sweeps its home columns, which its cache still holds from the last tick, and then
// helps others.

#include "jobs/chunk_graph.hpp"

#include <algorithm>
#include <bit>
#include <span>
#include <utility>

#include "core/bitmap.hpp"
#include "jobs/work_queue.hpp"

namespace loam::jobs {
namespace {

// The bits of a word whose rows lie in [bottom, end).
std::uint64_t rows_between(int bottom, int end, int word) {
  const auto below = [&](int row) {
    const int count = std::clamp(row - 64 * word, 0, 64);
    return count == 64 ? ~std::uint64_t{0} : (std::uint64_t{1} << count) - 1;
  };
  return below(end) & ~below(bottom);
}

}  // namespace

ChunkGraph::ChunkGraph(Executor& executor, ChunkSet& awake, Pipeline pipeline)
    : executor_(executor),
      awake_(awake),
      pipeline_(std::move(pipeline)),
      homes_(executor.threads()),
      chunk_times_(executor.threads()) {}

std::size_t ChunkGraph::plan() {
  needed_.clear();
  for (const Stage& stage : pipeline_.stages) {
    if (stage.is_needed()) needed_.push_back(&stage);
  }
  if (needed_.empty()) return 0;
  // Every thread reads the plan, so one that is left alone stays in their caches.
  if (const std::uint64_t version = awake_.version(); std::exchange(planned_version_, version) != version) {
    awake_.list_columns(pipeline_.halo, column_xs_);
    columns_.clear();
    segments_.clear();
    awake_before_.assign(1, 0);
    const std::size_t height = std::max(executor_.cuts_finely() ? 1 : pipeline_.chunks_per_segment,
                                        awake_.size() / pipeline_.enough_segments);
    for (const int x : column_xs_) cut_column(x, height);
  }
  return needed_.size() * segments_.size();
}

void ChunkGraph::cut_column(int x, std::size_t height) {
  const auto first = static_cast<std::uint32_t>(segments_.size());
  segments_.push_back({x, 0, awake_.rows()});
  std::size_t awake = 0;
  for (int word = 0; word < awake_.words(); ++word) {
    for_each_bit(awake_.word(x, word), [&](int i) {
      if (segments_.back().awake == height) {
        segments_.back().end = 64 * word + i;
        segments_.push_back({x, 64 * word + i, awake_.rows()});
      }
      ++segments_.back().awake;
      ++awake;
    });
  }
  const Span column{first, static_cast<std::uint32_t>(segments_.size())};
  if (pipeline_.stages.size() > 1) link(column);
  columns_.push_back(column);
  awake_before_.push_back(awake_before_.back() + awake);
}

// Its segments with each other, and with those of the last column.
void ChunkGraph::link(Span column) {
  for (std::uint32_t i = column.first; i < column.end; ++i)
    segments_[i].touching[1] = {i == column.first ? i : i - 1, std::min(i + 2, column.end)};
  if (column.first == 0 || segments_[column.first - 1].x != segments_[column.first].x - 1) return;
  const auto look_across = [&](Span from, Span to, int side) {
    Span seen{to.first, to.first};
    for (std::uint32_t i = from.first; i < from.end; ++i) {
      while (segments_[seen.first].end < segments_[i].bottom) ++seen.first;
      while (seen.end < to.end && segments_[seen.end].bottom <= segments_[i].end) ++seen.end;
      segments_[i].touching[side] = seen;
    }
  };
  look_across(column, columns_.back(), 0);
  look_across(columns_.back(), column, 2);
}

// In an order that the graph allows. Each stage runs one column behind the last, while its chunks are cached.
void ChunkGraph::for_each_job(Span columns, bool leftward, auto visit) const {
  const std::uint32_t width = columns.end - columns.first;
  const auto stages = static_cast<std::uint32_t>(needed_.size());
  for (std::uint32_t front = 0; front + 1 < width + stages; ++front) {
    for (std::uint32_t stage = front < width ? 0 : front - width + 1; stage < std::min(stages, front + 1);
         ++stage) {
      const std::uint32_t step = front - stage;
      const Span column = columns_[leftward ? columns.end - 1 - step : columns.first + step];
      const bool downward = needed_[stage]->order == Stage::Order::downward;
      for (std::uint32_t i = 0; i < column.end - column.first; ++i)
        visit(Job{stage, downward ? column.end - 1 - i : column.first + i});
    }
  }
}

void ChunkGraph::for_each_awaited(Job job, auto visit) const {
  const Segment& segment = segments_[job.segment];
  const Stage::Order order = needed_[job.stage]->order;
  if (order == Stage::Order::upward && segment.bottom > 0) visit(Job{job.stage, job.segment - 1});
  if (order == Stage::Order::downward && segment.end < awake_.rows()) visit(Job{job.stage, job.segment + 1});
  if (job.stage == 0) return;
  for (const Span span : segment.touching) {
    for (std::uint32_t other = span.first; other < span.end; ++other) visit(Job{job.stage - 1, other});
  }
}

std::uint64_t ChunkGraph::progress_of(std::uint32_t segment) const {
  return std::max(progress_[segment].value.load(std::memory_order_acquire), epoch_) - epoch_;
}

bool ChunkGraph::is_ready(Job job) const {
  bool ready = progress_of(job.segment) == 2 * std::uint64_t{job.stage};
  if (!ready) return false;
  for_each_awaited(job,
                   [&](Job awaited) { ready = ready && progress_of(awaited.segment) / 2 > awaited.stage; });
  return ready;
}

bool ChunkGraph::try_to_run(Job job, std::size_t worker) {
  if (!is_ready(job)) return false;
  std::atomic<std::uint64_t>& progress = progress_[job.segment].value;
  const std::uint64_t running = epoch_ + 2 * std::uint64_t{job.stage} + 1;
  std::uint64_t idle = progress.load(std::memory_order_relaxed);
  if (idle >= running || !progress.compare_exchange_strong(idle, running)) return false;
  executor_.random_delay();
  perform(job, worker);
  progress.store(running + 1, std::memory_order_release);
  return true;
}

// Chunks differ in cost, and cores in speed. So each worker gets the share of the awake chunks that it has
// lately got through, and few need to move to another's cache.
void ChunkGraph::assign_homes(std::size_t workers) {
  constexpr double runs_remembered = 32;
  double paces = 0;
  for (Home& home : std::span(homes_).first(workers)) {
    home.pace += (static_cast<double>(std::exchange(home.visits, 0) + 1) - home.pace) / runs_remembered;
    paces += home.pace;
  }
  const auto middle_of = [&](std::uint32_t column) {
    return static_cast<double>(awake_before_[column] + awake_before_[column + 1]) / 2;
  };
  std::size_t unfinished = 0;
  double awake_until = 0;
  Span columns;
  for (std::size_t worker = 0; worker < workers; ++worker) {
    awake_until += homes_[worker].pace / paces * static_cast<double>(awake_before_.back());
    columns.first = columns.end;
    while (columns.end < columns_.size() && (middle_of(columns.end) < awake_until || worker + 1 == workers))
      ++columns.end;
    const bool is_empty = columns.first == columns.end;
    homes_[worker].columns = columns;
    homes_[worker].unfinished_segments.store(
        is_empty ? 0 : columns_[columns.end - 1].end - columns_[columns.first].first,
        std::memory_order_relaxed);
    unfinished += is_empty ? 0 : 1;
  }
  unfinished_homes_.store(unfinished, std::memory_order_relaxed);
}

// Neighbors sweep away from each other, so that what they wait for at their common border comes first. A
// helper comes from the far end. Returns whether it ran a job.
bool ChunkGraph::sweep(std::size_t owner, std::size_t worker, std::size_t& visits) {
  Home& home = homes_[owner];
  if (home.unfinished_segments.load(std::memory_order_relaxed) == 0) return false;
  bool has_run = false;
  std::size_t finished = 0;
  for_each_job(home.columns, (owner % 2 == 0) == (owner == worker), [&](Job job) {
    if (!try_to_run(job, worker)) return;
    has_run = true;
    visits += segments_[job.segment].awake;
    if (job.stage + 1 == needed_.size()) ++finished;
  });
  if (finished > 0 && home.unfinished_segments.fetch_sub(finished, std::memory_order_relaxed) == finished)
    unfinished_homes_.fetch_sub(1, std::memory_order_relaxed);
  return has_run;
}

// Any worker can finish all alone, so it does not matter how many threads turn up.
void ChunkGraph::work(std::size_t worker, std::size_t workers) {
  std::size_t visits = 0;
  for (Backoff backoff; unfinished_homes_.load(std::memory_order_relaxed) > 0 && !has_failed_;) {
    bool has_run = false;
    for (std::size_t i = 0; i < workers && !has_run; ++i)
      has_run = sweep((worker + i) % workers, worker, visits);
    if (has_run) {
      backoff = {};
    } else {
      backoff.wait();
    }
  }
  homes_[worker].visits = visits;
}

void ChunkGraph::run_shuffled() {
  std::vector<Job> ready;
  do {
    ready.clear();
    for (std::uint32_t segment = 0; segment < segments_.size(); ++segment) {
      const Job next{static_cast<std::uint32_t>(progress_of(segment) / 2), segment};
      if (next.stage < needed_.size() && is_ready(next)) ready.push_back(next);
    }
  } while (!ready.empty() && try_to_run(ready[executor_.pick(ready.size())], 0));
}

void ChunkGraph::run(bool shared) {
  if (segments_.empty() || needed_.empty()) return;
  if (!shared) {
    for_each_job({0, static_cast<std::uint32_t>(columns_.size())}, false, [&](Job job) { perform(job, 0); });
    return;
  }
  if (progress_.size() < segments_.size()) progress_ = std::vector<Progress>(2 * segments_.size() + 64);
  epoch_ += 2 * pipeline_.stages.size();
  if (executor_.schedule() == Schedule::shuffled) {
    run_shuffled();
    return;
  }
  has_failed_ = false;
  const std::size_t workers = std::min<std::size_t>(executor_.threads(), segments_.size());
  assign_homes(workers);
  executor_.for_each(workers, [&](std::size_t worker) {
    try {
      work(worker, workers);
    } catch (...) {
      has_failed_ = true;  // Or the others would wait for this job for ever.
      throw;
    }
  });
}

void ChunkGraph::visit_segment(Job job, std::size_t worker, auto visit) const {
  const Segment& segment = segments_[job.segment];
  const Stage::Order order = needed_[job.stage]->order;
  const bool downward = order == Stage::Order::downward;
  const int lowest = segment.bottom / 64;
  const int highest = (segment.end - 1) / 64;
  for (int i = 0; i <= highest - lowest; ++i) {
    const int word = downward ? highest - i : lowest + i;
    std::uint64_t left = awake_.word_with_halo(segment.x, word);
    if (left == 0) continue;
    const std::uint64_t own = rows_between(segment.bottom, segment.end, word);
    while ((left &= own) != 0) {
      const int row = downward ? 63 - std::countl_zero(left) : std::countr_zero(left);
      const std::uint64_t chunk = std::uint64_t{1} << row;
      left ^= chunk;
      if (visit(Visit{{segment.x, 64 * word + row}, worker}) && order != Stage::Order::any)
        left |= downward ? chunk >> 1 : chunk << 1;
    }
  }
}

void ChunkGraph::perform(Job job, std::size_t worker) {
  const Stage& stage = *needed_[job.stage];
  if (recording_ == nullptr) {
    visit_segment(job, worker, std::cref(stage.visit));
    return;
  }
  const Stopwatch& watch = recording_->watch;
  const unsigned thread = recording_->shared ? Executor::this_thread() : 0;
  const double start = watch.seconds();
  visit_segment(job, worker, [&](const Visit& visit) {
    if (!recording_->of_chunks) return stage.visit(visit);
    const double chunk_start = watch.seconds();
    const bool had_work = stage.visit(visit);
    if (had_work)
      chunk_times_[worker].push_back({stage.name, visit.chunk, {thread, chunk_start, watch.seconds()}});
    return had_work;
  });
  recording_->time.jobs[index_of(job)] = {thread, start, watch.seconds()};
}

void ChunkGraph::run_timed(bool shared, Timing timing, const Stopwatch& watch, PhaseTime& time) {
  const Recording recording{watch, time, shared, timing == Timing::chunks};
  recording_ = &recording;
  run(shared);
  recording_ = nullptr;
  describe(time.links);
  time.chunks.clear();
  for (std::vector<ChunkTime>& times : chunk_times_) {
    time.chunks.insert(time.chunks.end(), times.begin(), times.end());
    times.clear();
  }
}

void ChunkGraph::describe(JobLinks& links) const {
  links.jobs.clear();
  links.awaited.clear();
  for_each_job({0, static_cast<std::uint32_t>(columns_.size())}, false, [&](Job job) {
    for_each_awaited(job, [&](Job awaited) { links.awaited.push_back(index_of(awaited)); });
    const auto column = std::ranges::lower_bound(column_xs_, segments_[job.segment].x) - column_xs_.begin();
    links.jobs.push_back(
        {index_of(job), static_cast<std::uint32_t>(links.awaited.size()),
         static_cast<double>(awake_before_[column]) / static_cast<double>(awake_before_.back() + 1)});
  });
}

}  // namespace loam::jobs
