// Scenes for a liquid, a heavy gas and a light gas, for which they are built upside down. Each lies in stone
// at several offsets among the chunks.

#pragma once

#include <fmt/format.h>

#include <algorithm>

#include "tests/support/worlds.hpp"

namespace loam::test {

// Each heavy fluid has two covers, which in air weigh a half and a quarter as much.
inline constexpr const char* fluids = R"(
materials.vapor = { phase = "gas", density = 0.5 }
materials.fume = { phase = "gas", density = 5 }
materials.half_fume = { phase = "gas", density = 3.1 }
materials.half_water = { phase = "liquid", density = 500.6 }
materials.quarter_fume = { phase = "gas", density = 2.15 }
materials.quarter_water = { phase = "liquid", density = 250.9 }
)";

struct Rectangle {
  int x;
  int y;
  int width;
  int height;
};

class Vessels : public testing::TestWithParam<std::tuple<std::string, CellCoord>> {
 protected:
  static const std::string& fluid() { return std::get<0>(GetParam()); }
  static CellCoord offset() { return std::get<1>(GetParam()); }

  void dig_room(int width, int height, int reach = 64, std::uint32_t seed = 1) {
    height_ = height;
    Settings settings = box(width + offset().x + 1, height + offset().y + 1, fluids);
    std::ranges::find(settings.terrain->matter.materials, fluid(), &Material::name)->reach = reach;
    settings.seed = seed;
    world_.emplace(settings);
    world_->paint({"stone", 0, 0, width + offset().x + 1, height + offset().y + 1});
    paint("air", {0, 0, width, height});
  }

  void paint(const std::string& material, Rectangle it) {
    const int y = fluid() == "vapor" ? height_ - it.y - it.height : it.y;
    world_->paint({material, offset().x + it.x, offset().y + y, it.width, it.height});
  }

  const std::string& at(int x, int y) const {
    return world_->material_at(offset().x + x, offset().y + (fluid() == "vapor" ? height_ - 1 - y : y)).name;
  }

  int count_in(Rectangle it, const std::string& material = fluid()) const {
    int count = 0;
    for (int y = it.y; y < it.y + it.height; ++y) {
      for (int x = it.x; x < it.x + it.width; ++x) count += at(x, y) == material ? 1 : 0;
    }
    return count;
  }

  // The height of the first cell above the fluid's highest, in each of these columns.
  std::vector<int> surface(int first, int width) const {
    std::vector<int> heights;
    for (int x = first; x < first + width; ++x) {
      int& y = heights.emplace_back(height_);
      while (y > 0 && at(x, y - 1) != fluid()) --y;
    }
    return heights;
  }

  static int spread_of(const std::vector<int>& heights) {
    return std::ranges::max(heights) - std::ranges::min(heights);
  }

  void come_to_rest(std::uint64_t most_ticks = 5000) {
    ASSERT_TRUE(settle(*world_, most_ticks));
    ASSERT_EQ(describe(world_->validate()), "");
  }

  std::optional<World> world_;
  int height_ = 0;
};

auto vessels_of(auto names) {
  return testing::Combine(names, testing::Values(CellCoord{0, 0}, CellCoord{23, 41}, CellCoord{63, 1}));
}

inline std::string name_of_vessel(const testing::TestParamInfo<Vessels::ParamType>& it) {
  const CellCoord offset = std::get<1>(it.param);
  return fmt::format("{}_at_{}_{}", std::get<0>(it.param), offset.x, offset.y);
}

}  // namespace loam::test
