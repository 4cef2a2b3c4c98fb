#include "core/isa.hpp"

#include <gmock/gmock.h>

#include <array>
#include <numeric>
#include <set>

namespace loam {
namespace {

TEST(Isa, IsTheBestOneUnlessNamed) {
  EXPECT_EQ(Isa::named("").name(), Isa::available().front().name());
  for (const Isa isa : Isa::available()) EXPECT_EQ(Isa::named(isa.name()).name(), isa.name());
}

TEST(Isa, AnUnknownNameListsTheChoices) {
  EXPECT_THAT([] { Isa::named("mmx"); }, testing::ThrowsMessage<std::invalid_argument>(testing::AllOf(
                                             testing::HasSubstr("'mmx'"), testing::HasSubstr("scalar"))));
}

TEST(Isa, EachPicksItsOwnEntryOfATable) {
  std::array<int, 64> table{};
  std::iota(table.begin(), table.end(), 0);
  std::set<int> picked;
  for (const Isa isa : Isa::available()) picked.insert(isa.select(table));
  EXPECT_EQ(picked.size(), Isa::available().size());
  EXPECT_FALSE(picked.contains(0)) << "entry 0 is Highway's process-wide dispatcher";
}

}  // namespace
}  // namespace loam
