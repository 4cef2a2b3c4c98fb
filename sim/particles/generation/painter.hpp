#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/bitmap.hpp"
#include "jobs/executor.hpp"
#include "jobs/job_buffers.hpp"
#include "sim/particles/generation/fill_schedule.hpp"
#include "sim/particles/grid/particle_grid.hpp"

namespace loam {

// Applies fills. A job paints one column of chunks, in file order.
class Painter {
 public:
  Painter(ParticleGrid& grid, std::span<const Fill> fills);

  // The phases for the fills that are due in this tick.
  std::size_t plan();
  void paint(std::size_t job);
  void book();

  // Runs those phases at once: for the fills of tick 0, and for an edit between ticks.
  void paint_due(jobs::Executor& executor);
  void paint_now(const Fill& fill, jobs::Executor& executor);

 private:
  struct Brush {
    CellCoord corner;
    int width;
    int height;
    double fraction;
    Cell material;
    std::optional<Cell> only;
    Dice dice;
  };

  struct Column {
    int x;
    std::size_t first_stroke, end_stroke;
  };

  struct Replacement {
    Cell before;
    Cell after;
    std::int64_t count;
  };

  Brush brush_for(const Fill& fill, std::uint64_t key) const;
  void lay_out(std::span<const Brush> brushes, std::span<const std::uint32_t> due);
  void finish(jobs::Executor& executor);
  Change apply(const Brush& brush, ChunkCoord chunk, std::vector<Replacement>& replaced);

  ParticleGrid& grid_;
  std::vector<Brush> brushes_;
  FillSchedule schedule_;
  bool is_laid_out_ = false;           // For the fills that are due.
  std::vector<Column> columns_;        // One for each job.
  std::vector<const Brush*> strokes_;  // By column.
  Bitmap painted_columns_;             // While laying out, like the next.
  std::vector<std::size_t> cursors_;   // By x.
  jobs::JobBuffers<Replacement> replaced_;
};

}  // namespace loam
