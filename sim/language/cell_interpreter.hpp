// Runs the bytecode of cells over a strip of them. It is the organisms' interpreter in binary32, and needs no
// visits: what a strip's neighbors hold is the same strip, shifted.

#pragma once

#include <span>
#include <vector>

#include "core/function_ref.hpp"
#include "core/pages.hpp"
#include "sim/language/bytecode.hpp"
#include "sim/language/neighbors.hpp"

namespace loam::language {

using CellColumn = OperandOf<float>;

// Bytecode, with the values that are the same in all cells.
class CellCode {
 public:
  CellCode(const Program& program, bool is_at_edge);

  // Computes those values, in binary64.
  void set_globals(std::span<const double> globals);

  // Roughly, for one cell, in additions.
  std::uint64_t cost() const;
  const Bytecode& bytecode() const { return code_; }
  std::span<const Instruction> instructions_of_rows(bool with_last_output) const {
    const std::size_t end = with_last_output ? code_.instructions.size() : before_last_output_;
    return std::span(code_.instructions).first(end).subspan(uniforms_.size());
  }
  double uniform(Register it) const { return uniforms_[it.index]; }
  const float* spread(Register it) const { return spread_[it.index].lanes.data(); }

 private:
  struct alignas(64) Spread {
    std::array<float, 16> lanes;
  };

  Bytecode code_;
  std::vector<double> uniforms_;  // The first instructions compute them, one each.
  std::vector<Spread> spread_;
  std::size_t before_last_output_;  // The instructions from here on serve only that.
};

// Some rows of a chunk, as one column of numbers. What lies between two rows is computed too, and means
// nothing.
struct Strip {
  static constexpr int most_rows = 8;
  static constexpr std::size_t most_cells = std::size_t{most_rows} * (chunk_side + 2 * longest_reach);

  CellCoord first;
  int rows;
  int columns;
  std::size_t stride;  // From one row to the next.

  std::size_t size() const { return (rows - 1) * stride + chunk_side; }
};

// One for each worker.
class CellInterpreter {
 public:
  using GridAt = FunctionRef<double(std::uint32_t layer, double x, double y)>;

  explicit CellInterpreter(Isa isa);

  // Each input is readable up to a multiple of 32. The outputs last until the next run.
  std::span<const CellColumn> run(const CellCode& code, const Strip& strip,
                                  std::span<const float* const> inputs, GridAt grid_at,
                                  bool with_last_output);

  std::uint64_t held_bytes() const { return resident_bytes_of(registers_); }

 private:
  std::span<LoopOf<float>* const> loops_;
  void (*draw_)(double key, const Strip& strip, float* results);
  PageVector<float> registers_;
  std::vector<CellColumn> outputs_;
};

}  // namespace loam::language
