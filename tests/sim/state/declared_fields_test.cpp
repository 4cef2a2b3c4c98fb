// These tests name no field, so they cover a new one as soon as it is declared.

#include <set>

#include "sim/fields/grid_view.hpp"
#include "sim/organisms/life.hpp"
#include "sim/particles/terrain.hpp"
#include "sim/state/checkpoint.hpp"
#include "sim/state/difference.hpp"
#include "sim/state/state_hash.hpp"
#include "tests/support/worlds.hpp"

namespace loam::test {
namespace {

// A new feature's switch belongs in one of these.
std::vector<Origin> worlds_with_every_section() {
  std::vector<Origin> worlds;
  for (const Settings& settings : {load_scenario(LOAM_SOURCE_DIR "/tests/data/pond.toml"),
                                   load_scenario(LOAM_SOURCE_DIR "/tests/data/wildlife.toml"),
                                   load_scenario(LOAM_SOURCE_DIR "/tests/data/colony.toml"),
                                   parse_scenario("world = { width = 192, height = 64 }\nfields = { a = {}, "
                                                  "b = {} }\ncells.start = 'b = x < 100'")}) {
    World world(settings);
    world.run(50);
    worlds.push_back(Simulation::of(world).saved());
  }
  return worlds;
}

// A state in running layers. Unlike a World, it takes one that breaks an invariant.
struct Revived {
  explicit Revived(const Origin& origin)
      : settings(origin.settings), clock{origin.tick(), settings.timestep} {
    if (settings.terrain)
      terrain = std::make_unique<Terrain>(settings, clock, KernelChoice{Kernel::reference, Isa::named("")},
                                          true, executor);
    if (has_fields(settings)) fields = std::make_unique<FieldStore>(settings);
    grid.emplace(settings, terrain.get(), fields.get());
    if (settings.life)
      life = std::make_unique<Life>(settings, rulebook, clock, executor, terrain.get(), *grid,
                                    KernelChoice{Kernel::reference, Isa::named("")}, nullptr, 0);
    if (terrain) restore(*origin.state, *terrain);
    if (fields) restore(*origin.state, *fields);
    if (life) restore(*origin.state, *life);
  }

  Layers layers() const { return {settings, clock, life.get(), terrain.get(), fields.get()}; }

  Settings settings;
  Rulebook rulebook{settings};
  jobs::Executor executor{{.threads = 1}};
  Clock clock;
  std::unique_ptr<Terrain> terrain;
  std::unique_ptr<FieldStore> fields;
  std::optional<GridView> grid;
  std::unique_ptr<Life> life;
};

// Of the last row, so that ids still ascend.
void perturb(SavedField& field) {
  std::visit(
      []<class Value>(std::vector<Value>& values) {
        Value& value = values.at(values.size() - 1);
        if constexpr (std::is_same_v<Value, RandomStream>) {
          value.words[3] ^= 1;
        } else if constexpr (std::is_same_v<Value, std::uint8_t>) {
          value = value == 0 ? 1 : 0;
        } else {
          ++value;
        }
      },
      field.values);
}

// Calls check(original, perturbed, field) for each declared field.
template <class Check>
void for_each_perturbation(Check check) {
  for (const Origin& original : worlds_with_every_section()) {
    for (std::size_t i = 0; i < original.state->fields.size(); ++i) {
      Origin perturbed = original;
      SavedField& field = perturbed.state->fields[i];
      SCOPED_TRACE(field.full_name());
      perturb(field);
      check(original, perturbed, field);
    }
  }
}

TEST(DeclaredFields, EverySectionIsTried) {
  std::set<std::string_view> tried;
  for_each_perturbation([&](auto&, auto&, const SavedField& field) { tried.insert(field.section->name); });
  for (const Section& section : sections) EXPECT_THAT(tried, testing::Contains(section.name));
}

TEST(DeclaredFields, EachMovesTheHashAndThatOfItsOwnLayer) {
  for_each_perturbation([](const Origin& original, const Origin& perturbed, const SavedField& field) {
    const Revived one(original);
    const Revived other(perturbed);
    const auto moves = [&](auto hash) {
      return hashes_of(one.layers()).*hash != hashes_of(other.layers()).*hash;
    };
    const bool counts = is_hashed(field.table) && field.section->is_hashed;
    EXPECT_EQ(moves(&StateHashes::whole), counts);
    EXPECT_EQ(moves(&StateHashes::life),
              counts && !is_of_terrain(field.table) && field.section->name != "fields");
    EXPECT_EQ(moves(&StateHashes::fields), field.section->name == "fields");
    EXPECT_EQ(moves(&StateHashes::terrain), counts && is_of_terrain(field.table));
  });
}

TEST(DeclaredFields, EachGoesThroughAWorldAndItsCheckpoint) {
  for_each_perturbation([](const Origin& /*original*/, const Origin& perturbed, const SavedField& /*field*/) {
    const Origin saved{perturbed.settings, capture(Revived(perturbed).layers())};
    EXPECT_TRUE(checkpoint::from_bytes(checkpoint::to_bytes(saved)).state == perturbed.state);
  });
}

TEST(DeclaredFields, EachIsNamedByDiff) {
  for_each_perturbation([](const Origin& original, const Origin& perturbed, const SavedField& field) {
    const std::vector<Difference> found = differences(original, perturbed);
    ASSERT_EQ(found.size(), 1U);
    EXPECT_NE(found[0].one, found[0].other);
    if (field.table == StateTable::events) {
      EXPECT_THAT(found[0].text(),
                  testing::StartsWith(fmt::format("the event log, entry {}", field.size() - 1)));
    } else if (field.section->name == "fields") {
      EXPECT_THAT(
          found[0].text(),
          testing::StartsWith(field.name == "number" ? "cell (127, 63), b: 0 against 1" : "cell (64, 0), "));
    } else {
      EXPECT_EQ(found[0].field, field.name == "id" ? "presence" : field.name);
    }
  });
}

TEST(DeclaredFields, OneThatIsUsedWhileItsSectionIsOffBreaksAnInvariant) {
  World world(load_scenario("default"));
  ++Simulation::of(world).life->totals.metrics.cells_dug;
  EXPECT_THAT(describe(world.validate()),
              testing::HasSubstr("a section that is off is not used: the world has a value for cells_dug"));
}

TEST(DeclaredFields, AMemberInThePaddingIsCounted) {
  struct Padded {
    std::uint8_t type;
    std::uint8_t squeezed_in;
    Point position;
  };
  EXPECT_EQ(member_count<Padded>(), 3U);
}

TEST(DeclaredFields, HaveNamesOfTheirOwn) {
  for (const Origin& world : worlds_with_every_section()) {
    for (const SavedField& field : world.state->fields)
      EXPECT_EQ(world.state->find(field.table, field.name), &field) << field.name;
  }
}

TEST(DeclaredFields, AnUnusedMaterialMovesNoHash) {
  Settings more = load_scenario("dam-break");
  more.terrain->matter.materials.insert(more.terrain->matter.materials.begin(), {.name = "unused"});
  EXPECT_EQ(World(more).state_hash(), World(load_scenario("dam-break")).state_hash());
}

}  // namespace
}  // namespace loam::test
