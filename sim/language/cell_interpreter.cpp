#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/language/cell_interpreter.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "sim/language/cell_interpreter.hpp"

HWY_BEFORE_NAMESPACE();
namespace loam::HWY_NAMESPACE {
namespace {

HWY_FLATTEN void draw_for_cells(double key, const language::Strip& strip, float* results) {
  for (int row = 0; row < strip.rows; ++row, results += strip.stride) {
    const language::RowDraws draws(key, strip.first.y + row);
    const int first = strip.first.x;
    int small_ones = 0;
    for (int i = 0; i < chunk_side; ++i) {
      results[i] = draws.rough(first + i);
      small_ones += draws.is_small(first + i) ? 1 : 0;
    }
    for (int i = 0; small_ones > 0 && i < chunk_side; ++i) results[i] = draws.at(first + i);
  }
}

}  // namespace
}  // namespace loam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace loam {

HWY_EXPORT(draw_for_cells);

language::CellInterpreter::CellInterpreter(Isa isa)
    : loops_(vector_loops(isa).singles), draw_(isa.select(HWY_DISPATCH_TABLE(draw_for_cells))) {}

namespace language {

CellCode::CellCode(const Program& program, bool is_at_edge)
    : code_(compile_for_cells(program, is_at_edge)),
      uniforms_(code_.registers[static_cast<std::size_t>(Register::Bank::uniform)]),
      spread_(uniforms_.size()),
      before_last_output_(code_.instructions.size()) {
  const auto others = std::span(code_.outputs).first(code_.outputs.size() - 1);
  while (before_last_output_ > uniforms_.size() &&
         std::ranges::count(others, code_.instructions[before_last_output_ - 1].targets[0]) == 0)
    --before_last_output_;
}

std::uint64_t CellCode::cost() const {
  std::uint64_t sum = 0;
  for (const Instruction& it : instructions_of_rows(true)) {
    const bool is_slow =
        it.code == Code::grid_at || it.op == Op::power || (it.op >= Op::exponential && it.op <= Op::gauss);
    sum += (is_slow ? 50 : 1) + (it.code == Code::cell_draw ? 4 : 0);
  }
  return sum;
}

void CellCode::set_globals(std::span<const double> globals) {
  for (const Instruction& it : std::span(code_.instructions).first(uniforms_.size())) {
    double& result = uniforms_[it.targets[0].index];
    result = it.code == Code::global ? globals[it.index] : it.number;
    if (it.code == Code::operation)
      result = apply(it.op, uniform(it.arguments[0]), uniform(it.arguments[1]), uniform(it.arguments[2]));
    spread_[it.targets[0].index].lanes.fill(static_cast<float>(result));
  }
}

std::span<const CellColumn> CellInterpreter::run(const CellCode& code, const Strip& strip,
                                                 std::span<const float* const> inputs, GridAt grid_at,
                                                 bool with_last_output) {
  // An odd number of cache lines, so that registers share no cache sets.
  constexpr std::size_t stride = Strip::most_cells + 16;
  registers_.resize(code.bytecode().registers[static_cast<std::size_t>(Register::Bank::row)] * stride);
  const auto column = [&](Register it) -> CellColumn {
    if (it.bank == Register::Bank::uniform) return {code.spread(it), 0};
    return {it.bank == Register::Bank::input ? inputs[it.index] : &registers_[it.index * stride], 1};
  };
  for (const Instruction& it : code.instructions_of_rows(with_last_output)) {
    float* const results = &registers_[it.targets[0].index * stride];
    const CellColumn a = column(it.arguments[0]);
    const CellColumn b = column(it.arguments[1]);
    if (it.code == Code::operation) {
      loops_[static_cast<std::size_t>(it.op)](results, strip.size(), a, b, column(it.arguments[2]));
    } else if (it.code == Code::cell_draw) {
      draw_(code.uniform(it.arguments[0]), strip, results);
    } else {
      for (std::size_t i = 0; i < strip.size(); ++i)
        results[i] = static_cast<float>(grid_at(it.index, a.first[i * a.step], b.first[i * b.step]));
    }
  }
  outputs_.clear();
  for (const Register it : code.bytecode().outputs) outputs_.push_back(column(it));
  return outputs_;
}

}  // namespace language
}  // namespace loam
#endif
