#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "jobs/executor.hpp"
#include "jobs/job_buffers.hpp"
#include "sim/particles/grid/ground.hpp"

namespace loam {

// Applies fills. They are cut at the chunk borders, so that a job paints its own chunks, in file order.
class Painter {
 public:
  Painter(Ground& ground, std::span<const Fill> fills);

  // The phases for the fills that are due in this tick.
  std::size_t plan();
  void paint(std::size_t job);
  void book();

  // Runs those phases at once: for the fills of tick 0, and for an edit between ticks.
  void paint_due(jobs::Executor& executor);
  void paint_now(const Fill& fill, jobs::Executor& executor);

 private:
  struct Brush {
    Fill fill;
    Cell material;
    std::optional<Cell> only;
    Dice dice;
  };

  struct Stroke {
    ChunkCoord chunk;
    const Brush* brush;
  };

  // Strokes by chunk, and where each job's begin.
  struct Plan {
    std::vector<Stroke> strokes;
    std::vector<std::size_t> job_starts;

    void clear();
    void add(const Brush& brush);
    void cut_into_jobs();
  };

  struct Replacement {
    Cell before;
    Cell after;
    std::int32_t count;
  };

  Brush brush_for(const Fill& fill, std::uint64_t key) const;
  std::size_t start(const Plan& plan);
  void finish(std::size_t jobs, jobs::Executor& executor);
  Change apply(const Stroke& stroke, std::vector<Replacement>& replaced);

  Ground& ground_;
  std::vector<Brush> brushes_;
  std::vector<const Brush*> once_;  // The fills that do not repeat, by tick.
  Plan repeating_;
  Plan special_;
  const Plan* planned_ = nullptr;
  jobs::JobBuffers<Replacement> replaced_;
};

}  // namespace loam
