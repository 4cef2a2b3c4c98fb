#pragma once

#include <optional>
#include <span>
#include <vector>

#include "sim/fields/grid_view.hpp"
#include "sim/language/cell_interpreter.hpp"
#include "sim/settings/kernel_choice.hpp"

namespace loam {

// A program of cells in the forms of both twins.
class CellRoutine {
 public:
  // To the program, x and y start again at 0 after so many cells.
  CellRoutine(const language::Program& checked, CellCoord its_period);

  void set_globals(std::span<const double> values);
  const std::vector<double>& globals() const { return globals_; }
  const language::CellCode& code(bool is_at_edge) const {
    return is_at_edge && at_edge_ ? *at_edge_ : inner_;
  }

  const language::Program& program;
  const CellCoord period;

 private:
  std::vector<double> globals_;
  language::CellCode inner_;
  std::optional<language::CellCode> at_edge_;
};

// One worker's way of running programs over some rows of a chunk, by the interpreter or by the plain
// evaluator.
class alignas(128) CellRunner {
 public:
  // For each field, rows that stand in for those of its page. Null for most. Only a program that reads no
  // other cell may have any.
  using Fresh = std::array<const float*, max_fields>;

  struct Failure {
    CellCoord cell;
    language::Fault fault;

    // Row by row from the bottom left.
    bool is_before(CellCoord other) const { return std::pair(cell.y, cell.x) < std::pair(other.y, other.x); }
  };

  CellRunner(const GridView& grid, KernelChoice choice);

  // The rest asks about this run. It returns false if a cell fails.
  bool run(const CellRoutine& routine, const CellBox& rows, const Fresh& fresh,
           bool asks_if_restless = false);
  // A whole row of a chunk is readable.
  const float* output(std::size_t number, int row) const {
    return outputs_[number].first + row * outputs_[number].step;
  }
  // Whether anything but a change nearby, or of a global, could give any cell another output. The run must
  // have asked.
  bool is_restless() const { return is_restless_; }
  // Writes an output as a field holds it, laid out as in a page. Returns false if a cell fails by that.
  bool store(std::size_t number, float* to);

  std::uint64_t held_bytes() const {
    return interpreter_.held_bytes() + resident_bytes_of(windows_, columns_);
  }

  std::optional<Failure> failure;  // That of the first cell, since it was last reset.

 private:
  bool interpret(bool asks_if_restless);
  const float* window_of(std::uint32_t layer);
  bool holds_anywhere(language::CellColumn truths) const;
  bool evaluate_all();
  bool explain_failure();

  const GridView& grid_;
  Kernel kernel_;
  language::CellInterpreter interpreter_;
  bool (*store_)(language::CellColumn, const language::Strip&, float*);

  const CellRoutine* routine_ = nullptr;
  const Fresh* fresh_ = nullptr;
  language::Strip strip_{};
  language::LayerSet windows_read_ = 0;
  PageVector<float> windows_;  // For each layer, the strip and its rim.
  std::vector<const float*> inputs_;
  PageVector<float> columns_;  // Outputs that the interpreter has no column for.
  std::vector<double> results_;
  std::vector<language::CellColumn> outputs_;  // Here a step leads to the next row.
  bool is_restless_ = false;
};

}  // namespace loam
