// Rules once they are checked: every name is a number, and every value has a type.
//
// Every value but a group is one double. A member is a number from 1 up, which only the caller understands,
// and None is 0.

#pragma once

#include <bit>
#include <cstdint>
#include <string>
#include <vector>

#include "core/dice.hpp"
#include "sim/language/fault.hpp"
#include "sim/language/operations.hpp"

namespace loam::language {

using SpeciesSet = std::uint64_t;  // A bit for each.

// A variable is a value of each organism, and a global one of the world. The caller numbers both, from these
// on.
namespace variables {
enum : std::uint8_t { id, x, y, heading, species };
}
namespace globals {
enum : std::uint8_t { key_of_draws, tick, time };
}

// A layer has a number in each cell, and is what a variable is to a cell. `inside` is 0 beyond the world's
// edge.
namespace layers {
enum : std::uint8_t { inside, x, y, material, first_field };
static_assert(+x == +variables::x && +y == +variables::y);
}  // namespace layers
using LayerSet = std::uint64_t;  // A bit for each.

constexpr LayerSet only_layer(std::uint32_t layer) { return LayerSet{1} << layer; }

struct Type {
  enum class Kind : std::uint8_t { number, member, group, material, species };

  Kind kind = Kind::number;
  SpeciesSet species = 0;  // Those that a member may be of.
  bool is_of_cells = false;

  // Of a value that is of one or the other.
  Type operator|(Type other) const {
    return {kind, species | other.species, is_of_cells || other.is_of_cells};
  }
  Type member() const { return {Kind::member, species, is_of_cells}; }
  bool is_none() const { return kind == Kind::member && species == 0 && !is_of_cells; }
};

enum class Reduction : std::uint8_t { count, sum, mean, minimum, maximum, any, all, nearest, choice };

struct Term {
  enum class Kind : std::uint8_t {
    constant,
    global,
    measure,  // A global that may have no value.
    variable,
    local,
    draw,
    operation,    // Of its arguments.
    fold,         // Its arguments from left to right, with an operation between each two.
    comparison,   // Likewise.
    among,        // Whether the first argument equals any other.
    conjunction,  // As `and`.
    disjunction,
    conditional,  // The condition and the two values.
    grid_at,      // A layer at any place.
    member,       // That which a generator is at.
    attribute,    // Of its argument, as are the next four.
    dx,
    dy,
    distance,
    bearing,
    near,       // Its argument is the radius.
    around,     // The first `index` of a cell's neighbors.
    everybody,  // Only while a measure is checked.
    filter,     // A group and a condition.
    aggregate,  // A group, and a term for each member or the draw that breaks ties.
  };

  struct Step {
    Op op;
    Span span;
    bool is_single = false;
  };

  Kind kind = Kind::constant;
  Type type{};
  Span span{};
  std::vector<Term> arguments;
  std::uint32_t index = 0;  // Of a global, a variable, a layer, a local or a draw.
  double number = 0;
  std::vector<Step> steps;
  Reduction reduction{};
  bool is_single = false;  // Its value is rounded to binary32, as is the result of such a step.
};

struct Statement {
  enum class Kind : std::uint8_t { set_local, set_variable, branches, action };

  Kind kind;
  std::uint32_t index = 0;
  std::vector<Term> terms;                     // The value, the conditions or the arguments.
  std::vector<std::vector<Statement>> blocks;  // One for each condition, and perhaps one more.
};

// One call in the text. Its outputs are whether it was made, and then its arguments.
struct Action {
  enum class Kind : std::uint8_t { die, spawn, kill, move_to, move_to_vacancy, claim, put, emit, report };

  Kind kind;
  Span span;
  std::size_t first_output = 0;
  std::size_t arguments = 0;
  // Of spawn: the variable of each argument. One more argument is the mate. Of emit: the field's layer.
  std::vector<std::uint32_t> named;
};

// The plane, or torus, on which offsets are taken.
struct Geometry {
  double width = 0;
  double height = 0;
  bool wraps = false;
};

// Running it for an organism or a cell changes nothing. It gives a row of outputs: those of each action, and
// then the variables that it assigns.
struct Program {
  std::vector<Statement> statements;
  std::vector<Action> actions;
  std::vector<std::uint32_t> assigned;
  std::size_t first_assigned = 0;
  std::size_t locals = 0;
  std::vector<std::uint32_t> variables_read, globals_read;
  SpeciesSet sought = 0;  // By near().
  Geometry geometry;
  std::vector<std::string> warnings;  // Of what is allowed but hardly meant.

  bool is_of_cells = false;
  LayerSet layers_read = 0;
  int reach = 0;           // Of a cell's farthest neighbor.
  bool reads_far = false;  // At a place that is computed.
  bool draws = false;

  std::size_t outputs() const { return first_assigned + assigned.size(); }
};

// A measure's aggregates are taken out of its expression, which reads their results as globals. Each program
// reports one number, or for a member that is filtered out, none.
struct MeasureProgram {
  struct Aggregate {
    Reduction reduction;
    SpeciesSet species;  // None for cells.
    Program term;
  };

  std::vector<Aggregate> aggregates;
  std::uint32_t first_global = 0;
  Program result;
};

// Of members that are equal, the highest is picked. Different ids have different priorities.
inline std::uint64_t tie_break(double draw, double id) {
  return Dice(std::bit_cast<std::uint64_t>(draw)).with(std::bit_cast<std::uint64_t>(id)).bits();
}

}  // namespace loam::language
