#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tests/core/exact_math_test.cpp"
#include <hwy/foreach_target.h>

#include "core/exact_math-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace loam::HWY_NAMESPACE {
namespace {

// wrap(y), sin(y), cos(y) and atan2(y, x), from the last lane.
std::array<double, 4> wide_results(double y, double x) {
  const auto last = [](Wide values) HWY_ATTR {
    std::array<double, lanes<Wide>> all{};
    store(all, 0, values);
    return all.back();
  };
  const auto [sin, cos] = sin_cos(Wide(y));
  return {last(wrap(Wide(y))), last(sin), last(cos), last(angle_of(Wide(x), Wide(y)))};
}

}  // namespace
}  // namespace loam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
#include <gtest/gtest.h>

#include "core/dice.hpp"
#include "core/isa.hpp"

namespace loam {

HWY_EXPORT(wide_results);

namespace {

using exact::pi;

TEST(ExactMath, HasALogarithmWithinAFewUnitsInTheLastPlace) {
  EXPECT_EQ(exact::log1p(0), 0);
  for (int i = 0; i < 10'000; ++i) {
    const double draw = Dice(i).unit();
    for (const double x : {-draw, -draw * 1e-20, draw * 1e-9 - 1 + 1e-15, draw * 1e6})
      ASSERT_NEAR(exact::log1p(x) / std::log1p(x), 1, 1e-15) << x;
  }
}

TEST(ExactMath, HasTheModelsOwnValuesWhereLibmDiffers) {
  EXPECT_EQ(exact::sin_cos(pi).sin, 1.224646799076922e-16);
  EXPECT_EQ(exact::sin_cos(pi / 2).cos, 6.12323399538461e-17);
}

TEST(ExactMath, IsCloseToLibm) {
  for (int i = 0; i < 20'000; ++i) {
    const double a = Dice(1).with(i).unit() * 8 - 4;
    const double b = Dice(2).with(i).unit() * 8 - 4;
    ASSERT_NEAR(exact::sin_cos(a).sin, std::sin(a), 3e-16);
    ASSERT_NEAR(exact::sin_cos(a).cos, std::cos(a), 3e-16);
    ASSERT_NEAR(exact::atan2(a, b), std::atan2(a, b), 1e-15);
  }
}

TEST(ExactMath, Atan2KnowsItsSpecialCases) {
  EXPECT_EQ(exact::atan2(-1, 1), -pi / 4);
  EXPECT_EQ(exact::atan2(0, 0), 0);
  EXPECT_TRUE(std::signbit(exact::atan2(-0.0, 2)));
  EXPECT_EQ(exact::atan2(0, -0.0), pi);
  EXPECT_EQ(exact::atan2(-0.0, -2), -pi);
  EXPECT_EQ(exact::atan2(-3, 0), -pi / 2);
  EXPECT_EQ(exact::atan2(1e30, -2), pi / 2);
  EXPECT_EQ(exact::atan2(1e-30, -2), pi);
  EXPECT_EQ(exact::atan(1e-10), 1e-10);
  EXPECT_EQ(exact::atan(1e30), pi / 2);
}

TEST(ExactMath, VectorsGiveTheSameBitsOnEveryInstructionSet) {
  std::vector<double> values;
  for (const double edge : {0.0, 0x1p-60, 0x1p-29, 0x1p-27, 0x1.33333p-2, 0.4375, 0.6875, 0x1.90001p-1,
                            pi / 4, 1.0, 1.1875, pi / 2, 2.4375, pi, 2 * pi, 9.0, 3 * pi, 1e9}) {
    for (const double near : {edge, edge * (1 + 0x1p-52), edge * (1 - 0x1p-52)})
      values.insert(values.end(), {near, -near});
  }
  for (int i = 0; i < 100; ++i) values.push_back(Dice(3).with(i).unit() * 20 - 10);
  using Bits = std::array<std::uint64_t, 4>;
  for (const Isa isa : Isa::available()) {
    for (const double y : values) {
      for (const double x : values) {
        const std::array plain{exact::wrap(y) + 0.0, exact::sin_cos(y).sin, exact::sin_cos(y).cos,
                               exact::atan2(y, x)};
        std::array wide = isa.select(HWY_DISPATCH_TABLE(wide_results))(y, x);
        wide[0] += 0.0;
        ASSERT_EQ(std::bit_cast<Bits>(wide), std::bit_cast<Bits>(plain))
            << isa.name() << ' ' << y << ' ' << x;
      }
    }
  }
}

}  // namespace
}  // namespace loam
#endif
