#include "sim/state/container.hpp"

#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>

#include "core/dice.hpp"
#include "loam/error.hpp"
#include "tests/support/scratch_folder.hpp"

namespace loam::checkpoint {
namespace {

using testing::HasSubstr;

class Container : public testing::Test {
 protected:
  // Noise does not compress, so the file is as long as its content.
  static void write_noise(FieldWriter& out, int words) {
    for (int i = 0; i < words; ++i) out.u64(Dice(i).bits());
  }

  std::string saved(int words) const {
    write_container(path, [&](FieldWriter& out) { write_noise(out, words); });
    return folder.read(path);
  }

  std::string refusal_of(std::string_view content) const {
    try {
      read_container(folder.write("other.loam", content), [](std::uint32_t, FieldReader&) {});
    } catch (const InputError& error) {
      return error.what();
    }
    return "accepted";
  }

  test::ScratchFolder folder;
  std::filesystem::path path = folder / "état 1.bin";
};

TEST_F(Container, GivesBackWhatWasWritten) {
  EXPECT_THAT(saved(100'000), testing::StartsWith("\x89LOAM\r\n\x1a"));
  int matching = 0;
  read_container(path, [&](std::uint32_t version, FieldReader& in) {
    EXPECT_EQ(version, 3U);
    while (!in.at_end() && in.u64() == Dice(matching).bits()) ++matching;
  });
  EXPECT_EQ(matching, 100'000);
  EXPECT_TRUE(has_signature(path));
  EXPECT_FALSE(has_signature(folder.write("world.toml", "seed = 1\n")));
  EXPECT_FALSE(has_signature(folder.write("empty.toml", "")));
}

TEST_F(Container, RefusesEveryCutAndEveryFlippedBit) {
  const std::string whole = saved(4);
  ASSERT_EQ(refusal_of(whole), "accepted");
  for (std::size_t size = 0; size < whole.size(); ++size) {
    EXPECT_THAT(refusal_of(whole.substr(0, size)), HasSubstr("other.loam is cut short"));
  }
  for (std::size_t bit = 0; bit < 8 * whole.size(); ++bit) {
    std::string flipped = whole;
    flipped[bit / 8] = static_cast<char>(flipped[bit / 8] ^ 1 << bit % 8);
    EXPECT_THAT(refusal_of(flipped), HasSubstr(bit / 8 < 20 ? "other.loam is" : "is damaged")) << bit;
  }
}

TEST_F(Container, NamesTheCauseOfARefusal) {
  std::string content = saved(4);
  EXPECT_THAT(refusal_of(content + "x"), HasSubstr("is damaged"));
  EXPECT_THAT(refusal_of("\x89PNG\r\n\x1a\n"), HasSubstr("is not a Loam checkpoint"));
  content[11] = 4;
  EXPECT_THAT(refusal_of(content), HasSubstr("is from a newer Loam: it has format version 4"));
}

TEST_F(Container, AKillWhileSavingLeavesThePreviousFileWhole) {
  GTEST_FLAG_SET(death_test_style, "fast");
  const std::string previous = saved(4);
  const auto die_halfway = [](FieldWriter& out) {
    write_noise(out, 100'000);
    std::raise(SIGKILL);
  };
  EXPECT_EXIT(write_container(path, die_halfway), testing::KilledBySignal(SIGKILL), "");
  EXPECT_EQ(folder.read(path), previous);
  if (const int unnamed = open(folder.path().c_str(), O_WRONLY | O_TMPFILE, 0600); close(unnamed) == 0) {
    EXPECT_EQ(std::ranges::distance(std::filesystem::directory_iterator(folder.path())), 1);
  }
  EXPECT_GT(saved(8).size(), previous.size());
}

TEST_F(Container, RunningOutOfRoomLeavesThePreviousFileWhole) {
  const std::string previous = saved(4);
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit tight{100'000, usual.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &tight);
  EXPECT_THROW(saved(100'000), std::system_error);
  setrlimit(RLIMIT_FSIZE, &usual);
  std::signal(SIGXFSZ, handler);
  EXPECT_EQ(folder.read(path), previous);
  EXPECT_EQ(std::ranges::distance(std::filesystem::directory_iterator(folder.path())), 1);
}

}  // namespace
}  // namespace loam::checkpoint
