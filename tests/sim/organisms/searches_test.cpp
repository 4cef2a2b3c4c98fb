// Each index and shortcut is held against a loop over everything.

#include <fmt/format.h>

#include <algorithm>

#include "core/dice.hpp"
#include "sim/organisms/coupling/ray.hpp"
#include "sim/organisms/life.hpp"
#include "tests/support/worlds.hpp"

namespace loam::test {
namespace {

Settings rocks(double fraction, const std::string& more = "") {
  return box(200, 150,
             fmt::format(R"(organisms.initial_count = 0
resources = {{ initial_count = 0, spawn_rate = 0, max_count = 5000 }}
terrain.fill = [{{ material = "stone", x = 0, y = 0, width = 200, height = 150, fraction = {} }}]
{})",
                         fraction, more));
}

// Also on borders, corners and centers, where lines graze cells.
Point some_place(Dice dice) {
  const auto along = [&](int axis, int side) {
    const double part = std::array{0.0, 0.5, dice.with(axis, 0).unit()}[dice.with(axis, 1).between(0, 2)];
    return dice.with(axis, 2).between(0, side - 1) + part;
  };
  return {along(0, 200), along(1, 150)};
}

const Habitat& habitat_of(const World& world) { return *Simulation::of(world).life->habitat(); }

TEST(SightLine, AgreesWithAWalkOverTheCellsOnEveryInstructionSet) {
  for (const double fraction : {0.003, 0.03, 0.3}) {
    const World plain(rocks(fraction), {.kernel = Kernel::reference});
    for (const Isa isa : Isa::available()) {
      const World tuned(rocks(fraction), {.isa = isa.name()});
      int clear = 0;
      for (int i = 0; i < 30'000; ++i) {
        const Point from = some_place(Dice(i));
        const Point far = some_place(Dice(i).with(-1));
        const Point to =
            i % 3 == 0 ? far : along(from, offset_between(from, far), i % 3 == 1 ? 0.125 : 0.03125);
        ASSERT_EQ(habitat_of(tuned).is_clear(from, to), habitat_of(plain).is_clear(from, to)) << i;
        ASSERT_EQ(habitat_of(tuned).is_in_view(from, Habitat::cell_at(to)),
                  habitat_of(plain).is_in_view(from, Habitat::cell_at(to)))
            << i;
        clear += habitat_of(plain).is_clear(from, to) ? 1 : 0;
      }
      EXPECT_GT(clear, 2000);
      EXPECT_LT(clear, 28'000);
    }
  }
}

TEST(FieldOfView, NeverHidesWhatIsInViewAndEndsNearbyAmongRocks) {
  for (const double fraction : {0.02, 0.15, 0.5}) {
    const World world(rocks(fraction));
    const Habitat& habitat = habitat_of(world);
    double area = 0;
    for (int i = 0; i < 60; ++i) {
      const Point from = some_place(Dice(i));
      FieldOfView view(&habitat, from, 300);
      for (int j = 0; j < 4000; ++j) {
        const Point to = some_place(Dice(i).with(j));
        ASSERT_EQ(view.sees(to), habitat.is_clear(from, to)) << i << ' ' << j;
        ASSERT_EQ(view.sees(Habitat::cell_at(to)), habitat.is_in_view(from, Habitat::cell_at(to)));
      }
      const auto [low, high] = view.bounds();
      area += (high.x - low.x) * (high.y - low.y) / 60;
    }
    EXPECT_LT(area, 60 / fraction / fraction);
  }
}

Slot nearest_of_all(const Life& life, Point from, double radius) {
  Slot best = no_slot;
  const auto distance = [&](Slot slot) { return squared_distance(from, life.food.store.position(slot)); };
  life.food.store.for_each_slot([&](Slot slot) {
    if (distance(slot) <= radius * radius && (best == no_slot || distance(slot) < distance(best)) &&
        life.food_search().is_visible(from, life.food.store.position(slot)))
      best = slot;
  });
  return best;
}

Point near_a_cluster(Dice dice, double within) {
  const double center = 50.25 + 23 * dice.between(0, 2);
  return {center + within * dice.with(0).unit(), center + within * dice.with(1).unit()};
}

void graze(Life& life, Dice dice, double spread) {
  for (int i = 0; i < 100; ++i) {
    const Point from = near_a_cluster(dice.with(-i), std::array{spread, 30.0, spread, -50.0}[i % 4]);
    const double radius = i % 3 == 0 ? 4 : 500;
    const Slot slot = nearest_of_all(life, from, radius);
    ASSERT_EQ(life.food_search().nearest(from, radius), slot) << spread << ' ' << i;
    if (slot == no_slot) continue;
    life.food.unindex(std::array{slot});
    life.food.store.remove(slot);
  }
}

TEST(FoodSearch, FindsTheNearestInPilesAndClustersOfAnyDensity) {
  for (const double spread : {0.0, 1e-9, 1.0, 40.0}) {
    World world(rocks(0.05));
    Life& life = *Simulation::of(world).life;
    for (int round = 0; round < 4; ++round) {
      for (int i = 0; i < 500; ++i)
        life.add_resources(std::array{near_a_cluster(Dice(round).with(i), spread)});
      graze(life, Dice(round), spread);
    }
  }
}

TEST(Habitat, PicksEachCellOfALittleRoomByItsRankAsTheRoomChanges) {
  World world(rocks(0.99));
  Habitat& habitat = *Simulation::of(world).life->habitat();
  for (const char* material : {"air", "stone", "lava", "water"}) {
    world.paint({.material = material, .x = 60, .y = 60, .width = 9, .height = 7});
    world.step();
    std::vector<Point> room;
    habitat.cells().for_each_chunk([&](ChunkCoord chunk) {
      for (int i = 0; i < chunk_side * chunk_side; ++i) {
        const CellCoord cell = cell_of(chunk, i % chunk_side, i / chunk_side);
        if (habitat.at(cell).is_habitable()) room.push_back(Habitat::center_of(cell));
      }
    });
    ASSERT_EQ(habitat.room(), room.size());
    for (std::size_t rank = 0; rank < room.size(); ++rank)
      ASSERT_EQ(habitat.pick_place((static_cast<double>(rank) + 0.5) / static_cast<double>(room.size())),
                room[rank]);
  }
}

// Each cell shares an edge with the last, and is entered where the line crosses that edge.
TEST(Ray, WalksFromTheFirstCellToTheLastAlongItsLine) {
  World world(rocks(0));
  const CellGrid& cells = Simulation::of(world).life->habitat()->cells();
  for (int i = 0; i < 2000; ++i) {
    const Point from = some_place(Dice(i).with(0));
    const Point to = some_place(Dice(i).with(1));
    Ray ray(cells, from, to);
    for (CellCoord last = ray.cell(); ray.advance(); last = ray.cell()) {
      ASSERT_EQ(ray.last_cell(), last);
      ASSERT_EQ(std::abs(ray.cell().x - last.x) + std::abs(ray.cell().y - last.y), 1);
      const Point off = Habitat::offset_to(ray.cell(), along(from, offset_between(from, to), ray.share()));
      ASSERT_NEAR(std::max(std::abs(off.x), std::abs(off.y)), 0.5, 1e-9) << i;
    }
    ASSERT_EQ(ray.cell(), Habitat::cell_at(to));
  }
}

// How far off each organism sees its meal.
std::vector<double> meal_distances(World& world) {
  std::vector<double> distances(world.life()->population);
  world.observe("", {}, [&](const Perception& seen, std::size_t first) {
    std::ranges::copy(seen.food_distance, &distances[first]);
  });
  return distances;
}

std::string miners(int count, double sight) {
  return fmt::format(R"(materials.gold.nutrition = 1
species.miner = {{ eats = ["gold"], initial_count = {}, sensor_radius = {} }}
)",
                     count, sight);
}

TEST(CellSearch, FindsWhatALoopOverAllCellsDoesAtAnySight) {
  for (const double sight : {0.4, 3.0, 11.0, 11.5, 30.0, 400.0}) {
    for (const double fraction : {0.001, 0.2}) {
      Settings settings = rocks(0.1, miners(150, sight));
      settings.terrain->fills.push_back(
          {.material = "gold", .x = 0, .y = 0, .width = 200, .height = 150, .fraction = fraction});
      World plain(settings, {.kernel = Kernel::reference});
      const std::vector<double> expected = meal_distances(plain);
      for (const Isa isa : Isa::available()) {
        World tuned(settings, {.isa = isa.name()});
        EXPECT_EQ(meal_distances(tuned), expected) << sight << ' ' << fraction << ' ' << isa.name();
      }
    }
  }
}

// The gold lies on the border of its chunk, so digging it free changes only the next.
TEST(CellSearch, FindsABuriedCellAsSoonAsItIsLaidBare) {
  for (const Offset side : {Offset{-1, 0}, Offset{1, 0}, Offset{0, -1}, Offset{0, 1}}) {
    const std::array places{64, 96, 127};
    const CellCoord gold{places[side.dx + 1], places[side.dy + 1]};
    const auto away = [&](int cells) { return gold + Offset{cells * side.dx, cells * side.dy}; };
    World world(box(192, 192, miners(0, 500)));
    const auto put = [&](const char* material, CellCoord cell) {
      world.paint({.material = material, .x = cell.x, .y = cell.y, .width = 1, .height = 1});
    };
    world.paint({.material = "stone", .x = 0, .y = 0, .width = 192, .height = 192});
    put("gold", gold);
    world.run(5);
    for (int cells = 2; cells <= 40; ++cells) put("air", away(cells));
    world.add_organism(Habitat::center_of(away(40)));
    EXPECT_EQ(meal_distances(world), std::vector{out_of_sight});
    put("air", away(1));
    EXPECT_EQ(meal_distances(world), std::vector{40.0});
  }
}

// Sand falls, lava hardens, and water is ejected after all else has moved.
TEST(TerrainMap, HasEveryWallWhenOrganismsDecide) {
  const Habitat* habitat = nullptr;
  int checks = 0;
  const auto check = [&](auto&&... /*ignored*/) {
    ++checks;
    for (int i = 0; i < 200 * 150; ++i) {
      const CellCoord cell{i % 200, i / 200};
      ASSERT_EQ(habitat->map()->walls().contains(cell), habitat->at(cell).blocks) << cell.x << ' ' << cell.y;
    }
  };
  World world = Simulation::start({rocks(0.002, "species.a = { initial_count = 0, basal_cost = 0 }")},
                                  {.options = {.threads = 1}, .controller = Controller{"check", check}});
  habitat = &habitat_of(world);
  world.paint({.material = "sand", .x = 20, .y = 40, .width = 100, .height = 100});
  world.paint({.material = "water", .x = 20, .y = 40, .width = 100, .height = 100, .fraction = 0.1});
  world.paint({.material = "lava", .x = 100, .y = 0, .width = 50, .height = 5});
  world.paint({.material = "air", .x = 199, .y = 149, .width = 1, .height = 1});
  world.add_organism({199.5, 149.5});
  world.run(150);
  EXPECT_EQ(checks, 150);
}

// The grid then covers only the patch, until food is put elsewhere.
TEST(FoodGrid, ServesForagersWhoAreFarFromTheOnlyPatch) {
  const Settings settings =
      box(3000, 2000, R"(organisms = { initial_count = 300, sensor_radius = 400, max_speed = 200 }
resources = { initial_count = 0, spawn_rate = 0, max_count = 300, patch = [{ x = 900, y = 700, width = 60, height = 40, spawn_rate = 50 }] })");
  World world(settings);
  World plain(settings, {.kernel = Kernel::reference});
  const Life& life = *Simulation::of(world).life;
  for (int tick = 0; tick < 60; ++tick) {
    for (World* it : {&world, &plain}) {
      if (tick == 40) it->add_resource({2900, 10});
      it->step();
    }
    EXPECT_EQ(life.food.grid.area().contains({2900, 10}), tick >= 40);
    const Point from{3000 * Dice(tick).unit(), 2000 * Dice(tick).with(0).unit()};
    ASSERT_EQ(life.food_search().nearest(from, 5000), nearest_of_all(life, from, 5000));
  }
  EXPECT_GT(world.life()->metrics.resources_consumed, 50U);
  EXPECT_EQ(world.state_hash(), plain.state_hash());
}

}  // namespace
}  // namespace loam::test
