#include "sim/state/checkpoint.hpp"

#include "core/dice.hpp"
#include "sim/organisms/stores/event_kinds.hpp"
#include "sim/settings/built_ins.hpp"
#include "sim/state/upgrade.hpp"
#include "tests/support/scratch_folder.hpp"
#include "tests/support/worlds.hpp"

namespace loam::test {
namespace {

constexpr const char* version_1 = LOAM_SOURCE_DIR "/tests/data/version-1.loam";

TEST(Checkpoint, EveryBuiltInGoesOnAsIfUnbroken) {
  const ScratchFolder folder;
  for (const BuiltInScenario& scenario : built_in_scenarios()) {
    const Settings settings = load_scenario(std::string(scenario.name));
    const bool is_large = settings.width * settings.height > 1e6;
    World unbroken(settings, {.threads = 1});
    for (const std::uint64_t tick :
         is_large ? std::vector<std::uint64_t>{2} : std::vector<std::uint64_t>{0, 37, 230}) {
      unbroken.run(tick - unbroken.tick());
      unbroken.save(folder / "a.loam");
      World resumed = World::load(folder / "a.loam", {.threads = 3});
      for (int ticks = is_large ? 3 : 30; ticks > 0; --ticks, unbroken.step(), resumed.step()) {
        ASSERT_EQ(resumed.state_hash(), unbroken.state_hash())
            << scenario.name << " at tick " << unbroken.tick();
      }
      EXPECT_EQ(resumed.settings(), unbroken.settings());
      EXPECT_TRUE(Simulation::of(resumed).saved().state == Simulation::of(unbroken).saved().state)
          << scenario.name;
    }
  }
}

TEST(Checkpoint, AFileOfVersion1StillOpensWhole) {
  World world = World::load(version_1);
  EXPECT_EQ(world.tick(), 150U);
  EXPECT_EQ(world.life()->population, 59U);
  EXPECT_EQ(world.events()[0].size(), 8U);
  EXPECT_THAT(world.notice(), testing::HasSubstr("under rules 1"));
  world.run(100);
  EXPECT_EQ(describe(world.validate()), "");
}

using Bytes = std::vector<std::uint8_t>;

Bytes body_of(const std::filesystem::path& path) {
  Bytes body;
  checkpoint::read_container(path, [&](std::uint32_t /*version*/, FieldReader& in) {
    while (!in.at_end()) body.push_back(in.u8());
  });
  return body;
}

World start_from_bytes(const Origin& origin) {
  return Simulation::start(checkpoint::from_bytes(checkpoint::to_bytes(origin)));
}

// With the first `text` replaced by another that is as long.
Bytes edited(Bytes bytes, std::string_view text, std::string_view replacement) {
  std::ranges::copy(replacement, std::ranges::search(bytes, text).begin());
  return bytes;
}

TEST(Checkpoint, EveryStoredFilePassesThroughTheNewestFormatWithoutLoss) {
  int files = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(LOAM_SOURCE_DIR "/tests/data")) {
    if (entry.path().extension() != ".loam") continue;
    const Origin stored = checkpoint::read(entry.path());
    const World world = Simulation::start(stored, {{}, stand_in_for(stored)});
    const Origin again = checkpoint::from_bytes(checkpoint::to_bytes(Simulation::of(world).saved()));
    EXPECT_EQ(again.settings, stored.settings) << entry.path();
    EXPECT_TRUE(again.state->fields == stored.state->fields) << entry.path();
    EXPECT_EQ(again.state->fork, stored.state->fork) << entry.path();
    EXPECT_EQ(again.state->controller, stored.state->controller) << entry.path();
    ++files;
  }
  EXPECT_GE(files, 25);
}

TEST(Checkpoint, HoldsOnlyTheSectionsThatAreOn) {
  const auto sections_in = [](const std::string& scenario) {
    const ScratchFolder folder;
    World(load_scenario(scenario)).save(folder / "a.loam");
    std::vector<std::string> names;
    checkpoint::read_container(folder / "a.loam", [&](std::uint32_t /*version*/, FieldReader& in) {
      for (std::uint32_t left = in.u32(); left > 0; --left, in.u32()) names.push_back(in.text(100));
    });
    return names;
  };
  EXPECT_THAT(sections_in("default"),
              testing::ElementsAre("organisms", "events", "edits", "ancestry", "removals"));
  EXPECT_THAT(sections_in("brains"),
              testing::ElementsAre("organisms", "events", "species", "edits", "ancestry", "removals"));
  EXPECT_THAT(sections_in("dam-break"), testing::ElementsAre("terrain", "motion"));
}

TEST(Checkpoint, NamesItsRulesAlsoWithoutTerrain) {
  const World old = World::load(LOAM_SOURCE_DIR "/tests/data/0.2.0/herd.loam");
  EXPECT_THAT(old.notice(), testing::HasSubstr("under rules 2, and goes on under rules 3"));
  EXPECT_EQ(World::from_bytes(old.to_bytes()).notice(), "");
  Origin saved = checkpoint::from_bytes(checkpoint::to_bytes(Simulation::of(old).saved()));
  EXPECT_EQ(saved.state->rules, 3U);
  saved.state->rules = 4;
  EXPECT_THAT([&] { start_from_bytes(saved); }, throws_with("from a newer Loam: it has rules 4"));
}

TEST(Checkpoint, WhatItDoesNotKnowIsRefusedByName) {
  using namespace std::string_view_literals;
  const Bytes whole = checkpoint::to_bytes(checkpoint::read(version_1));
  const auto reading = [&](std::string_view text, std::string_view replacement) {
    return [bytes = edited(whole, text, replacement)] { checkpoint::from_bytes(bytes); };
  };
  EXPECT_THAT(reading("habitat", "weather"),
              throws_with("from a newer Loam: this one does not know its section \"weather\""));
  EXPECT_THAT(reading("habitat\0\0\0\1"sv, "habitat\0\0\0\7"sv),
              throws_with("its section \"habitat\" has version 7, and this one reads up to 1"));
  EXPECT_THAT(reading("habitat", "terrain"), throws_with<FieldError>("the section \"terrain\" twice"));
  EXPECT_THAT(reading("heading", "bearing"), throws_with<FieldError>("lacks the field organisms.heading"));
  EXPECT_THAT(reading("heading\4", "heading\2"),
              throws_with<FieldError>("organisms.heading has the wrong type"));
}

TEST(Checkpoint, AFieldThatIsMissingOrShortIsRefusedByName) {
  Origin origin = checkpoint::read(version_1);
  origin.state->find(StateTable::organisms, "age")->as<double>().pop_back();
  EXPECT_THAT([&] { start_from_bytes(origin); }, throws_with<FieldError>("organisms.age does not fit"));
  std::erase_if(origin.state->fields, [](const SavedField& it) { return it.name == "age"; });
  EXPECT_THAT([&] { start_from_bytes(origin); }, throws_with<FieldError>("lacks the field organisms.age"));
}

// As an older release might have stored it.
checkpoint::StoredWorld stored_without(std::string_view section) {
  const Origin origin = checkpoint::read(version_1);
  checkpoint::StoredWorld stored{{}, origin.settings, *origin.state};
  std::erase_if(stored.state.fields, [&](const SavedField& it) { return it.section->name == section; });
  for (const SavedField& it : stored.state.fields)
    stored.section_versions[std::string(it.section->name)] = it.section->version;
  return stored;
}

TEST(Checkpoint, ASectionThatIsYoungerThanTheFileStartsWithItsDefaults) {
  const Origin origin = checkpoint::upgraded(stored_without("motion"));
  EXPECT_EQ(origin.state->find(StateTable::chunk_rows, "resting")->as<std::uint64_t>(),
            std::vector<std::uint64_t>(row_limits(StateTable::chunk_rows, origin.settings).most));
  EXPECT_EQ(Simulation::start(origin).life()->population, 59U);
  EXPECT_THAT(checkpoint::upgraded(stored_without("habitat"))
                  .state->find(StateTable::totals, "cells_dug")
                  ->as<std::uint64_t>(),
              testing::ElementsAre(0));
}

TEST(Checkpoint, WhatNoUpgradeCoversIsRefusedByName) {
  checkpoint::StoredWorld stored = stored_without("");
  stored.state.fields.push_back({nullptr, StateTable::totals, "yawns", std::vector<double>{1}});
  EXPECT_THAT([&] { checkpoint::upgraded(stored); }, throws_with<FieldError>("stray field totals.yawns"));
  stored.section_versions["events"] = 0;
  EXPECT_THAT([&] { checkpoint::upgraded(stored); },
              throws_with<FieldError>("version 0 of the section \"events\""));
}

TEST(Checkpoint, TakesEveryTypeAndCauseOfEventAndNoOther) {
  const auto count_accepted = [](const char* field, auto is_valid) {
    Origin origin = checkpoint::read(version_1);
    std::uint8_t& value = origin.state->find(StateTable::events, field)->as<std::uint8_t>()[0];
    for (value = 0; is_valid(value); ++value) start_from_bytes(origin);
    EXPECT_THAT([&] { start_from_bytes(origin); },
                throws_with(fmt::format("events.{} cannot be {}", field, value)));
    return value;
  };
  EXPECT_GE(count_accepted("type", [](std::uint8_t value) { return is_known(EventType{value}); }), 8);
  EXPECT_GE(count_accepted("cause", [](std::uint8_t value) { return is_known(Cause{value}); }), 7);
}

TEST(Checkpoint, AStateThatBreaksAnInvariantNeverRuns) {
  Origin origin = checkpoint::read(version_1);
  origin.state->find(StateTable::organisms, "x")->as<double>()[0] = 1e9;
  EXPECT_THAT([&] { start_from_bytes(origin); }, throws_with("positions lie in the world"));
  origin.state->find(StateTable::cells, "material")->as<std::uint8_t>()[7] = 200;
  EXPECT_THAT([&] { start_from_bytes(origin); }, throws_with<FieldError>("cells.material does not fit"));
}

// Flips a bit in each of 200 copies.
int count_refusals(const Bytes& whole, std::uint32_t version) {
  const auto after_scenario =
      static_cast<int>(scenario_text(checkpoint::read(version_1).settings).size()) + 100;
  int refused = 0;
  for (int i = 0; i < 200; ++i) {
    Bytes bytes = whole;
    bytes[Dice(i).between(after_scenario, static_cast<int>(bytes.size()) - 1)] ^=
        static_cast<std::uint8_t>(1 << i % 8);
    try {
      World world = Simulation::start(checkpoint::from_bytes(bytes, version));
      world.run(3);
      EXPECT_EQ(describe(world.validate()), "");
    } catch (const InputError&) {
      ++refused;
    } catch (const FieldError&) {
      ++refused;
    }
  }
  return refused;
}

TEST(Checkpoint, DamageBehindTheChecksumIsRefusedOrHarmless) {
  EXPECT_GT(count_refusals(body_of(version_1), 1), 100);
  EXPECT_GT(count_refusals(checkpoint::to_bytes(checkpoint::read(version_1)), checkpoint::format_version),
            100);
}

}  // namespace
}  // namespace loam::test
