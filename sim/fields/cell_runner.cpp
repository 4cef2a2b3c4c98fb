#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/fields/cell_runner.cpp"
#include <hwy/foreach_target.h>

#include <stdexcept>

#include "core/prefetch.hpp"
#include "core/singles-inl.hpp"
#include "sim/fields/cell_runner.hpp"
#include "sim/language/evaluator.hpp"

HWY_BEFORE_NAMESPACE();
namespace loam::HWY_NAMESPACE {
namespace {

template <bool IsNarrow>
HWY_INLINE bool store_rows(language::CellColumn from, const language::Strip& strip, float* to) {
  SinglesMask fits = SinglesMask::first(Singles::count);
  for (int left = strip.rows, columns = strip.columns; left > 0;
       --left, from.first += from.step, to += chunk_side) {
#pragma GCC unroll 8
    for (int x = 0; x < chunk_side; x += Singles::count) {
      if (x % 16 == 0) prefetch_far(to + std::ptrdiff_t{language::Strip::most_rows} * chunk_side + x);
      const Singles whole = Singles::at(from.first + x);
      const Singles value = IsNarrow ? only_if(SinglesMask::first(std::max(columns - x, 0)), whole) : whole;
      fits = fits & (abs(value) <= max_field_value);
      only_if(abs(value) >= least_field_value, value).store(to + x);
    }
  }
  return all_of(fits);
}

bool store_strip(language::CellColumn from, const language::Strip& strip, float* to) {
  return strip.columns < chunk_side ? store_rows<true>(from, strip, to) : store_rows<false>(from, strip, to);
}

}  // namespace
}  // namespace loam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace loam {
namespace {

using language::CellColumn;
using language::Strip;

constexpr std::size_t window_size = std::size_t{Strip::most_rows + 2 * language::longest_reach + 1} *
                                    (chunk_side + 2 * language::longest_reach);

float within_period(const CellRoutine& routine, std::uint32_t layer, float value) {
  if (layer != layers::x && layer != layers::y) return value;
  return static_cast<float>(static_cast<int>(value) %
                            (layer == layers::x ? routine.period.x : routine.period.y));
}

class CellAsSubject final : public language::Subject {
 public:
  // `index` is its place among the fresh rows.
  CellAsSubject(const GridView& grid, const CellRoutine& routine, const CellRunner::Fresh& fresh,
                CellCoord cell, std::size_t index)
      : grid_(grid), routine_(routine), fresh_(fresh), cell_(cell), index_(index) {}

  double own(std::uint32_t layer) const override {
    const float* fresh = layer >= layers::first_field ? fresh_[layer - layers::first_field] : nullptr;
    return fresh ? fresh[index_] : within_period(routine_, layer, grid_.at(layer, cell_));
  }

  double of(double member, std::uint32_t layer) const override {
    const Offset offset = language::neighbors[language::neighbor_of(member)];
    return offset == Offset{} ? own(layer) : grid_.at(layer, cell_ + offset);
  }

  double grid_at(std::uint32_t layer, double x, double y) const override { return grid_.at(layer, x, y); }
  double draw(double key) const override { return language::RowDraws(key, cell_.y).at(cell_.x); }

 private:
  const GridView& grid_;
  const CellRoutine& routine_;
  const CellRunner::Fresh& fresh_;
  CellCoord cell_;
  std::size_t index_;
};

bool store_plainly(CellColumn from, const Strip& strip, float* to) {
  for (int row = 0; row < strip.rows; ++row) {
    for (int x = 0; x < chunk_side; ++x)
      *to++ = x < strip.columns ? as_stored(from.first[row * from.step + x]) : 0;
  }
  return true;  // The evaluator has checked them.
}

}  // namespace

HWY_EXPORT(store_strip);

CellRoutine::CellRoutine(const language::Program& checked, CellCoord its_period)
    : program(checked), period(its_period), inner_(checked, false) {
  if (program.reach > 0) at_edge_.emplace(program, true);
}

void CellRoutine::set_globals(std::span<const double> values) {
  globals_.assign(values.begin(), values.end());
  inner_.set_globals(values);
  if (at_edge_) at_edge_->set_globals(values);
}

CellRunner::CellRunner(const GridView& grid, KernelChoice choice)
    : grid_(grid),
      kernel_(choice.kernel),
      interpreter_(choice.isa),
      store_(kernel_ == Kernel::tuned ? choice.isa.select(HWY_DISPATCH_TABLE(store_strip)) : store_plainly) {}

