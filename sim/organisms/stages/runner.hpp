#pragma once

#include <optional>
#include <span>
#include <vector>

#include "sim/organisms/stages/neighbor_search.hpp"
#include "sim/settings/kernel_choice.hpp"

namespace loam {

struct GridView;

// What a stage or a measure runs in.
struct Context {
  std::span<const double> globals;
  const GridView& grid;
  const Neighborhood* neighborhood;
};

// A program in the forms of both twins.
struct Routine {
  const language::Program& program;
  const language::Bytecode& bytecode;
};

// One worker's way of running programs, by the interpreter or by the plain evaluator. Either gives a column
// for each output, which lasts until the next run.
class alignas(128) Runner {
 public:
  using Outputs = std::span<const double* const>;

  struct Failure {
    EntityId organism;
    std::size_t species;
    language::Fault fault;
  };

  explicit Runner(KernelChoice choice)
      : kernel_(choice.kernel), interpreter_(choice.isa), find_(neighbor_search::find(choice.isa)) {}

  // For a program without groups.
  Outputs run(const Routine& routine, const Context& context, const SpeciesBlock& block);
  // For one with groups, and the organisms from this place on.
  Outputs run(const Routine& routine, const Context& context, std::uint32_t first_place, std::size_t count);
  // For bytecode that cannot fail. The evaluator reads the stores, so under it this gives nothing.
  Outputs interpret(const language::Bytecode& bytecode, const Context& context, const SpeciesBlock& block);

  // From records of `size` numbers, each a lane and its outputs.
  Outputs by_lane(std::span<const double> records, std::size_t size, std::size_t outputs);

  std::uint64_t held_bytes() const {
    return interpreter_.held_bytes() + search.held_bytes() + resident_bytes_of(columns_);
  }

  std::optional<Failure>
      failure;  // That of the lowest id, since it was last reset. The outputs are then worthless.
  neighbor_search::Scratch search;

 private:
  // Where the i-th row of a batch is.
  struct Row {
    SpeciesBlock block;
    std::size_t lane;
    std::uint32_t place;
  };
  using RowAt = FunctionRef<Row(std::size_t)>;

  std::span<Column<double>> spare_columns(std::size_t count);
  Outputs pointers_to(std::span<const Column<double>> columns);
  Outputs interpret(const language::Bytecode& bytecode, const Context& context, std::size_t count,
                    std::uint32_t first_place);
  Outputs evaluate_all(const language::Program& program, const Context& context, std::size_t count,
                       RowAt row_at);
  bool evaluate_one(const language::Program& program, const Context& context, const Row& row);
  Outputs without_failures(Outputs outputs, const language::Program& program, const Context& context,
                           std::size_t count, RowAt row_at);

  Kernel kernel_;
  language::Interpreter interpreter_;
  neighbor_search::Find* find_;
  std::vector<Column<double>> columns_;
  std::vector<const double*> pointers_;
  std::vector<double> row_;
};

}  // namespace loam
