// What a controller is told, against a search of everything.

#include <cmath>
#include <map>
#include <numbers>

#include "core/dice.hpp"
#include "tests/sim/species/menagerie.hpp"

namespace loam::test {
namespace {

constexpr double unseen = std::numeric_limits<double>::infinity();

struct Told {
  Point meal, threat;  // Infinite if there is none.
  double kin;
  Point center, crowding, heading;
  std::array<double, 3> wall, harm;
};

// Keeps what each "cat" was told, in the world's axes.
class Listener {
 public:
  Controller controller() {
    const auto listen = [this](const Perception& seen, const Random& /*random*/,
                               const Steering& /*steering*/) {
      for (std::size_t i = 0; i < seen.size(); ++i) {
        const auto vector = [&](const Polar& it) {
          const double angle = seen.heading[i] + it.bearing[i];
          return it.length[i] == unseen
                     ? Point{unseen, unseen}
                     : Point{it.length[i] * std::cos(angle), it.length[i] * std::sin(angle)};
        };
        const auto three = [&](const Whiskers& it) {
          return std::array{it.ahead[i], it.left[i], it.right[i]};
        };
        told[seen.id[i]] = {vector({seen.food_distance, seen.food_bearing}),
                            vector(seen.threat),
                            seen.kin.count[i],
                            vector(seen.kin.center),
                            vector(seen.kin.crowding),
                            vector(seen.kin.heading),
                            three(seen.wall),
                            three(seen.harm)};
      }
    };
    return {"listener", listen, "cat", {.threat = true, .kin = true, .whiskers = true}};
  }

  std::map<EntityId, Told> told;
};

class BruteForce {
 public:
  explicit BruteForce(const World& world) : settings_(world.settings()), all_(world.snapshot()) {}

  const std::vector<Organism>& organisms() const { return all_.organisms; }

  void expect_agreement(const Organism& cat, const Told& told) const {
    std::vector<Point> meals = offsets_to(cat, "mouse");
    std::vector<Point> threats = offsets_to(cat, "dog");
    for (const Resource& it : all_.resources) add_if_seen(cat, {it.x, it.y}, meals);
    add_cells(cat, "dirt", meals);
    add_cells(cat, "acid", threats);
    expect_a_nearest(meals, told.meal);
    expect_a_nearest(threats, told.threat);
    expect_kin(cat, told);
  }

 private:
  const Material& material_at(Point at) const {
    return settings_.terrain->matter.materials
        [all_.cells[static_cast<int>(at.y) * static_cast<int>(settings_.width) + static_cast<int>(at.x)]];
  }

  // Clips the line against every solid cell. No line of these tests passes exactly through a corner.
  bool is_hidden(Point from, Point to) const {
    for (int y = static_cast<int>(std::min(from.y, to.y)); y <= std::max(from.y, to.y); ++y) {
      for (int x = static_cast<int>(std::min(from.x, to.x)); x <= std::max(from.x, to.x); ++x) {
        if (material_at({x + 0.5, y + 0.5}).phase != Phase::solid || to == Point{x + 0.5, y + 0.5}) continue;
        const auto [enters_x, leaves_x] =
            std::minmax({(x - from.x) / (to.x - from.x), (x + 1 - from.x) / (to.x - from.x)});
        const auto [enters_y, leaves_y] =
            std::minmax({(y - from.y) / (to.y - from.y), (y + 1 - from.y) / (to.y - from.y)});
        if (std::max({enters_x, enters_y, 0.0}) < std::min({leaves_x, leaves_y, 1.0})) return true;
      }
    }
    return false;
  }

  void add_if_seen(const Organism& cat, Point at, std::vector<Point>& offsets) const {
    Point offset{at.x - cat.x, at.y - cat.y};
    if (settings_.wrap)
      offset = {std::remainder(offset.x, settings_.width), std::remainder(offset.y, settings_.height)};
    if (offset.x * offset.x + offset.y * offset.y > cat.traits.sight * cat.traits.sight) return;
    if (!settings_.terrain || !is_hidden({cat.x, cat.y}, at)) offsets.push_back(offset);
  }

  std::vector<Point> offsets_to(const Organism& cat, const std::string& species) const {
    std::vector<Point> offsets;
    for (const Organism& it : all_.organisms) {
      if (settings_.life->species[it.species].name == species) add_if_seen(cat, {it.x, it.y}, offsets);
    }
    return offsets;
  }

  void add_cells(const Organism& cat, const std::string& material, std::vector<Point>& offsets) const {
    const auto width = static_cast<std::size_t>(settings_.width);
    for (std::size_t i = 0; i < all_.cells.size(); ++i) {
      const std::size_t row = i / width;
      if (settings_.terrain->matter.materials[all_.cells[i]].name == material)
        add_if_seen(cat, {static_cast<double>(i % width) + 0.5, static_cast<double>(row) + 0.5}, offsets);
    }
  }