bool CellRunner::run(const CellRoutine& routine, const CellBox& rows, const Fresh& fresh,
                     bool asks_if_restless) {
  const language::Program& program = routine.program;
  routine_ = &routine;
  fresh_ = &fresh;
  strip_ = {{rows.left, rows.bottom},
            rows.height(),
            rows.width(),
            static_cast<std::size_t>(chunk_side + 2 * program.reach)};
  outputs_.resize(program.outputs());
  columns_.resize(program.outputs() * Strip::most_cells);
  if (kernel_ == Kernel::tuned) return interpret(asks_if_restless) || explain_failure();

  // It cannot tell which cells a draw or the clock matters to.
  const auto is_the_clock = [](std::uint32_t it) {
    return it == language::globals::tick || it == language::globals::time;
  };
  is_restless_ =
      program.draws || program.reads_far || std::ranges::any_of(program.globals_read, is_the_clock);
  return evaluate_all();
}

bool CellRunner::store(std::size_t number, float* to) {
  return store_(outputs_[number], strip_, to) || explain_failure();
}

// Where the strip's first cell is.
const float* CellRunner::window_of(std::uint32_t layer) {
  const int reach = routine_->program.reach;
  if (reach == 0 && layer >= layers::first_field) {
    const std::size_t field = layer - layers::first_field;
    return (*fresh_)[field] ? (*fresh_)[field] : &grid_.fields->at(field, strip_.first);
  }
  float* const window = &windows_[layer * window_size];
  if ((windows_read_ & language::only_layer(layer)) == 0) {
    windows_read_ |= language::only_layer(layer);
    const auto [x, y] = strip_.first;
    const CellBox box = CellBox{x, y, x + strip_.columns, y + strip_.rows}.grown_by(reach);
    grid_.read(layer, box, window, strip_.stride);
    if (box.right > routine_->period.x || box.top > routine_->period.y) {
      for (float& it : std::span(window, box.height() * strip_.stride))
        it = within_period(*routine_, layer, it);
    }
  }
  return window + reach * (strip_.stride + 1);
}

bool CellRunner::interpret(bool asks_if_restless) {
  const language::Program& program = routine_->program;
  const auto [x, y] = strip_.first;
  const language::CellCode& code = routine_->code(
      !grid_.shape.wraps &&
      !grid_.shape.holds(CellBox{x, y, x + strip_.columns, y + strip_.rows}.grown_by(program.reach)));
  windows_.resize(std::bit_width(program.layers_read | 1) * window_size);
  windows_read_ = 0;
  inputs_.clear();
  for (const language::Bytecode::Input& it : code.bytecode().inputs) {
    const auto [layer, neighbor] = language::CellInput::of(it.variable);
    const auto [dx, dy] = language::neighbors[neighbor];
    inputs_.push_back(window_of(layer) + dy * static_cast<std::ptrdiff_t>(strip_.stride) + dx);
  }
  const std::span<const CellColumn> results = interpreter_.run(
      code, strip_, inputs_,
      [&](std::uint32_t layer, double at_x, double at_y) { return grid_.at(layer, at_x, at_y); },
      asks_if_restless);
  for (std::size_t i = 0; i < outputs_.size(); ++i) {
    float* const row = &columns_[i * Strip::most_cells];
    if (results[i].step == 0) std::fill_n(row, chunk_side, *results[i].first);
    outputs_[i] = results[i].step == 0 ? CellColumn{row, 0} : CellColumn{results[i].first, strip_.stride};
  }
  is_restless_ = asks_if_restless && holds_anywhere(results.back());
  return !holds_anywhere(results[outputs_.size()]);
}

bool CellRunner::holds_anywhere(CellColumn truths) const {
  if (truths.step == 0) return *truths.first != 0;
  std::uint32_t bits = 0;
  for (int row = 0; row < strip_.rows && bits == 0; ++row) {
    for (const float it : std::span(truths.first + row * strip_.stride, strip_.columns))
      bits |= std::bit_cast<std::uint32_t>(it);
  }
  return bits != 0;
}

bool CellRunner::evaluate_all() {
  results_.resize(outputs_.size());
  for (std::size_t i = 0; i < outputs_.size(); ++i)
    outputs_[i] = {&columns_[i * Strip::most_cells], chunk_side};
  for (int row = 0; row < strip_.rows; ++row) {
    for (int column = 0; column < strip_.columns; ++column) {
      const CellCoord cell = strip_.first + Offset{column, row};
      const std::size_t index = row * chunk_side + column;
      if (failure && failure->is_before(cell)) return false;
      try {
        evaluate(routine_->program, routine_->globals(),
                 CellAsSubject(grid_, *routine_, *fresh_, cell, index), results_);
      } catch (const language::Fault& fault) {
        failure = {cell, fault};
        return false;
      }
      for (std::size_t i = 0; i < results_.size(); ++i)
        columns_[i * Strip::most_cells + index] = static_cast<float>(results_[i]);
    }
  }
  return true;
}

// The interpreter only says that a cell fails, so the message is the evaluator's under either kernel.
bool CellRunner::explain_failure() {
  if (evaluate_all()) throw std::logic_error("the twins of a rule disagree");
  return false;
}

}  // namespace loam
#endif
