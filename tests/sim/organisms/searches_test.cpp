// Both kernels share these indexes and shortcuts, so each is held against a loop over everything.

#include <fmt/format.h>

#include <algorithm>

#include "core/dice.hpp"
#include "sim/organisms/coupling/ray.hpp"
#include "sim/organisms/life.hpp"
#include "sim/organisms/senses/cell_search.hpp"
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

TEST(FieldOfView, NeverHidesWhatIsInViewAndEndsNearbyAmongRocks) {
  for (const double fraction : {0.02, 0.15, 0.5}) {
    World world(rocks(fraction));
    const Habitat& habitat = *Simulation::of(world).life->habitat();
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

// The gold lies on the border of its chunk, so digging it free changes only the next.
TEST(CellSearch, FindsABuriedCellAsSoonAsItIsLaidBare) {
  for (const Offset side : {Offset{-1, 0}, Offset{1, 0}, Offset{0, -1}, Offset{0, 1}}) {
    const std::array places{64, 96, 127};
    const CellCoord gold{places[side.dx + 1], places[side.dy + 1]};
    World world(box(192, 192, "organisms.initial_count = 0"));
    const auto put = [&](const char* material, int away) {
      world.paint({.material = material,
                   .x = gold.x + away * side.dx,
                   .y = gold.y + away * side.dy,
                   .width = 1,
                   .height = 1});
    };
    world.paint({.material = "stone", .x = 0, .y = 0, .width = 192, .height = 192});
    put("gold", 0);
    put("air", 2);
    const Habitat& habitat = *Simulation::of(world).life->habitat();
    const SoughtCells sought(habitat, {habitat.materials().find("gold")});
    const Point from = Habitat::center_of(gold + Offset{2 * side.dx, 2 * side.dy});
    Column<CellCoord> found{};
    const auto search = [&] {
      return cell_search::nearest({Kernel::tuned, Isa::named("")})(
                 sought, {Column<double>{from.x}, Column<double>{from.y}, 1}, nullptr, Column<double>{500},
                 Dice(1), found)
          .size();
    };
    EXPECT_EQ(search(), 0U);
    EXPECT_TRUE(sought.is_known_bare(gold.chunk()));
    put("air", 1);
    ASSERT_EQ(search(), 1U);
    EXPECT_EQ(found[0], gold);
  }
}

}  // namespace
}  // namespace loam::test
