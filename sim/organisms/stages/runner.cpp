#include "sim/organisms/stages/runner.hpp"

#include <stdexcept>

#include "sim/fields/grid_view.hpp"
#include "sim/language/evaluator.hpp"
#include "sim/organisms/stores/variables.hpp"

namespace loam {
namespace {

class StoredSubject final : public language::Subject {
 public:
  StoredSubject(const Context& context, const SpeciesBlock& block, std::size_t lane, std::uint32_t place)
      : context_(context), block_(block), lane_(lane), place_(place) {}

  double own(std::uint32_t variable) const override { return variables::value_of(block_, lane_, variable); }
  double grid_at(std::uint32_t layer, double x, double y) const override {
    return context_.grid.at(layer, x, y);
  }

  std::vector<double> near(language::SpeciesSet species, double squared_reach) const override {
    return context_.neighborhood->members_near(place_, species, squared_reach);
  }

  double of(double member, std::uint32_t variable) const override {
    const Neighborhood::Location it = context_.neighborhood->locate(member);
    return variables::value_of(it.block, it.lane, variable);
  }

 private:
  const Context& context_;
  SpeciesBlock block_;
  std::size_t lane_;
  std::uint32_t place_;
};

class BatchSurroundings final : public language::Surroundings {
 public:
  BatchSurroundings(const Context& context, std::uint32_t first_place, neighbor_search::Find* finder,
                    neighbor_search::Scratch& scratch)
      : context_(context), first_place_(first_place), find_(finder), scratch_(scratch) {}

  double grid_at(std::uint32_t layer, double x, double y) const override {
    return context_.grid.at(layer, x, y);
  }

  void find(language::SpeciesSet species, std::size_t first, std::span<const double> squared_reach,
            language::Tile& tile) override {
    find_(*context_.neighborhood, species, first_place_ + static_cast<std::uint32_t>(first), squared_reach,
          scratch_, tile);
  }

 private:
  const Context& context_;
  std::uint32_t first_place_;
  neighbor_search::Find* find_;
  neighbor_search::Scratch& scratch_;
};

}  // namespace

std::span<Column<double>> Runner::spare_columns(std::size_t count) {
  if (count > columns_.size()) columns_.resize(count);
  return std::span(columns_).first(count);
}

Runner::Outputs Runner::pointers_to(std::span<const Column<double>> columns) {
  pointers_.clear();
  for (const Column<double>& it : columns) pointers_.push_back(it.data());
  return pointers_;
}

Runner::Outputs Runner::interpret(const language::Bytecode& bytecode, const Context& context,
                                  std::size_t count, std::uint32_t first_place) {
  BatchSurroundings surroundings(context, first_place, find_, search);
  const auto planes =
      context.neighborhood ? context.neighborhood->planes() : std::span<const language::Plane>();
  return interpreter_.run(bytecode, {count, context.globals, pointers_, surroundings, planes});
}

Runner::Outputs Runner::interpret(const language::Bytecode& bytecode, const Context& context,
                                  const SpeciesBlock& block) {
  if (kernel_ == Kernel::reference) return {};
  pointers_.clear();
  for (auto spare = spare_columns(bytecode.inputs.size()).begin();
       const language::Bytecode::Input& it : bytecode.inputs)
    pointers_.push_back(variables::read(block, it.variable, *spare++));
  return interpret(bytecode, context, block.organisms().count, 0);
}

Runner::Outputs Runner::run(const Routine& routine, const Context& context, const SpeciesBlock& block) {
  const std::size_t count = block.organisms().count;
  const auto row_at = [&](std::size_t lane) { return Row{block, lane, 0}; };
  if (kernel_ == Kernel::reference) return evaluate_all(routine.program, context, count, row_at);
  return without_failures(interpret(routine.bytecode, context, block), routine.program, context, count,
                          row_at);
}

Runner::Outputs Runner::run(const Routine& routine, const Context& context, std::uint32_t first_place,
                            std::size_t count) {
  const auto row_at = [&](std::size_t row) {
    const auto place = static_cast<std::uint32_t>(first_place + row);
    const Neighborhood::Location it = context.neighborhood->locate(place + 1);
    return Row{it.block, it.lane, place};
  };
  if (kernel_ == Kernel::reference) return evaluate_all(routine.program, context, count, row_at);
  pointers_.clear();
  for (auto spare = spare_columns(routine.bytecode.inputs.size()).begin();
       const language::Bytecode::Input& it : routine.bytecode.inputs) {
    const auto* const plane = &context.neighborhood->planes()[it.column / 2][first_place];
    for (std::size_t row = 0; row < count; ++row) (*spare)[row] = plane[row][it.column % 2];
    pointers_.push_back(spare++->data());
  }
  return without_failures(interpret(routine.bytecode, context, count, first_place), routine.program, context,
                          count, row_at);
}

// Returns whether it went well.
bool Runner::evaluate_one(const language::Program& program, const Context& context, const Row& row) {
  const EntityId id = row.block.organisms().id[row.lane];
  if (failure && failure->organism < id) return false;
  row_.resize(program.outputs());
  try {
    evaluate(program, context.globals, StoredSubject(context, row.block, row.lane, row.place), row_);
  } catch (const language::Fault& fault) {
    failure = {id, row.block.population->index, fault};
    return false;
  }
  return true;
}

Runner::Outputs Runner::evaluate_all(const language::Program& program, const Context& context,
                                     std::size_t count, RowAt row_at) {
  const std::span<Column<double>> columns = spare_columns(program.outputs());
  for (std::size_t row = 0; row < count; ++row) {
    if (!evaluate_one(program, context, row_at(row))) continue;
    for (std::size_t i = 0; i < columns.size(); ++i) columns[i][row] = row_[i];
  }
  return pointers_to(columns);
}

Runner::Outputs Runner::by_lane(std::span<const double> records, std::size_t size, std::size_t outputs) {
  const std::span<Column<double>> columns = spare_columns(outputs);
  for (std::size_t i = 0; i < outputs; ++i) {
    for (std::size_t first = 0; first < records.size(); first += size)
      columns[i][static_cast<std::int64_t>(records[first])] = records[first + 1 + i];
  }
  return pointers_to(columns);
}

// The interpreter only says which rows fail, so the message is the evaluator's under either kernel.
Runner::Outputs Runner::without_failures(Outputs outputs, const language::Program& program,
                                         const Context& context, std::size_t count, RowAt row_at) {
  const double* const fails = outputs.back();
  const bool has_any = std::count(fails, fails + count, 1.0) > 0;
  for (std::size_t row = 0; has_any && row < count; ++row) {
    if (fails[row] != 0 && evaluate_one(program, context, row_at(row)))
      throw std::logic_error("the twins of a rule disagree");
  }
  return outputs.first(program.outputs());
}

}  // namespace loam
