// Runs bytecode over a batch of rows.
//
// A visit takes the rows a tile at a time, one in each lane of a vector. Its registers hold the first member
// of every row, then the second, and so on. So a row's own value is one vector, and no lane is summed across.
//
//              row 0   row 1   row 2   row 3
//   vector 0 |   a       b       a       d   |
//   vector 1 |   b       c               a   |
//   vector 2 |           d                   |

#pragma once

#include <span>
#include <vector>

#include "core/pages.hpp"
#include "sim/language/bytecode.hpp"

namespace loam::language {

// The members that some rows see, as where they start among the numbers of a plane: twice their places.
struct Tile {
  static constexpr std::size_t most_rows = 16;

  std::array<std::uint32_t, most_rows> counts;
  std::array<const std::uint32_t*, most_rows>
      members;                         // Each goes on with harmless ones, to the largest count.
  std::array<double, most_rows> x, y;  // Where the rows are.
  bool crosses_an_edge;                // Of a torus.
};

// What a batch knows of its world.
class Surroundings {
 public:
  virtual ~Surroundings() = default;

  virtual double grid_at(std::uint32_t layer, double x, double y) const = 0;

  // For the rows from `first` on. One with a negative reach sees nobody. Only programs with groups ask.
  virtual void find(SpeciesSet /*species*/, std::size_t /*first*/, std::span<const double> /*squared_reach*/,
                    Tile& /*tile*/) {}
};

// Two published columns side by side, since a pair then loads both at once.
using Plane = HugeVector<std::array<double, 2>>;

struct Batch {
  std::size_t rows;
  std::span<const double> globals;
  std::span<const double* const> inputs;  // Each is readable up to a multiple of 16.
  Surroundings& surroundings;
  std::span<const Plane> planes;  // Member m is at m - 1.
};

// One for each worker. It keeps its registers for their memory.
class Interpreter {
 public:
  explicit Interpreter(Isa isa);

  // Returns the outputs, which last until the next run.
  std::span<const double* const> run(const Bytecode& code, const Batch& batch);

  std::uint64_t held_bytes() const {
    return resident_bytes_of(registers_.uniforms, registers_.rows, registers_.pairs);
  }

  struct Registers {
    std::span<LoopOf<double>* const> loops;
    std::vector<double> uniforms, rows, pairs;
    std::vector<const double*> outputs;
  };

 private:
  void (*run_)(const Bytecode&, const Batch&, Registers&);
  Registers registers_;
};

}  // namespace loam::language
