#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "core/isa.hpp"

namespace loam::language {

// Every operation on numbers, once: its name here, its name in rules if it is a function, how many of a, b
// and c it takes, what is known of its result, when it fails, and its value. A draw takes a number from [0,
// 1) as a.
// clang-format off
#define LOAM_OPERATIONS(OP)                                                                                 \
  OP(copy,            "",           1, any,    never,     a)                                                \
  OP(negate,          "",           1, any,    never,     -a)                                               \
  OP(add,             "",           2, any,    never,     a + b)                                            \
  OP(subtract,        "",           2, any,    never,     a - b)                                            \
  OP(multiply,        "",           2, any,    never,     a * b)                                            \
  OP(multiply_add,    "",           3, any,    never,     a * b + c)                                        \
  OP(divide,          "",           2, any,    by_zero,   a / b)                                            \
  OP(floor_divide,    "",           2, any,    by_zero,   floor_quotient(a, b))                             \
  OP(modulo,          "",           2, any,    by_zero,   floor_remainder(a, b))                            \
  OP(power,           "",           2, any,    in_domain, raised(a, b))                                     \
  OP(square,          "",           1, any,    in_domain, a * a)                                            \
  OP(less,            "",           2, truth,  never,     only_if(a < b, 1))                                \
  OP(less_equal,      "",           2, truth,  never,     only_if(a <= b, 1))                               \
  OP(greater,         "",           2, truth,  never,     only_if(a > b, 1))                                \
  OP(greater_equal,   "",           2, truth,  never,     only_if(a >= b, 1))                               \
  OP(equal,           "",           2, truth,  never,     only_if(a == b, 1))                               \
  OP(unequal,         "",           2, truth,  never,     choose(a == b, 0, 1))                             \
  OP(select,          "",           3, any,    never,     choose(a == 0, c, b))                             \
  OP(both,            "",           2, truth,  never,     a * b)                                            \
  OP(either,          "",           2, truth,  never,     choose(a == 0, b, 1))                             \
  OP(absolute,        "abs",        1, any,    never,     abs(a))                                           \
  OP(minimum,         "min",        2, any,    never,     choose(b < a, b, a))                              \
  OP(maximum,         "max",        2, any,    never,     choose(b > a, b, a))                              \
  OP(clamp,           "clamp",      3, any,    never,     clamp(a, b, c))                                   \
  OP(round,           "round",      1, any,    infinite,  nearest_whole(a))                                 \
  OP(floor,           "floor",      1, any,    infinite,  whole_below(a))                                   \
  OP(ceil,            "ceil",       1, any,    infinite,  0 - whole_below(-a))                              \
  OP(root,            "sqrt",       1, any,    in_domain, sqrt(a))                                          \
  OP(exponential,     "exp",        1, any,    in_domain, exponential(a))                                   \
  OP(logarithm,       "log",        1, any,    in_domain, logarithm(a))                                     \
  OP(sine,            "sin",        1, finite, infinite,  sine(a))                                          \
  OP(cosine,          "cos",        1, finite, infinite,  cosine(a))                                        \
  OP(tangent,         "tan",        1, finite, infinite,  tangent(a))                                       \
  OP(tanh,            "tanh",       1, any,    never,     hyperbolic_tangent(a))                            \
  OP(arctangent,      "atan2",      2, any,    never,     arctangent(a, b))                                 \
  OP(hypotenuse,      "hypot",      2, any,    never,     hypotenuse(a, b))                                 \
  OP(wrap_angle,      "wrap_angle", 1, finite, infinite,  wrapped_angle(a))                                 \
  OP(uniform,         "uniform",    3, any,    never,     b + (c - b) * a)                                  \
  OP(random_whole,    "randint",    3, any,    in_domain, whole_between(a, b, c))                           \
  OP(gauss,           "gauss",      3, any,    never,     b + c * standard_normal(a))                       \
  OP(chance,          "chance",     2, truth,  never,     only_if(a < b, 1))                                \
  OP(draw,            "",           2, finite, never,     each_lane(keyed_draw, a, b))                      \
  OP(shortest,        "",           2, finite, never,     shortest_offset(a, b))                            \
  OP(bearing,         "",           3, finite, never,     bearing_of(a, b, c))                              \
  OP(squared_reach,   "",           2, any,    never,     each_lane(squared_reach_of, a, b))                \
  OP(single,          "",           1, any,    never,     each_lane(as_single, a, b))                       \
  OP(is_not_finite,   "",           1, truth,  never,     choose(abs(a) < infinity, 0, 1))                  \
  OP(is_out_of_domain, "",          3, truth,  never,     out_of_domain(a, b, c))
// clang-format on

#define LOAM_OPERATION_NAME(name, ...) name,
enum class Op : std::uint8_t { LOAM_OPERATIONS(LOAM_OPERATION_NAME) };

// Of every result that does not fail.
enum class Known : std::uint8_t { any, finite, truth };

// As in Python.
enum class Fails : std::uint8_t {
  never,
  by_zero,    // If b is 0.
  infinite,   // If a is not finite.
  in_domain,  // If Op::is_out_of_domain holds for the result and the last two arguments.
};

struct Operation {
  Op op;
  std::string_view function;
  std::size_t arity;
  Known known;
  Fails fails;

  bool is_draw() const { return op >= Op::uniform && op <= Op::chance; }
};

#define LOAM_OPERATION_FACTS(name, function, arity, known, fails, ...) \
  Operation{Op::name, function, arity, Known::known, Fails::fails},
inline constexpr std::array operations{LOAM_OPERATIONS(LOAM_OPERATION_FACTS)};

constexpr const Operation& facts_of(Op op) { return operations[static_cast<std::size_t>(op)]; }

double apply(Op op, double a, double b = 0, double c = 0);

// Where a vector loop reads. With a step of 0 it reads the same numbers again and again.
template <class Number>
struct OperandOf {
  const Number* first;
  std::size_t step;  // 0 or 1.
};
using Operand = OperandOf<double>;

// So many numbers make two cache lines.
template <class Number>
constexpr std::size_t numbers_at_once = 128 / sizeof(Number);

// Applies an operation to so many numbers, rounded up to a multiple of those.
template <class Number>
using LoopOf = void(Number* results, std::size_t count, const OperandOf<Number>& a,
                    const OperandOf<Number>& b, const OperandOf<Number>& c);

// Each has one for each operation. A result in binary32 is that in binary64, rounded.
struct VectorLoops {
  std::span<LoopOf<double>* const> doubles;
  std::span<LoopOf<float>* const> singles;
};

VectorLoops vector_loops(Isa isa);

}  // namespace loam::language
