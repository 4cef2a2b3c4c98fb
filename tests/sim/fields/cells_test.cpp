#include <cmath>

#include "sim/state/difference.hpp"
#include "tests/sim/fields/field_worlds.hpp"

namespace loam::test {
namespace {

using testing::ElementsAre;

// In a world of 3 x 2 whose a counts from 1, row by row from the bottom.
std::vector<float> results_of(const std::string& rules, const std::vector<std::string>& changes = {}) {
  return after(1, cells(3, 2, fmt::format("[cells]\nstart = 'a = 1 + x + 3 * y'\nrules = '''{}'''", rules),
                        changes))
      .field("b");
}

TEST(Cells, GroupsHoldNoCellOutsideTheWorld) {
  EXPECT_THAT(results_of("b = len(around(8))"), ElementsAre(5, 5, 5, 5, 5, 5));
  EXPECT_THAT(results_of("b = sum(o.a for o in around(1))"), ElementsAre(11, 19, 13, 8, 16, 10));
  EXPECT_THAT(results_of("b = mean(o.a for o in beside())"), ElementsAre(3, 3, 4, 3, 4, 4));
  EXPECT_THAT(results_of("b = min(o.a for o in beside())"), ElementsAre(2, 1, 2, 1, 2, 3));
  EXPECT_THAT(results_of("b = max(o.a * o.dx for o in around(2) if o.dy == 0)"),
              ElementsAre(6, 3, -2, 12, 6, -5));
  EXPECT_THAT(results_of("b = all(o.a > a for o in beside()) + 2 * any(o.y > y for o in beside())"),
              ElementsAre(3, 2, 2, 0, 0, 0));
  EXPECT_THAT(results_of("b = sum(o.x for o in beside())", {"world.wrap=true"}),
              ElementsAre(3, 4, 5, 3, 4, 5));
}

TEST(Cells, ReadAnyPlaceAsItWasBeforeTheStage) {
  EXPECT_THAT(results_of("a = 0; b = a(x - 1, y) + 10 * a(x, y)"), ElementsAre(11, 21, 32, 44, 54, 65));
  EXPECT_THAT(results_of("b = a(x - 1, y)", {"world.wrap=true"}), ElementsAre(3, 1, 2, 6, 4, 5));
  EXPECT_THAT(results_of("b = a(2.5 - x, 1e9)"), ElementsAre(6, 5, 4, 6, 5, 4));
  EXPECT_THAT(results_of("b = a(x - 30.5, -y)", {"world.wrap=true"}), ElementsAre(3, 1, 2, 6, 4, 5));
}

TEST(Cells, ComputeInBinary32ButForWhatAllShare) {
  EXPECT_EQ(results_of("b = a + 1e9 - 1e9")[0], 0);
  EXPECT_EQ(results_of("shared = tick + 1e9; b = shared - 1e9 + a")[0], 2);
  EXPECT_EQ(results_of("b = a * 1e-31")[0], 0);
}

TEST(Cells, DivideAsPythonDoes) {
  EXPECT_THAT(results_of("b = (a - 4) // 2"), ElementsAre(-2, -1, -1, 0, 0, 1));
  EXPECT_THAT(results_of("b = (a - 4) % 3"), ElementsAre(0, 1, 2, 0, 1, 2));
  EXPECT_THAT(results_of("b = (a - 4.5) % -2"), ElementsAre(-1.5, -0.5, -1.5, -0.5, -1.5, -0.5));
}

TEST(Cells, ASymmetricPatternStaysSymmetric) {
  constexpr int side = 81;
  World world(cells(side, side, R"toml([cells]
    start = "a = 1 / (1 + hypot(x - 40, y - 40))"
    rules = "a = 3.9 * a * (1 - a) * 0.9 + 0.1 * mean(o.a / o.distance for o in around(3))")toml",
                    {"fields.a.diffusion=0.01"}));
  world.run(100);
  const std::vector<float> a = world.field("a");
  for (int i = 0; i < side * side; ++i) {
    const auto [y, x] = std::div(i, side);
    ASSERT_EQ(a[i], a[x * side + y]);
    ASSERT_EQ(a[i], a[y * side + side - 1 - x]);
  }
}

TEST(Cells, DrawsAreFairAndIndependent) {
  World world(cells(300, 300, R"toml(
    cells.rules = """
    one, other = choice(around(1)), nearest([o for o in around(2) if o.dx != 0])
    a, b = one.dx + 3 * one.dy, other.dx + 4 * chance(0.25) + 8 * sum(chance(0.5) for o in beside())
    """
    [measures]
    corner = "mean(o.a == 4 for o in cells)"
    side = "mean(o.a == -1 for o in cells)"
    all_at_once = "mean(o.b == 1 + 4 + 32 for o in cells)"
    alike = "mean(o.a == a(o.x + 1, o.y) for o in cells)")toml",
                    {"world.wrap=true"}));
  world.step();
  const auto shares = world.measures();
  for (const int eighth : {0, 1, 3}) EXPECT_NEAR(*shares[eighth], 0.125, 0.004) << eighth;
  EXPECT_NEAR(*shares[2], 0.5 * 0.25 / 16, 0.001);
}

