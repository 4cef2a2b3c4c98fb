#include "tests/support/worlds.hpp"

#include <fmt/format.h>
#include <cmath>
#include <numeric>

#include <algorithm>

namespace loam::test {

Settings box(int width, int height, const std::string& more) {
  return parse_scenario(more, {fmt::format("world.width={}", width), fmt::format("world.height={}", height),
                               "terrain.generator=empty"});
}

Settings barren(const std::vector<std::string>& changes) {
  return parse_scenario("organisms.initial_count = 0\nresources = { initial_count = 0, spawn_rate = 0 }",
                        changes);
}

void draw(World& world, CellCoord corner, const Picture& picture) {
  const std::vector<Material>& materials = world.settings().terrain->matter.materials;
  int y = corner.y + static_cast<int>(picture.size());
  for (const std::string& row : picture) {
    --y;
    // Each fill is checked, which costs far more than its cells, so a run of one glyph is one fill.
    for (std::size_t start = 0, end = 0; start < row.size(); start = end) {
      const char glyph = row[start];
      end = std::min(row.find_first_not_of(glyph, start), row.size());
      const auto material = std::ranges::find(materials, std::string(1, glyph), &Material::glyph);
      ASSERT_NE(material, materials.end()) << glyph;
      world.paint({.material = material->name,
                   .x = corner.x + static_cast<int>(start),
                   .y = y,
                   .width = static_cast<int>(end - start)});
    }
  }
}

Picture picture_of(const World& world, CellCoord corner, int width, int height) {
  Picture picture;
  for (int y = corner.y + height - 1; y >= corner.y; --y) {
    std::string& row = picture.emplace_back();
    for (int x = corner.x; x < corner.x + width; ++x) row += world.material_at(x, y).glyph;
  }
  return picture;
}

std::uint64_t count_of(const World& world, const std::string& material) {
  const std::vector<Material>& materials = world.settings().terrain->matter.materials;
  return std::ranges::count(world.snapshot().cells,
                            std::ranges::find(materials, material, &Material::name) - materials.begin());
}

bool settle(World& world, std::uint64_t most_ticks) {
  for (; most_ticks > 0 && world.terrain()->awake_chunks > 0; --most_ticks) world.step();
  return world.terrain()->awake_chunks == 0;
}

void expect_no_lean(const std::vector<int>& leans) {
  const double deviation = std::sqrt(std::inner_product(leans.begin(), leans.end(), leans.begin(), 0.0));
  EXPECT_LE(std::abs(std::accumulate(leans.begin(), leans.end(), 0.0)), 3 * deviation)
      << testing::PrintToString(leans);
}

std::vector<Event> Recording::of(EventType type) const {
  std::vector<Event> found = events;
  std::erase_if(found, [&](const Event& event) { return event.type != type; });
  return found;
}

World Stage::stage(const Picture& picture, const std::string& more, std::uint32_t seed) {
  width_ = static_cast<int>(picture.front().size());
  height_ = static_cast<int>(picture.size());
  corner_ = {GetParam().x - width_ / 2, GetParam().y - height_ / 2};
  Settings settings = box(side, side, more);
  settings.seed = seed;
  settings.terrain->fills.push_back({.material = "stone", .width = side, .height = side});
  World world(settings, {.threads = 1});
  draw(world, corner_, picture);
  return world;
}

std::string name_of_place(const testing::TestParamInfo<CellCoord>& place) {
  constexpr std::array names = {"InsideAChunk", "AcrossAnUprightBorder", "AcrossALevelBorder", "AtACorner"};
  return names.at(place.index);
}

}  // namespace loam::test