  static void expect_a_nearest(const std::vector<Point>& offsets, Point told) {
    double nearest = unseen;
    for (const Point it : offsets) nearest = std::min(nearest, std::hypot(it.x, it.y));
    const auto is_it = [&](Point it) {
      return std::hypot(it.x - told.x, it.y - told.y) < 1e-9 && std::hypot(it.x, it.y) < nearest + 1e-9;
    };
    EXPECT_TRUE(offsets.empty() ? told.x == unseen : std::ranges::any_of(offsets, is_it))
        << told.x << ", " << told.y << " for " << nearest;
  }

  void expect_kin(const Organism& cat, const Told& told) const {
    std::vector<Point> offsets;
    std::array<Point, 3> sums{};
    for (const Organism& it : all_.organisms) {
      const std::size_t before = offsets.size();
      if (it.species == cat.species && it.id != cat.id) add_if_seen(cat, {it.x, it.y}, offsets);
      if (offsets.size() == before) continue;
      const Point to = offsets.back();
      const std::array more{to, std::hypot(to.x, to.y) < 3 ? to : Point{},
                            Point{std::cos(it.heading), std::sin(it.heading)}};
      for (int i = 0; i < 3; ++i) sums[i] = {sums[i].x + more[i].x, sums[i].y + more[i].y};
    }
    ASSERT_EQ(told.kin, static_cast<double>(offsets.size()));
    for (int i = 0; const Point mean : {told.center, told.crowding, told.heading}) {
      EXPECT_NEAR(mean.x, sums[i].x / std::max(told.kin, 1.0), 1e-4) << i;
      EXPECT_NEAR(mean.y, sums[i].y / std::max(told.kin, 1.0), 1e-4) << i;
      ++i;
    }
  }

  const Settings& settings_;
  Snapshot all_;
};

struct Arena {
  const char* name;
  const char* text;
  double spacing;  // Everybody stands on a multiple of it. A coarse one makes many ties.
};

void scatter(World& world, double spacing, Dice dice) {
  const auto place = [&](int number, int axis, double side) {
    return std::floor(dice.with(number, axis).unit() * side / spacing) * spacing;
  };
  for (int i = 0; i < (world.terrain() ? 480 : 330); ++i) {
    const Point at{place(i, 0, world.settings().width), place(i, 1, world.settings().height)};
    if (world.terrain() && world.material_at(static_cast<int>(at.x), static_cast<int>(at.y)).name != "air")
      continue;
    if (i % 11 == 0) {
      world.add_resource(at);
      continue;
    }
    const char* species = std::array{"cat", "mouse", "cat", "dog"}[i % 4];
    const double sight = std::array{0.5, 5.0, 5.0, 13.0, 50.0}[i % 5];
    world.add_organisms(
        std::array{Newcomer{species, at, dice.with(i, 2).unit() * 6, {}, Traits{0, sight, 0, 0}}});
  }
}

class SensesAgainstBruteForce : public testing::TestWithParam<Arena> {};

TEST_P(SensesAgainstBruteForce, AgreeWithSightsThatDifferAHundredfold) {
  const bool has_cells = std::string_view(GetParam().name).ends_with("Caves");
  const std::string text = fmt::format(
      "{}\n[species]\nmouse = {{}}\ndog = {{}}\n"
      "cat = {{ sensor_radius = 5, flock.separation = 3, eats = ['food', 'mouse'{}], flees = ['dog'{}] }}",
      GetParam().text, has_cells ? ", 'dirt'" : "", has_cells ? ", 'acid'" : "");
  for (const Kernel kernel : {Kernel::tuned, Kernel::reference}) {
    for (int seed = 0; seed < 3; ++seed) {
      Listener listener;
      World world(menagerie(text, {fmt::format("seed={}", seed)}), {.threads = 1, .kernel = kernel},
                  listener.controller());
      scatter(world, GetParam().spacing, Dice(seed));
      const BruteForce everything(world);
      world.step();
      ASSERT_GT(listener.told.size(), 100U);
      for (const Organism& it : everything.organisms()) {
        SCOPED_TRACE(fmt::format("seed {}, organism {} at ({}, {})", seed, it.id, it.x, it.y));
        if (it.species == 2) everything.expect_agreement(it, listener.told.at(it.id));
        if (HasFailure()) return;
      }
    }
  }
}

// Odd sides put nobody exactly half way around a torus. In the caves, acid is a solid so that it stays put.
INSTANTIATE_TEST_SUITE_P(
    In, SensesAgainstBruteForce,
    testing::Values(Arena{"Open", "world = { width = 120, height = 70 }", 0x1p-14},
                    Arena{"Ties", "world = { width = 25, height = 19 }", 1},
                    Arena{"Torus", "world = { width = 173.7, height = 121.3, wrap = true }", 0x1p-14},
                    Arena{"SmallTorusWithTies", "world = { width = 31, height = 17, wrap = true }", 1},
                    Arena{"Caves", R"(world = { width = 90, height = 70 }
                          materials = { dirt.nutrition = 1, acid.phase = 'solid' }
                          terrain.fill = [
                            { material = 'stone', x = 0, y = 0, width = 90, height = 70, fraction = 0.06 },
                            { material = 'dirt', x = 0, y = 0, width = 90, height = 70, fraction = 0.01 },
                            { material = 'acid', x = 0, y = 0, width = 90, height = 70, fraction = 0.004 }])",
                          0x1p-15},
                    Arena{"TightCaves", R"(world = { width = 90, height = 70 }
                          materials = { dirt.nutrition = 1, acid.phase = 'solid' }
                          terrain.fill = [
                            { material = 'stone', x = 0, y = 30, width = 90, height = 40, fraction = 0.6 },
                            { material = 'dirt', x = 0, y = 31, width = 90, height = 39, fraction = 0.3 },
                            { material = 'acid', x = 0, y = 33, width = 90, height = 37, fraction = 0.1 }])",
                          0x1p-15}),
    [](const auto& arena) { return std::string(arena.param.name); });