TEST(Cells, SleepUnlessADrawOrTheClockCouldChangeThem) {
  for (const auto& [rules, awake] : std::vector<std::pair<std::string, std::uint64_t>>{
           {"if a > 0 and chance(1e-9): b = 1", 1},
           {"if chance(1e-9) and a > 0: b = 1", 1},
           {"if random() < 1e-9 * a: b = 1", 1},
           {"if chance(1e-9): a = 0", 1},
           {"if tick == 99: a = 0", 1},
           {"b = sum(chance(1e-9) for o in around(1) if o.a)", 1},
           {"if chance(1e-12): b = 1", 9},
           {"b = a(x + 1, y)", 0}}) {
    World world(cells(192, 192, fmt::format("[cells]\nstart = 'a = x == y == 100'\nrules = '{}'", rules)));
    world.run(3);
    EXPECT_EQ(world.awake_field_chunks(), awake) << rules;
  }
}

TEST(Cells, WakeForAParameterAMeasureAndAnEdit) {
  World world(
      cells(300, 300, "params.p = 0\nmeasures.m = 'max(o.a for o in cells)'\ncells.rules = 'b = p + m'"));
  world.run(2);
  EXPECT_EQ(world.awake_field_chunks(), 0U);
  world.set_parameter("p", 2);
  world.step();
  EXPECT_EQ(world.fields()[1].least, 2);
  world.paint_field({.field = "a", .value = 3});
  world.step();
  EXPECT_EQ(world.fields()[1].least, 5);
}

