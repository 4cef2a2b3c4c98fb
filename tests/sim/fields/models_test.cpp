// Each built-in with a field shows what its source did.

#include <cmath>
#include <map>

#include "core/dice.hpp"
#include "tests/sim/fields/field_worlds.hpp"

namespace loam::test {
namespace {

World field_model(const std::string& name, const std::vector<std::string>& changes = {}) {
  return World(load_scenario(name, changes), {.threads = 1, .validate_every = 100});
}

TEST(FieldModels, TheRPentominoSettlesWith116CellsAndCostsTheSameInAVastWorld) {
  std::vector<double> work;
  for (const int side : {640, 5120}) {
    World world = field_model("life", {fmt::format("world={{width={0}, height={0}}}", side)});
    world.run(1102);
    EXPECT_EQ(world.measures()[0], 118);
    world.step();
    EXPECT_EQ(world.measures()[0], 116);
    work.push_back(static_cast<double>(world.work().cell_updates));
  }
  EXPECT_NEAR(work[1] / work[0], 1, 0.05);
}

// Of the cells with much v, how many lie in the largest patch.
std::size_t largest_patch(std::vector<float> v, int side) {
  std::size_t largest = 0;
  for (int first = 0; first < side * side; ++first) {
    std::size_t size = 0;
    for (std::vector open{first}; !open.empty();) {
      const auto [y, x] = std::div(open.back(), side);
      open.pop_back();
      if (std::exchange(v[y * side + x], 0) < 0.2) continue;
      ++size;
      for (const int step : {1, side - 1})
        open.insert(open.end(), {y * side + (x + step) % side, (y + step) % side * side + x});
    }
    largest = std::max(largest, size);
  }
  return largest;
}

TEST(FieldModels, GrayScottGrowsAMazeOrSpots) {
  World maze = field_model("gray-scott", {"world={width=128, height=128}"});
  maze.run(8000);
  EXPECT_THAT(largest_patch(maze.field("v"), 128),
              testing::AllOf(testing::Gt(500), testing::Lt(128 * 128 * 2 / 3)));
  World spots = field_model("gray-scott", {"world={width=128, height=128}", "params.loss=0.065"});
  spots.run(8000);
  EXPECT_THAT(largest_patch(spots.field("v"), 128), testing::AllOf(testing::Gt(10), testing::Lt(150)));
}

// The stages of grid-wolves, one animal after another. Their order is random, so the first to eat is any.
class PlainPasture {
 public:
  explicit PlainPasture(std::uint64_t seed) : dice_(Dice(seed)) {
    for (int& it : grass_) it = below(2) == 0 ? 10 : below(10);
    while (sheep.size() < 1000) sheep.push_back({below(cells), 1.0 + below(10)});
    while (wolves.size() < 500) wolves.push_back({below(cells), 1.0 + below(26)});
  }

  void step() {
    for (int& it : grass_) it = std::min(it + 1, 10);
    walk(sheep);
    walk(wolves);
    std::multimap<int, Animal*> by_cell;
    for (Animal& it : sheep) by_cell.emplace(it.cell, &it);
    for (Animal& it : wolves) {
      const auto count = static_cast<int>(by_cell.count(it.cell));
      if (count > 0 && std::exchange(std::next(by_cell.lower_bound(it.cell), below(count))->second->energy,
                                     killed) != killed)
        it.energy += 13;
    }
    for (auto it = by_cell.begin(); it != by_cell.end(); it = by_cell.upper_bound(it->first)) {
      Animal& first = *it->second;
      if (grass_[first.cell] < 10 || first.energy == killed) continue;
      grass_[first.cell] = 0;
      first.energy += 5;
    }
    breed(sheep, 0.4);
    breed(wolves, 0.2);
  }

  struct Animal {
    int cell;
    double energy;
  };

  std::vector<Animal> sheep, wolves;

 private:
  static constexpr int cells = 100 * 100;
  static constexpr double killed = -9;

  int below(int count) { return static_cast<int>(dice_.draw() * count); }

  void walk(std::vector<Animal>& all) {
    for (int i = 0; std::cmp_less(i, all.size()); ++i) {
      const int way = (5 + below(8)) % 9;
      all[i] = {(all[i].cell / 100 + way / 3 + 99) % 100 * 100 + (all[i].cell + way % 3 + 99) % 100,
                all[i].energy - 1};
      std::swap(all[i], all[below(i + 1)]);
    }
  }

  void breed(std::vector<Animal>& all, double chance) {
    std::erase_if(all, [](const Animal& it) { return it.energy <= 0; });
    for (std::size_t i = 0, count = all.size(); i < count; ++i) {
      if (dice_.draw() >= chance) continue;
      all[i].energy /= 2;
      all.push_back(all[i]);
    }
  }

  DiceStream dice_;
  std::array<int, cells> grass_{};
};

TEST(FieldModels, GridWolvesHaveThePopulationsOfAPlainLoop) {
  std::array<double, 2> engine{};
  std::array<double, 2> plain{};
  for (std::uint64_t seed = 1; seed <= 2; ++seed) {
    World world = field_model("grid-wolves", {fmt::format("seed={}", seed)});
    PlainPasture pasture(seed);
    for (int tick = 0; tick < 100; ++tick) {
      world.step();
      pasture.step();
      for (const int i : {0, 1}) {
        engine[i] += static_cast<double>(world.species()[i].population);
        plain[i] += static_cast<double>((i == 0 ? pasture.sheep : pasture.wolves).size());
      }
    }
    EXPECT_GT(world.species()[1].population, 100U);
  }
  for (const int i : {0, 1}) EXPECT_NEAR(engine[i] / plain[i], 1, 0.04) << i;
}

TEST(FieldModels, AntsFindSugarByScentAndTakeTheShorterBridge) {
  const auto outcome = [](const std::vector<std::string>& changes) {
    World world = field_model("ants", changes);
    world.run(2500);
    double on_upper = 0;
    for (int i = 0; i < 10; ++i, world.run(50)) on_upper += *world.measures()[1] / 10;
    return std::pair(*world.measures()[0], on_upper);
  };
  const auto [delivered, on_upper] = outcome({});
  const auto [by_chance, unguided] = outcome({"params.nose=0"});
  EXPECT_GT(delivered, 5 * by_chance);
  EXPECT_GT(on_upper, 0.9);
  EXPECT_NEAR(unguided, 0.5, 0.2);
  EXPECT_LT(outcome({"params={upper=80, lower=36}"}).second, 0.1);
}

TEST(FieldModels, AVolcanoHeatsMeltsBoilsAndRains) {
  World world = field_model("volcano");
  const auto before = world.measures();
  EXPECT_THAT(before, testing::ElementsAre(testing::Gt(2000), 0, 0, 0));
  world.run(900);
  EXPECT_THAT(world.measures(), testing::ElementsAre(testing::Lt(0.8 * *before[0]), testing::Gt(300),
                                                     testing::Gt(100), testing::Gt(10'000)));
}

}  // namespace
}  // namespace loam::test
