#include "sim/state/difference.hpp"

#include "tests/support/worlds.hpp"

namespace loam::test {
namespace {

Origin saved_at_creation(const Settings& settings) { return Simulation::of(World(settings)).saved(); }

TEST(Differences, NameWhoIsMissingAndWhichSettingDiffers) {
  const Origin one = saved_at_creation(load_scenario("default"));
  Origin other = one;
  other.settings.ticks = 5;
  EXPECT_THAT(differences(one, other), testing::IsEmpty());
  other.settings.life->organisms.max_age = 7;
  for (SavedField& field : other.state->fields) {
    if (field.table != StateTable::resources) continue;
    std::visit([](auto& values) { values.erase(values.begin() + 3, values.begin() + 6); }, field.values);
  }
  const std::vector<Difference> found = differences(one, other);
  ASSERT_EQ(found.size(), 2U);
  EXPECT_THAT(found[0].text(), testing::HasSubstr("max_age = 7"));
  EXPECT_EQ(found[1].text(), "resource 3, presence: there against absent (and 2 more)");
}

TEST(Differences, KnowMaterialsByNameAndNotByPlaceInTheList) {
  const Settings settings = load_scenario("dam-break");
  Settings reordered = settings;
  std::ranges::reverse(reordered.terrain->matter.materials);
  reordered.terrain->matter.materials.push_back({.name = "unused"});
  EXPECT_THAT(differences(saved_at_creation(settings), saved_at_creation(reordered)),
              testing::ElementsAre(testing::Field(&Difference::place, "the scenario")));
}

}  // namespace
}  // namespace loam::test
