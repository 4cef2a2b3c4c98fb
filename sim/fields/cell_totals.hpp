#pragma once

#include "sim/fields/cell_runner.hpp"
#include "sim/fields/totals.hpp"

namespace loam {

// Takes a measure's term over all cells. How that is cut into jobs follows from the world's size alone, and
// each adds in a fixed order.
class CellTotals {
 public:
  CellTotals(const GridView& grid, const language::Program& term);

  // Serial. Returns how many jobs there are.
  std::size_t plan(std::span<const double> globals);
  // Adds what it cost to `operations`, in the measure of CellWork.
  Totals of_job(std::size_t job, CellRunner& runner, std::uint64_t& operations) const;

 private:
  Totals of_chunk(const CellBox& box, CellRunner& runner) const;

  const GridView& grid_;
  CellRoutine routine_;
  std::size_t chunks_per_job_;
  std::uint64_t cost_;                     // In operations for a cell.
  std::optional<Totals> of_a_blank_cell_;  // If all of those are alike.
};

}  // namespace loam
