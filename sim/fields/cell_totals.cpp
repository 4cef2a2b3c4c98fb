#include "sim/fields/cell_totals.hpp"

#include "sim/language/evaluator.hpp"

namespace loam {
namespace {

constexpr CellRunner::Fresh no_fresh_rows{};
constexpr std::uint64_t cost_of_adding_up = 5;

class BlankCell final : public language::Subject {
  double own(std::uint32_t /*layer*/) const override { return 0; }
  double grid_at(std::uint32_t /*layer*/, double /*x*/, double /*y*/) const override { return 0; }
};

}  // namespace

CellTotals::CellTotals(const GridView& grid, const language::Program& term)
    : grid_(grid),
      routine_(term, {grid.shape.width, grid.shape.height}),
      chunks_per_job_(grid.shape.chunk_count() / 512 + 1),
      cost_(cost_of_adding_up + routine_.code(false).cost()) {}

std::size_t CellTotals::plan(std::span<const double> globals) {
  const language::Program& term = routine_.program;
  routine_.set_globals(globals);
  of_a_blank_cell_.reset();
  if (!term.draws && !term.reads_far) {
    try {
      std::array<double, 2> report{};
      evaluate(term, globals, BlankCell(), report);
      of_a_blank_cell_ = report[0] == 0 ? Totals{} : Totals{1, report[1], report[1], report[1]};
    } catch (const language::Fault&) {
      of_a_blank_cell_ = {.has_failed = true};
    }
  }
  return (grid_.shape.chunk_count() - 1) / chunks_per_job_ + 1;
}

Totals CellTotals::of_job(std::size_t job, CellRunner& runner, std::uint64_t& operations) const {
  Totals all;
  const std::size_t end = std::min((job + 1) * chunks_per_job_, grid_.shape.chunk_count());
  for (std::size_t chunk = job * chunks_per_job_; chunk < end && !all.has_failed; ++chunk) {
    const CellBox box = grid_.shape.box_of(grid_.shape.chunk_at(chunk));
    const std::uint64_t cells = static_cast<std::uint64_t>(box.width()) * box.height();
    if (of_a_blank_cell_ && grid_.is_blank(routine_.program.layers_read, box)) {
      Totals alike = *of_a_blank_cell_;
      alike.count *= cells;
      alike.sum *= static_cast<double>(alike.count);
      all += alike;
    } else {
      all += of_chunk(box, runner);
      operations += cells * cost_;
    }
  }
  return all;
}

Totals CellTotals::of_chunk(const CellBox& box, CellRunner& runner) const {
  ColumnTotals totals;
  for (int y = box.bottom; y < box.top; y += language::Strip::most_rows) {
    const CellBox rows{box.left, y, box.right, std::min(y + language::Strip::most_rows, box.top)};
    runner.failure.reset();
    if (!runner.run(routine_, rows, no_fresh_rows)) return {.has_failed = true};
    for (int row = 0; row < rows.height(); ++row)
      totals.add(runner.output(1, row),
                 [are_members = runner.output(0, row)](std::size_t x) { return are_members[x] != 0; });
  }
  return totals.of_first(box.width());
}

}  // namespace loam