TEST(Cells, TheirMaterialMovesAndIsInTheLedger) {
  const World world = after(80, cells(70, 70, R"(
    terrain = {}
    cells.start = "if y == 69: material = stone"
    cells.rules = ["if material == stone and x == tick: material = sand", "a += material == sand and y == 30"])"));
  EXPECT_EQ(count_of(world, "sand"), 69U);
  EXPECT_EQ(world.material_at(0, 69).name, "stone");
  EXPECT_EQ(world.material_at(1, 0).name, "sand");
  EXPECT_GT(total_of(world), 0);
}

TEST(Cells, AFailureNamesItsLineAndTheFirstCell) {
  for (const auto& [rules, words] : std::vector<std::pair<std::string, std::string>>{
           {"a = 1 / (x % 70 - 71 + tick) if y > 66 else 0",
            "cells.toml:4:22: cells.rules: at tick 2, in cell (69, 67): division by zero"},
           {"a = (a + (x > 99)) * 1e20",
            "at tick 2, in cell (100, 0): this is inf, and a field holds up to 5.3e+36"},
           {"a = min(o.a for o in beside() if o.x > x)", "at tick 1, in cell (199, 0): the group is empty"},
           {"a = choice([o for o in beside() if o.a]).a", "in cell (0, 0): this is None"}}) {
    for (const Options& options : {Options{.threads = 3}, Options{.kernel = Kernel::reference}}) {
      World world(cells(200, 130, fmt::format("cells.rules = '{}'", rules)), options);
      EXPECT_THAT([&] { world.run(5); }, throws_with<SimulationError>(words));
    }
  }
}

TEST(Cells, MistakesSayWhatToWrite) {
  const std::string ant = "[species.ant]\nbehavior = 'rules'\nrules = ";
  for (const auto& [text, words] : std::vector<std::pair<std::string, std::string>>{
           {"cells.rules = 'a = len(around(9))'", "a constant whole number from 1 to 8"},
           {"cells.rules = 'a = sum(o.c for o in beside())'", "a cell has no `c`"},
           {"cells.rules = 'a = energy'", "make it a field"},
           {"cells.rules = 'x = 1'", "x is a cell's place, and cannot be assigned"},
           {"cells.rules = 'emit(a, 1)'", "a cell has no actions"},
           {"cells.rules = 'a = material'", "needs a world with [terrain]"},
           {"cells.rules = 'a = len(cells)'", "only in a measure"},
           {"cells.start = 'a = len(beside())'", "`start` has no groups"},
           {"terrain = {}\ncells.rules = 'material = 1'", "material holds a material, but this is a number"},
           {"terrain = {}\nmaterials.stone.conducts.c = 0", "unknown field \"c\""},
           {"measures.m = 'a'", "read o.a for o in cells"},
           {"params.a = 1", "this is that of a field"},
           {ant + "'a = 1'", "write emit(a, AMOUNT)"},
           {ant + "'emit(speed, 1)'", "expected the name of a field"},
           {ant + "'speed = len(around(1))'", "is for the rules of [cells]"}})
    EXPECT_THAT([&] { cells(9, 9, text); }, throws_with(words));
  std::string vast;
  for (int i = 0; i < 500; ++i) vast += "a += sum(o.a for o in around(8));";
  EXPECT_THAT([&] { cells(9, 9, "cells.rules = '" + vast + "'"); }, throws_with("more terms than the limit"));
  EXPECT_THAT([] { cells(9, 9, "", {"world.width=9.5"}); },
              throws_with("with a field it must be a whole number"));
  EXPECT_THAT([] { cells(9, 9, "", {"fields.c.decay=1"}); }, throws_with("add it with fields.c={...}"));
}

TEST(Emissions, AreASumThatOrganismsReadInTheNextStage) {
  const World world = after(1, cells(100, 10, R"toml(
    measures.smelled = "mean(o.a for o in ant)"
    [species.ant]
    behavior = "rules"
    initial_count = 3000
    state = { before = 0, later = 0 }
    start = "x, y = 70 + id % 2 + random(), 0.5"
    rules = ["emit(a, 0.1); emit(b, 1e20 * (1 - id // 2 % 2 * 2)); before = a", "later = won * a(x, -5)"])toml"));
  EXPECT_EQ(world.field_at("a", 70, 0), 150);
  EXPECT_EQ(total_of(world), 300);
  EXPECT_THAT(world.field("b"), testing::Each(0));
  EXPECT_THAT(state_in(world, "before"), testing::Each(0));
  EXPECT_THAT(state_in(world, "later"), testing::Each(150));
  EXPECT_EQ(world.measures()[0], 150);
}

TEST(Emissions, MoreThanAFieldHoldsStopsTheRun) {
  World world(
      cells(9, 9, "[species.ant]\nbehavior = 'rules'\nstart = 'x = y = 2'\nrules = 'emit(b, 1e300)'"));
  EXPECT_THAT([&] { world.step(); },
              throws_with<SimulationError>("fields.b: at tick 1, emit() gives cell (2, 2) more"));
}

TEST(FieldEdits, TakeWholeArraysAndRefuseWhatDoesNotFit) {
  World world(cells(3, 1, "terrain = {}"), {.validate_every = 1});
  world.set_field("b", std::array{1.5F, -0.0F, 1e-35F});
  world.set_cells(std::array<std::uint8_t, 3>{2, 0, 1});
  const std::string hash = world.state_hash();
  EXPECT_THAT([&] { world.set_field("b", std::array{1.0F, NAN, 1.0F}); },
              throws_with("b cannot be nan at (1, 0)"));
  EXPECT_THAT([&] { world.set_field("b", std::array{1.0F}); }, throws_with("takes 3 x 1 numbers"));
  EXPECT_THAT([&] { world.paint_field({.field = "a", .x = 2, .width = 2}); },
              throws_with("no rectangle within"));
  EXPECT_THAT([&] { world.set_cells(std::array<std::uint8_t, 3>{1, 1, 99}); },
              throws_with("no cell can be number 99"));
  EXPECT_EQ(world.state_hash(), hash);
  world.step();
  EXPECT_THAT(world.snapshot().fields[1], ElementsAre(1.5, 0, 0));
  EXPECT_THAT(world.cells(), ElementsAre(2, 0, 1));
  const Frame frame = world.frame();
  EXPECT_TRUE(frame.field_chunks("a").empty());
  EXPECT_EQ(frame.field_chunks("b").at(0).at(0, 0), 1.5);
}

TEST(FieldState, ADifferenceNamesTheCellAndAForkKeepsTheValues) {
  const World one(cells(200, 100, "cells.start = 'a = x'"));
  World other = one.fork({"fields.a.decay=1"});
  EXPECT_EQ(other.state_hash(), one.state_hash());
  other.paint_field({.field = "b", .x = 130, .y = 70, .width = 2, .value = 0.1});
  EXPECT_EQ(differences(Simulation::of(one).saved(), Simulation::of(other).saved()).back().text(),
            "cell (130, 70), b: 0 against 0.1 (and 1 more)");
  EXPECT_THAT([&] { one.fork({"fields.a.start=1"}); }, throws_with("only when a world is created"));
  EXPECT_THAT([&] { one.fork({"fields.c={}"}); }, throws_with("a fork cannot add one"));
}

TEST(FieldState, ASizeRepeatsTheStartInEachTile) {
  const Settings scene = cells(50, 30, "cells.start = 'a = (x == width - 1) * y'");
  const World world = after(0, parse_scenario(scenario_text(tiled(scene, 6))));
  EXPECT_DOUBLE_EQ(total_of(world), 6 * 29 * 15);
  EXPECT_EQ(world.field_at("a", 99, 59), 29);
}

}  // namespace
}  // namespace loam::test
