// A wavefront schedule: the awake chunks pass through a list of stages, with no barrier between two stages.
//
// A chunk takes a fraction of a microsecond, so a job is one stage for a *segment*: a few awake chunks that
// stand on each other. It waits for the stage before, in its own segment and those that touch it. In a stage
// that passes results up or down a column, it also waits for the same stage in the next segment.
//
//     +---+---+---+
//     | w | w |   |      * waits for the last stage of every w and of c,
//     |   +---+ w |        and in an upward stage for this stage of c
//     +---+ * |   |
//     | w +---+---+
//     |   | c | w |
//
// The segments of a column cover all of it, since a fall can wake a sleeping column to its top within one
// tick. Sideways, work spreads by a known number of columns. So waking a chunk needs no new plan.

#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "core/list.hpp"
#include "jobs/chunk_set.hpp"
#include "jobs/executor.hpp"
#include "jobs/timing.hpp"

namespace loam::jobs {

// One stage at one chunk. No two running jobs have the same worker.
struct Visit {
  ChunkCoord chunk;
  std::size_t worker;
};

struct Stage {
  enum class Order : std::uint8_t { any, upward, downward };

  std::string name;
  Order order;
  // Is called for at least the awake chunks and those that touch one. Returns whether there was work. If
  // that woke the chunk, the next one in its order gets a visit too.
  std::function<bool(const Visit&)> visit;
  std::function<bool()> is_needed = [] { return true; };  // In this run.
};

struct Pipeline {
  std::vector<Stage> stages;
  int halo = 1;                        // How many columns from an awake one its stages can have work.
  std::size_t chunks_per_segment = 8;  // Awake ones, or one with a fine grain,
  std::size_t enough_segments = 1024;  // and more of them where that would make more segments than this.
};

class ChunkGraph {
 public:
  ChunkGraph(Executor& executor, ChunkSet& awake, Pipeline pipeline);

  // Returns the number of jobs.
  std::size_t plan();
  void run(bool shared);
  // Fills in the time's jobs, for which it has room, their links and, if asked, its chunks.
  void run_timed(bool shared, Timing timing, const Stopwatch& watch, PhaseTime& time);

 private:
  struct Span {
    std::uint32_t first = 0;
    std::uint32_t end = 0;
  };

  struct Segment {
    int x;
    int bottom;
    int end;                       // The row above its top.
    std::size_t awake;             // Its chunks that are.
    std::array<Span, 3> touching;  // In the column to the left, its own with itself, and that to the right.
  };

  // Twice the stages that a segment has finished, and 1 more while it runs one. It is counted from `epoch_`,
  // and less than that is 0, so that no run has to reset what other threads have cached.
  struct alignas(64) Progress {
    std::atomic<std::uint64_t> value = 0;
  };

  // The columns that one worker looks after.
  struct alignas(128) Home {
    Span columns;
    std::atomic<std::size_t> unfinished_segments = 0;
    std::size_t visits = 0;  // That its worker paid to awake chunks in the last run, here or elsewhere.
    double pace = 1;         // Their moving average.
  };

  struct Job {
    std::uint32_t stage;
    std::uint32_t segment;
  };

  struct Recording {
    const Stopwatch& watch;
    PhaseTime& time;
    bool shared;
    bool of_chunks;
  };

  void cut_column(int x, std::size_t height);
  void link(Span column);
  void assign_homes(std::size_t workers);
  void for_each_job(Span columns, bool leftward, auto visit) const;
  void for_each_awaited(Job job, auto visit) const;
  std::uint64_t progress_of(std::uint32_t segment) const;
  bool is_ready(Job job) const;
  bool try_to_run(Job job, std::size_t worker);
  bool sweep(std::size_t owner, std::size_t worker, std::size_t& visits);
  void work(std::size_t worker, std::size_t workers);
  void run_shuffled();
  void perform(Job job, std::size_t worker);
  void visit_segment(Job job, std::size_t worker, auto visit) const;
  void describe(JobLinks& links) const;
  std::uint32_t index_of(Job job) const {
    return job.stage * static_cast<std::uint32_t>(segments_.size()) + job.segment;
  }

  Executor& executor_;
  ChunkSet& awake_;
  Pipeline pipeline_;

  std::vector<const Stage*> needed_;
  std::uint64_t planned_version_ = 0;
  List<int> column_xs_;
  List<Span> columns_;
  List<std::size_t> awake_before_;  // By column, and for all of them.
  List<Segment> segments_;
  std::vector<Progress> progress_;
  std::vector<Home> homes_;
  std::uint64_t epoch_ = 0;
  const Recording* recording_ = nullptr;
  std::vector<std::vector<ChunkTime>> chunk_times_;  // By worker.
  alignas(128) std::atomic<std::size_t> unfinished_homes_ = 0;
  std::atomic<bool> has_failed_ = false;
};

}  // namespace loam::jobs
