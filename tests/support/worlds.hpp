#pragma once

#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "core/chunk_coord.hpp"
#include "loam/scenario.hpp"
#include "sim/simulation.hpp"

namespace loam::test {

// Rows of glyphs, top first.
using Picture = std::vector<std::string>;

// A terrain of air, with more scenario text before its size.
Settings box(int width, int height, const std::string& more = "");
// No organisms and no food, and none to come.
Settings barren(const std::vector<std::string>& changes = {});

void draw(World& world, CellCoord corner, const Picture& picture);
Picture picture_of(const World& world, CellCoord corner, int width, int height);
std::uint64_t count_of(const World& world, const std::string& material);
// Returns false if it is still awake after so many ticks.
bool settle(World& world, std::uint64_t most_ticks);
// Each is how many more went right than left, with its own seed. Their sum must be within three deviations.
void expect_no_lean(const std::vector<int>& leans);

// Every event of a world from its creation on.
struct Recording {
  Options options() {
    return {.on_event = [this](const Event& event) { events.push_back(event); }};
  }
  std::vector<Event> of(EventType type) const;

  std::vector<Event> events;
};

// A picture in solid stone, with its middle at a chosen place among the chunks.
class Stage : public testing::TestWithParam<CellCoord> {
 protected:
  static constexpr int side = 192;

  World stage(const Picture& picture, const std::string& more = "", std::uint32_t seed = 1);
  Picture view(const World& world) const { return picture_of(world, corner_, width_, height_); }
  CellCoord corner() const { return corner_; }

 private:
  CellCoord corner_;
  int width_ = 0;
  int height_ = 0;
};

// Inside a chunk, on an upright border, on a level one, and on a corner.
inline auto every_place() {
  return testing::Values(CellCoord{96, 96}, CellCoord{64, 96}, CellCoord{96, 64}, CellCoord{64, 64});
}
std::string name_of_place(const testing::TestParamInfo<CellCoord>& place);

template <class Error = InputError>
auto throws_with(const std::string& words) {
  return testing::ThrowsMessage<Error>(testing::HasSubstr(words));
}

}  // namespace loam::test
