#include <gtest/gtest.h>

#include <cmath>
#include <functional>

#include "core/dice.hpp"
#include "sim/language/operations.hpp"
#include "sim/language/order_free_sum.hpp"

namespace loam::language {
namespace {

constexpr double infinite = std::numeric_limits<double>::infinity();

// Of either sign, and evenly on a logarithmic scale.
double around(DiceStream& dice, double low, double high) {
  return std::exp(std::log(low) + dice.draw() * (std::log(high) - std::log(low))) *
         (dice.draw() < 0.5 ? -1 : 1);
}

double units_off(double value, long double truth) {
  const double nearest = std::abs(static_cast<double>(truth));
  if (std::isinf(nearest)) return std::abs(value) == nearest ? 0 : infinite;
  return static_cast<double>(std::abs(value - truth) / (std::nextafter(nearest, infinite) - nearest));
}

TEST(Functions, AreWithinTwoUnitsInTheLastPlace) {
  struct Case {
    Op op;
    std::function<long double(long double, long double)> truth;
    double low, high;
  };
  const std::vector<Case> cases{
      {Op::sine, [](auto a, auto) { return std::sin(a); }, 1e-9, 1e7},
      {Op::sine, [](auto a, auto) { return std::sin(a); }, 1e6, 1e308},
      {Op::cosine, [](auto a, auto) { return std::cos(a); }, 1e-9, 1e30},
      {Op::tangent, [](auto a, auto) { return std::tan(a); }, 1e-9, 1e9},
      {Op::exponential, [](auto a, auto) { return std::exp(a); }, 1e-18, 900},
      {Op::logarithm, [](auto a, auto) { return std::log(a); }, 1e-320, 1e308},
      {Op::logarithm, [](auto a, auto) { return std::log(a); }, 0.5, 2},
      {Op::tanh, [](auto a, auto) { return std::tanh(a); }, 1e-12, 50},
      {Op::arctangent, [](auto a, auto b) { return std::atan2(a, b); }, 1e-3, 1e3},
      {Op::hypotenuse, [](auto a, auto b) { return std::hypot(a, b); }, 1e-310, 1e308},
      {Op::hypotenuse, [](auto a, auto b) { return std::hypot(a, b); }, 0.1, 10},
      {Op::power, [](auto a, auto b) { return std::pow(a, b); }, 1e-3, 2000}};
  DiceStream dice{Dice(1)};
  for (const Case& it : cases) {
    for (int i = 0; i < 20'000; ++i) {
      double a = around(dice, it.low, it.high);
      const double b = around(dice, it.low, it.high);
      if (it.op == Op::logarithm || it.op == Op::power) a = std::abs(a);
      ASSERT_LE(units_off(apply(it.op, a, b), it.truth(a, b)), 2)
          << static_cast<int>(it.op) << " of " << std::hexfloat << a << ", " << b;
    }
  }
}

TEST(Functions, KeepTheirPrecisionNextToAMultipleOfPi) {
  for (int quarters = 1; quarters < 3'000'000; quarters += 1 + quarters / 1000) {
    const double angle = quarters * (std::numbers::pi / 2);
    const long double wide = angle;
    ASSERT_LE(units_off(apply(Op::sine, angle), std::sin(wide)), 2) << quarters;
    ASSERT_LE(units_off(apply(Op::cosine, angle), std::cos(wide)), 2) << quarters;
    ASSERT_LE(units_off(apply(Op::tangent, angle), std::tan(wide)), 2) << quarters;
  }
}

TEST(Functions, GiveWholePowersExactly) {
  for (int base = -40; base <= 40; ++base) {
    double exact = 1;
    for (int exponent = 0; exponent < 50 && std::abs(exact) < 0x1p53; ++exponent, exact *= base)
      ASSERT_EQ(apply(Op::power, base, exponent), exact) << base << " ** " << exponent;
  }
  EXPECT_EQ(apply(Op::power, 49, 0.5), 7);
  EXPECT_EQ(apply(Op::power, 2, -1074), 0x1p-1074);
}

TEST(Operations, GiveTheSameBitsInEveryInstructionSet) {
  const std::vector<double> special{0,     -0.0,   1,          -1,  0.5,      -2.5,      3,           1e-320,
                                    1e308, -1e308, 0x1p52 + 1, 4e9, infinite, -infinite, std::nan("")};
  std::array<std::vector<double>, 3> arguments;
  DiceStream dice{Dice(2)};
  for (std::size_t i = 0; i < 4096; ++i) {
    for (std::vector<double>& it : arguments)
      it.push_back(dice.draw() < (i < 2048 ? 0.7 : 0) ? special[static_cast<std::size_t>(dice.draw() * 15)]
                                                      : around(dice, 1e-3, 1e3));
  }
  // `%` and `//` have a path for vectors of whole numbers.
  for (std::size_t i = 0; i < 1024; ++i) {
    const double limit = std::ldexp(1, static_cast<int>(i / 16));
    arguments[0].push_back(std::trunc(around(dice, 0.1, limit)));
    arguments[1].push_back(std::ceil(std::abs(around(dice, 0.1, std::sqrt(limit)))));
    arguments[2].push_back(0);
  }
  const auto& [a, b, c] = arguments;
  std::vector<double> results(a.size());
  for (const Isa isa : Isa::available()) {
    for (const Operation& it : operations) {
      vector_loops(isa).doubles[static_cast<std::size_t>(it.op)](results.data(), a.size(), {a.data(), 1},
                                                                 {b.data(), 1}, {c.data(), 1});
      for (std::size_t i = 0; i < a.size(); ++i) {
        const double plain = apply(it.op, a[i], b[i], c[i]);
        ASSERT_TRUE(std::isnan(plain)
                        ? std::isnan(results[i])
                        : std::bit_cast<std::uint64_t>(plain) == std::bit_cast<std::uint64_t>(results[i]))
            << isa.name() << ", operation " << static_cast<int>(it.op) << " of " << a[i] << ", " << b[i]
            << ", " << c[i];
      }
    }
  }
}

// For every triple of the values, in every instruction set.
void expect_rounded_results(Op op, const std::vector<float>& outer, const std::vector<float>& middle) {
  std::array<std::vector<float>, 3> in;
  for (std::size_t i = 0; i < 1344; ++i) {
    in[0].push_back(outer[i % outer.size()]);
    in[1].push_back(middle[i / outer.size() % middle.size()]);
    in[2].push_back(outer[i / outer.size() / middle.size() % outer.size()]);
  }
  std::vector<float> out(in[0].size());
  for (const Isa isa : Isa::available()) {
    vector_loops(isa).singles[static_cast<std::size_t>(op)](out.data(), out.size(), {in[0].data(), 1},
                                                            {in[1].data(), 1}, {in[2].data(), 1});
    for (std::size_t i = 0; i < out.size(); ++i) {
      const auto wanted = static_cast<float>(apply(op, in[0][i], in[1][i], in[2][i]));
      if (std::isnan(wanted) && std::isnan(out[i])) continue;
      ASSERT_EQ(std::bit_cast<std::uint32_t>(out[i]), std::bit_cast<std::uint32_t>(wanted))
          << isa.name() << ", operation " << static_cast<int>(op) << " of " << in[0][i] << ", " << in[1][i];
    }
  }
}

TEST(Operations, InBinary32AreThoseInBinary64Rounded) {
  const std::vector<float> others{0,        -0.0F, 0.5,      -2.5, 0.1F, 1e-40F, 8'388'607.5F,
                                  -0x1p24F, 3e38F, INFINITY, NAN};
  for (const Operation& it : operations) {
    // The first rounds twice, and the others would take a NaN for a key.
    if (it.op == Op::multiply_add || it.op == Op::draw || it.op == Op::gauss) continue;
    expect_rounded_results(it.op, {0, -0.0F, 1, -1, 2, 3, -7, 4'194'303, -4'194'303}, {2, 3, 7, 4'194'303});
    expect_rounded_results(it.op, others, others);
  }
}

TEST(OrderFreeSum, IsExactForWholeNumbersAndCloseForOthers) {
  DiceStream dice{Dice(3)};
  for (const std::uint64_t count : {1, 2048, 2049, 300'000}) {
    OrderFreeSum whole(0x1p20 - 1, count);
    OrderFreeSum mixed(1, count);
    long double truth = 0;
    for (std::uint64_t i = 0; i < count; ++i) {
      const double term = around(dice, 1e-9, 1);
      whole.add(0x1p20 - 1);
      mixed.add(term);
      truth += term;
    }
    EXPECT_EQ(whole.value(), (0x1p20 - 1) * static_cast<double>(count));
    EXPECT_NEAR(mixed.value(), static_cast<double>(truth), 1e-13 * static_cast<double>(count));
  }
}

}  // namespace
}  // namespace loam::language
