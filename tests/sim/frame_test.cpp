#include "loam/frame.hpp"

#include <limits>

#include "tests/support/scratch_folder.hpp"
#include "tests/support/worlds.hpp"

namespace loam::test {
namespace {

using testing::ElementsAre;
using testing::ElementsAreArray;
using testing::IsEmpty;
using testing::Pair;

std::vector<std::pair<int, int>> corners_of(const std::vector<Chunk>& chunks) {
  std::vector<std::pair<int, int>> corners(chunks.size());
  std::ranges::transform(chunks, corners.begin(), [](const Chunk& it) { return std::pair(it.x, it.y); });
  return corners;
}

void expect_shows(const Frame& frame, const Snapshot& snapshot) {
  EXPECT_EQ(frame.tick(), snapshot.tick);
  EXPECT_THAT(snapshot.organisms, ElementsAreArray(frame.organisms()));
  EXPECT_THAT(snapshot.resources, ElementsAreArray(frame.resources()));
  const auto width = static_cast<int>(frame.settings().width);
  for (int i = 0; i < std::ssize(snapshot.cells); ++i) {
    ASSERT_EQ(frame.material_at(i % width, i / width).name,
              frame.settings().terrain->matter.materials[snapshot.cells[i]].name);
  }
}

TEST(Frame, KeepsItsTickWhileTheWorldGoesOnAndAfterItHasGone) {
  std::optional<World> world(load_scenario(LOAM_SOURCE_DIR "/tests/data/pond.toml"));
  world->run(20);
  const Snapshot early = world->snapshot();
  const Frame first = world->frame();
  world->run(20);
  const Snapshot late = world->snapshot();
  const Frame second = world->frame({}, &first);
  world.reset();
  ASSERT_NE(early.cells, late.cells);
  expect_shows(first, early);
  expect_shows(second, late);
}

TEST(Frame, CopiesOnlyTheChunksThatChanged) {
  World world(box(200, 130));
  ASSERT_TRUE(settle(world, 5));
  const Frame before = world.frame();
  world.paint({.material = "stone", .x = 160, .y = 90});
  const Frame after = world.frame({}, &before);
  EXPECT_THAT(corners_of(after.chunks_changed_since(before)), ElementsAre(Pair(128, 64)));
  EXPECT_THAT(corners_of(after.awake_chunks()), testing::Contains(Pair(128, 64)));
  EXPECT_THAT(before.awake_chunks(), IsEmpty());
  EXPECT_EQ(after.chunks().back().cells.data(), before.chunks().back().cells.data());
  EXPECT_EQ(std::pair(after.chunks().back().width, after.chunks().back().height), std::pair(8, 2));
  EXPECT_EQ(before.chunks()[0].cells.data(), before.chunks()[1].cells.data()) << "both are all air";
}

TEST(Frame, SharesNothingWithAnotherWorld) {
  World sandy(box(64, 64));
  World stony(box(64, 64));
  sandy.paint({.material = "sand"});
  stony.paint({.material = "stone"});
  const Frame other = sandy.frame();
  const Frame frame = stony.frame({}, &other);
  EXPECT_EQ(frame.material_at(0, 0).name, "stone");
  EXPECT_EQ(frame.chunks_changed_since(other).size(), 1U);
}

TEST(Frame, HoldsTheChunksThatTouchItsRegion) {
  const World world(box(200, 130));
  const auto corners = [&](Region region) {
    const Frame frame = world.frame(region);
    return corners_of(frame.chunks());
  };
  EXPECT_THAT(corners({64, 64, 64, 64}), ElementsAre(Pair(64, 64)));
  EXPECT_THAT(corners({63.5, -1e300, 1, 1e300 + 1e285}), testing::SizeIs(6));
  EXPECT_THAT(corners({195, 129, 50, 50}), ElementsAre(Pair(192, 128)));
  EXPECT_THAT(corners({10.5, 10.5, 0, 0}), IsEmpty());
  EXPECT_THAT(corners({200, 0, 50, 50}), IsEmpty());
  EXPECT_THAT([&] { corners({0, 0, -1, 1}); }, throws_with("a region needs"));
  EXPECT_THAT([&] { corners({std::numeric_limits<double>::quiet_NaN(), 0, 1, 1}); },
              throws_with("a region needs"));
  const Frame corner = world.frame(Region{195, 129, 50, 50});
  for (const auto& cell : {std::pair(0, 0), {-1, 129}, {200, 129}, {199, 130}}) {
    EXPECT_THAT([&] { corner.material_at(cell.first, cell.second); }, throws_with("has no cell"));
  }
  const Frame without_terrain = World(load_scenario("default")).frame();
  EXPECT_THAT(without_terrain.chunks(), IsEmpty());
}

template <class Given>
constexpr bool gives_chunks = requires(Given&& frame) { std::forward<Given>(frame).chunks(); };

TEST(Frame, LeavesNoViewDangling) {
  static_assert(gives_chunks<const Frame&> && !gives_chunks<Frame>);
  std::vector<Frame> frames{World(box(64, 64)).frame()};
  const std::vector<Frame> moved(std::move_iterator(frames.begin()), std::move_iterator(frames.end()));
  EXPECT_EQ(frames[0].chunks()[0].cells.data(), moved[0].chunks()[0].cells.data());
}

TEST(Frame, LoadsFromACheckpointThatNeedsAController) {
  const ScratchFolder folder;
  World world(load_scenario("terrarium"), {}, Controller{"idle", [](auto&, auto&, auto&) {}});
  world.run(3);
  world.save(folder / "a.loam");
  expect_shows(Frame::load(folder / "a.loam"), world.snapshot());
}

}  // namespace
}  // namespace loam::test
