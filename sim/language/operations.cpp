#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/language/operations.cpp"
#include <hwy/foreach_target.h>

#include <utility>

#include "core/dice.hpp"
#include "core/elementary-inl.hpp"
#include "core/singles-inl.hpp"
#include "sim/language/operations.hpp"

HWY_BEFORE_NAMESPACE();
namespace loam::HWY_NAMESPACE {
namespace {

using language::Op;
using language::OperandOf;

// As std::fmod, which is exact, but slow for the whole numbers that rules mostly have.
HWY_INLINE double truncated_remainder(double a, double b) {
  if (std::abs(a) < 0x1p62 && std::abs(b) < 0x1p62 && b != 0) {
    const auto [top, bottom] = std::pair(static_cast<std::int64_t>(a), static_cast<std::int64_t>(b));
    if (static_cast<double>(top) == a && static_cast<double>(bottom) == b)
      return static_cast<double>(top % bottom);
  }
  return std::fmod(a, b);
}

// It has the sign of the divisor.
double floor_remainder(double a, double b) {
  const double rest = truncated_remainder(a, b);
  if (rest == 0) return std::copysign(0.0, b);
  return (rest < 0) == (b < 0) ? rest : rest + b;
}

double floor_quotient(double a, double b) {
  const double rest = truncated_remainder(a, b);
  const double nearly = (a - rest) / b - (rest != 0 && (rest < 0) != (b < 0) ? 1 : 0);
  if (nearly == 0) return std::copysign(0.0, a / b);
  const double below = whole_below(nearly);
  return nearly - below > 0.5 ? below + 1 : below;
}

// Whether all are small whole numbers, and every divisor is positive. A rounded quotient then has the right
// floor.
HWY_INLINE bool divide_simply(Wide a, Wide b) {
  const Wide fractions = choose(abs(a) + abs(b) < 0x1p51, (a - floor(a)) + (b - floor(b)), 1);
  return !any((fractions > 0) | (b <= 0));
}

HWY_INLINE Wide floor_remainder(Wide a, Wide b) {
  if (divide_simply(a, b)) return abs(a - floor(a / b) * b);
  return each_lane([](double top, double bottom) HWY_ATTR { return floor_remainder(top, bottom); }, a, b);
}

HWY_INLINE Wide floor_quotient(Wide a, Wide b) {
  if (divide_simply(a, b)) return choose(a == 0, a, floor(a / b));
  return each_lane([](double top, double bottom) HWY_ATTR { return floor_quotient(top, bottom); }, a, b);
}

HWY_INLINE double keyed_draw(double key, double more) {
  return Dice(std::bit_cast<std::uint64_t>(key)).with(std::bit_cast<std::uint64_t>(more)).unit();
}

HWY_INLINE double as_single(double it, double /*unused*/) { return static_cast<float>(it); }

// The largest squared distance whose root is at most the radius, or if `is_strict`, below it. Otherwise -1.
double squared_reach_of(double radius, double is_strict) {
  const double most = is_strict != 0 ? std::nextafter(radius, -infinity) : radius;
  if (!(most >= 0)) return -1;
  if (most > 0x1p500) return infinity;
  const auto beside = [](double it, int way) {
    return std::bit_cast<double>(std::bit_cast<std::int64_t>(it) + way);
  };
  double squared = most * most;
  while (std::sqrt(squared) > most) squared = beside(squared, -1);
  while (std::sqrt(beside(squared, 1)) <= most) squared = beside(squared, 1);
  return squared;
}

template <class Real>
HWY_INLINE Real wrapped_angle(Real angle) {
  const auto within_a_turn = [](double it, double turn) {
    return std::abs(it) > 1e9 ? std::fmod(it, turn) : it;
  };
  if (HWY_UNLIKELY(any(abs(angle) > 1e9))) angle = each_lane(within_a_turn, angle, exact::two_pi);
  const Real turns = whole_below((angle + exact::pi) / exact::two_pi);
  return choose(abs(angle) <= exact::pi, angle, clamp(angle - exact::two_pi * turns, -exact::pi, exact::pi));
}

// No number unless the bounds are whole, and in order.
template <class Real>
HWY_INLINE Real whole_between(Real draw, Real low, Real high) {
  const Real fractions = abs(nearest_whole(low) - low) + abs(nearest_whole(high) - high);
  const Real drawn = least(low + whole_below(draw * (high - low + 1)), high);
  return choose(fractions == 0, choose(low <= high, drawn, not_a_number), not_a_number);
}

// Box and Muller's method.
template <class Real>
HWY_INLINE Real standard_normal(Real draw) {
  return sqrt(-2 * logarithm(1 - draw)) * cosine(exact::two_pi * each_lane(keyed_draw, draw, -1));
}

template <class Real>
HWY_INLINE Real bearing_of(Real dx, Real dy, Real heading) {
  return only_if(abs(dx) + abs(dy) > 0, wrapped_angle(arctangent(dy, dx) - heading));
}

// Whether numbers gave no number, or finite ones gave an infinity.
template <class Real>
HWY_INLINE Real out_of_domain(Real result, Real a, Real b) {
  const auto is_finite = [](Real it) HWY_ATTR { return Real(only_if(abs(it) < infinity, 1)); };
  const auto is_number = [](Real it) HWY_ATTR { return Real(only_if(abs(it) <= infinity, 1)); };
  return choose(is_number(result) == 0, is_number(a) * is_number(b),
                (1 - is_finite(result)) * is_finite(a) * is_finite(b));
}

template <Op Which, class Real>
HWY_INLINE Real value_of([[maybe_unused]] Real a, [[maybe_unused]] Real b, [[maybe_unused]] Real c) {
#define LOAM_OPERATION_VALUE(name, function, arity, known, fails, ...) \
  if constexpr (Which == Op::name) return __VA_ARGS__;
  LOAM_OPERATIONS(LOAM_OPERATION_VALUE)
}

[[maybe_unused]] double apply_plainly(Op op, double a, double b, double c) {
#define LOAM_OPERATION_CASE(name, ...) \
  case Op::name: return value_of<Op::name>(a, b, c);
  switch (op) { LOAM_OPERATIONS(LOAM_OPERATION_CASE) }
  return 0;
}

HWY_INLINE Wide vector_at(const double* numbers) { return load<Wide>({numbers, lanes<Wide>}, 0); }
HWY_INLINE Singles vector_at(const float* numbers) { return Singles::at(numbers); }
HWY_INLINE void store_at(double* numbers, Wide values) { store({numbers, lanes<Wide>}, 0, values); }
HWY_INLINE void store_at(float* numbers, Singles values) { values.store(numbers); }

// Calls use(read), for a read(i) that keeps a fixed operand in registers.
template <bool IsUsed, class Number>
HWY_INLINE void with_reader(const OperandOf<Number>& it, auto use) {
  if constexpr (!IsUsed) {
    use([](std::size_t /*i*/) HWY_ATTR { return decltype(vector_at(it.first))(0); });
  } else if (it.step == 0) {
    use([fixed = vector_at(it.first)](std::size_t /*i*/) HWY_ATTR { return fixed; });
  } else {
    use([first = it.first](std::size_t i) HWY_ATTR { return vector_at(first + i); });
  }
}

// Each of these takes an instruction or two, in either precision.
constexpr bool is_basic(Op op) {
  return op <= Op::maximum && op != Op::floor_divide && op != Op::modulo && op != Op::power;
}

// Half of a draw's work goes to its key, which is mostly the same for all rows.
HWY_INLINE void draw_with_fixed_keys(double* results, std::size_t count, const double* keys,
                                     language::Operand more) {
  const auto bits_of = [](double it) { return std::bit_cast<std::uint64_t>(it); };
  for (std::size_t lane = 0; lane < lanes<Wide>; ++lane) {
    const Dice dice(bits_of(keys[lane]));
    for (std::size_t first = 0; first < count; first += lanes<Wide>)
      results[first + lane] = dice.with(bits_of(more.first[first * more.step + lane])).unit();
  }
}

template <Op Which, class Number>
HWY_FLATTEN void vector_loop(Number* results, std::size_t count, const OperandOf<Number>& a,
                             const OperandOf<Number>& b, const OperandOf<Number>& c) {
  constexpr std::size_t arity = facts_of(Which).arity;
  constexpr std::size_t width = std::is_same_v<Number, float> ? Singles::count : lanes<Wide>;
  // The loop is then most of the cost, so there is one for each kind of operands.
  constexpr bool is_light = is_basic(Which) && width >= 8;
  constexpr std::size_t at_once = is_light ? language::numbers_at_once<Number> : width;
  const auto run = [results, count](auto read_a, auto read_b, auto read_c) HWY_ATTR {
    for (std::size_t first = 0; first < count; first += at_once) {
      for (std::size_t i = 0; i < at_once; i += width)
        store_at(results + first + i,
                 value_of<Which>(read_a(first + i), read_b(first + i), read_c(first + i)));
    }
  };
  if constexpr (is_light) {
    with_reader<true>(a, [&](auto read_a) HWY_ATTR {
      with_reader<(arity > 1)>(b, [&](auto read_b) HWY_ATTR {
        with_reader<(arity > 2)>(c, [&](auto read_c) HWY_ATTR { run(read_a, read_b, read_c); });
      });
    });
  } else {
    if constexpr (Which == Op::draw) {
      if (a.step == 0) {
        draw_with_fixed_keys(results, count, a.first, b);
        return;
      }
    }
    const auto reader = [](OperandOf<Number> it) {
      return [it](std::size_t i) HWY_ATTR { return vector_at(it.first + i * it.step); };
    };
    run(reader(a), reader(b), reader(c));
  }
}

HWY_NOINLINE void through_doubles(language::LoopOf<double>* loop, float* results, std::size_t count,
                                  std::span<const OperandOf<float>> operands) {
  constexpr std::size_t at_once = language::numbers_at_once<float>;
  std::array<std::array<double, at_once>, 3> widened{};
  for (std::size_t first = 0; first < count; first += at_once) {
    for (std::size_t i = 0; i < operands.size(); ++i) {
      if (operands[i].step == 0) {
        widened[i].fill(*operands[i].first);
      } else {
        std::copy_n(operands[i].first + first, at_once, widened[i].begin());
      }
    }
    loop(widened[0].data(), at_once, {widened[0].data(), 1}, {widened[1].data(), 1}, {widened[2].data(), 1});
    for (std::size_t i = 0; i < at_once; ++i) results[first + i] = static_cast<float>(widened[0][i]);
  }
}

// For `%` and `//`, in the case of divide_simply.
bool divide_whole_numbers(Op op, float* results, std::size_t count, OperandOf<float> a, OperandOf<float> b) {
  const auto is_small_and_whole = [](Singles it)
                                      HWY_ATTR { return (abs(it) < 0x1p22) & (nearest_whole(it) == it); };
  for (std::size_t i = 0; i < count; i += Singles::count) {
    const Singles divisor = Singles::at(b.first + i * b.step);
    if (!all_of(is_small_and_whole(Singles::at(a.first + i * a.step)) & is_small_and_whole(divisor) &
                (divisor > 0)))
      return false;
  }
  for (std::size_t i = 0; i < count; i += Singles::count) {
    const Singles dividend = Singles::at(a.first + i * a.step);
    const Singles divisor = Singles::at(b.first + i * b.step);
    const Singles quotient = choose(dividend == 0, dividend, whole_below(dividend / divisor));
    (op == Op::modulo ? dividend - quotient * divisor : quotient).store(results + i);
  }
  return true;
}

// Where the processor's own result is the rounded one, it needs no doubles.
template <Op Which>
void single_loop(float* results, std::size_t count, const OperandOf<float>& a, const OperandOf<float>& b,
                 const OperandOf<float>& c) {
  if constexpr (is_basic(Which) || (Which >= Op::clamp && Which <= Op::root) || Which == Op::chance ||
                Which == Op::is_not_finite) {
    vector_loop<Which>(results, count, a, b, c);
  } else {
    if ((Which == Op::modulo || Which == Op::floor_divide) &&
        divide_whole_numbers(Which, results, count, a, b))
      return;
    const std::array operands{a, b, c};
    through_doubles(&vector_loop<Which, double>, results, count, {operands.data(), facts_of(Which).arity});
  }
}

language::VectorLoops list_vector_loops() {
#define LOAM_OPERATION_LOOP(name, ...) &vector_loop<Op::name, double>,
#define LOAM_OPERATION_SINGLE_LOOP(name, ...) &single_loop<Op::name>,
  static constexpr std::array doubles{LOAM_OPERATIONS(LOAM_OPERATION_LOOP)};
  static constexpr std::array singles{LOAM_OPERATIONS(LOAM_OPERATION_SINGLE_LOOP)};
  return {doubles, singles};
}

}  // namespace
}  // namespace loam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace loam {

HWY_EXPORT(list_vector_loops);

double language::apply(Op op, double a, double b, double c) {
  return HWY_STATIC_DISPATCH(apply_plainly)(op, a, b, c);
}

language::VectorLoops language::vector_loops(Isa isa) {
  return isa.select(HWY_DISPATCH_TABLE(list_vector_loops))();
}

}  // namespace loam
#endif
