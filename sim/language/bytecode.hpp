// Register bytecode whose every register is a column, so that an instruction is dispatched once for a whole
// batch of organisms. It has no jumps: both sides of a branch are computed, and a condition selects.

#pragma once

#include <array>
#include <span>
#include <vector>

#include "sim/language/program.hpp"

namespace loam::language {

enum class Code : std::uint8_t {
  operation,
  constant,
  global,
  grid_at,
  cell_draw,  // Of a key that stays in binary64.
  fetch,      // A column of the members that its argument names.
  visit,      // The next `index` instructions run over pairs of a row and a member within the squared reach.

  // For each pair.
  member,
  offsets,  // dx, dy and the squared distance.
  step,  // Op::select of Op::less_equal, as `c if a <= b else d`. Only a differs between the pairs of a row.
  load,  // The two columns of a plane.

  // From pairs to rows. But for the first, they take a term and a filter.
  size,
  count,  // For these two, the term is in a register of pairs, and is 0 where the filter fails. For the first
          // it is 0 or 1.
  sum,
  minimum,
  maximum,
  pick,  // The member with the least term. It also takes a draw, and the column of ids.
};

struct Register {
  enum class Bank : std::uint8_t { uniform, input, row, pair };

  Bank bank = Bank::uniform;
  std::uint32_t index = 0;

  friend bool operator==(Register, Register) = default;
};

struct Instruction {
  Code code;
  Op op{};
  std::uint32_t index = 0;
  double number = 0;
  SpeciesSet species = 0;
  std::array<Register, 3> targets{};
  std::array<Register, 4> arguments{};
};

struct Bytecode {
  struct Input {
    std::uint32_t variable;
    std::uint32_t column;  // Which holds the same, if the program has groups.
  };

  std::vector<Input> inputs;
  std::vector<Instruction> instructions;
  std::vector<Register> outputs;
  std::array<std::uint32_t, 4> registers{};  // In each bank.
  Geometry geometry;
};

// The programs of one stage. What they read of a member, or compute from that alone, is computed once for
// each organism and published as a column. The first two are x and y.
struct CompiledStage {
  Bytecode publisher;              // It has an output for each column.
  std::vector<Bytecode> programs;  // Each has one more output than its program: whether the row would fail.
};

CompiledStage compile(std::span<const Program* const> programs);

// What the variable of an input means to a cell.
struct CellInput {
  static CellInput of(std::uint32_t variable) { return {variable % 256, variable / 256}; }
  std::uint32_t variable() const { return layer + 256 * static_cast<std::uint32_t>(neighbor); }

  std::uint32_t layer;
  std::size_t neighbor;
};

// Its outputs may be in any bank. The last two say whether the cell would fail, and whether it is restless:
// whether anything but its neighbors, the parameters and the measures could change an output.
Bytecode compile_for_cells(const Program& program, bool is_at_edge);

}  // namespace loam::language