TEST(Senses, ATieBetweenTwoGoesEitherWay) {
  int eastward = 0;
  for (int seed = 0; seed < 100; ++seed) {
    Listener listener;
    World world(menagerie("species = { mouse = {}, cat.eats = ['mouse'] }", {fmt::format("seed={}", seed)}),
                {}, listener.controller());
    release(world, "mouse", {110, 100});
    release(world, "mouse", {90, 100});
    const EntityId cat = release(world, "cat", {100, 100});
    world.step();
    eastward += listener.told.at(cat).meal.x > 0 ? 1 : 0;
  }
  EXPECT_NEAR(eastward, 50, 15);
}

TEST(Senses, ACrowdOfThousandsInOneSpotIsCountedExactly) {
  Listener listener;
  World world(menagerie("species.cat = { max_count = 6000, sensor_radius = 7.9 }"), {.threads = 1},
              listener.controller());
  world.add_organisms(std::vector(5000, Newcomer{"cat", {100, 100}}));
  const EntityId outsider = release(world, "cat", {107.5, 100});
  world.step();
  EXPECT_EQ(listener.told.at(outsider).kin, 5000);
  EXPECT_NEAR(listener.told.at(outsider).center.x, -7.5, 1e-6);
  EXPECT_NEAR(listener.told.at(0).center.x, 7.5 / 5000, 1e-9);
  EXPECT_NEAR(listener.told.at(0).heading.x, 1, 1e-6);
}

TEST(Whiskers, FeelTheEdgeUnlessItWraps) {
  for (const bool wraps : {false, true}) {
    Listener listener;
    World world(menagerie("species.cat.sensor_radius = 20", {fmt::format("world.wrap={}", wraps)}), {},
                listener.controller());
    const EntityId cat = release(world, "cat", {10, 4}, std::numbers::pi);
    world.step();
    const std::array<double, 3> expected{10, 4 * std::numbers::sqrt2, 10 * std::numbers::sqrt2};
    EXPECT_THAT(
        listener.told.at(cat).wall,
        testing::Pointwise(testing::DoubleNear(1e-9), wraps ? std::array{unseen, unseen, unseen} : expected));
  }
}

TEST(Whiskers, FeelHarmOnlyBeforeAWall) {
  Listener listener;
  World world(
      menagerie("materials.nettle = { phase = 'gas', density = 1.2, harm = 1, glyph = 'n' }\nterrain = {}\n"
                "species.cat.sensor_radius = 6"),
      {}, listener.controller());
  draw(world, {20, 20}, {"...nn...", "..##....", "........", "..n.#...", "........"});
  const EntityId cat = release(world, "cat", {20.5, 21.25});
  world.step();
  EXPECT_THAT(listener.told.at(cat).wall,
              testing::Pointwise(testing::DoubleNear(1e-9), {3.5, 1.75 * std::numbers::sqrt2, unseen}));
  EXPECT_THAT(listener.told.at(cat).harm, testing::ElementsAre(1.5, unseen, unseen));
}

TEST(Senses, ThatNobodyUsesAreNotComputed) {
  const auto phases_of = [](const World& world) {
    std::vector<std::string> names;
    for (const auto& phase : Simulation::of(world).graph.times()) names.push_back(phase.name);
    return names;
  };
  const Settings settings = menagerie("species = { dog = {}, cat = { initial_count = 3, flees = ['dog'] } }");
  std::size_t columns = 1;
  const auto count = [&](const Perception& seen, auto&... /*rest*/) {
    columns =
        seen.food_distance.size() + seen.threat.length.size() + seen.kin.count.size() + seen.wall.left.size();
  };
  World blind(settings, {}, Controller{"blind", count, "cat", {.meal = false}});
  blind.step();
  EXPECT_EQ(columns, 0U);
  EXPECT_THAT(phases_of(blind), testing::Not(testing::Contains("sort by place")));
  EXPECT_THAT(phases_of(World(settings)), testing::Contains("sort by place"));
}

}  // namespace
}  // namespace loam::test
