#include "studies/soak/soak.hpp"

#include <fmt/format.h>

#include <numeric>
#include <thread>

#include "core/dice.hpp"
#include "sim/organisms/life.hpp"
#include "sim/settings/check.hpp"
#include "studies/soak/work_meter.hpp"
#include "tests/support/shell.hpp"
#include "tests/support/worlds.hpp"

namespace loam::studies {
namespace {

using testing::HasSubstr;

class Soaking : public test::Shell {
 protected:
  SoakPlan plan(const std::string& name = "foraging", int ticks = 3000) const {
    SoakPlan it{
        name, {checked(load_scenario(name, {"ticks=" + std::to_string(ticks)}))}, {}, folder / "soak"};
#ifdef __SANITIZE_ADDRESS__
    it.thresholds.memory_growth_mb += 3;  // Its allocator alone grows by over 2 MB.
#endif
    return it;
  }

  static constexpr auto undisturbed = [](World& /*world*/) { return true; };
};

Finding finding_on(const SoakResult& result, const std::string& check) {
  return std::ranges::find(result.checks, check, &Check::name)->finding;
}

TEST_F(Soaking, ALeakFailsIt) {
  std::vector<std::vector<char>> leak;
  const SoakResult result =
      soak(plan(), [&](World& /*world*/) { return !leak.emplace_back(8000, 'x').empty(); });
  EXPECT_EQ(result.verdict, Verdict::fail);
  EXPECT_EQ(finding_on(result, "memory"), Finding::failed);
}

TEST_F(Soaking, WorkThatKeepsGettingSlowerFailsIt) {
  const SoakResult result = soak(plan("foraging", 1100), [](World& world) {
    std::this_thread::sleep_for(std::chrono::microseconds(world.tick() * world.tick() / 300));
    return true;
  });
  EXPECT_EQ(result.verdict, Verdict::fail);
  EXPECT_EQ(finding_on(result, "speed"), Finding::failed);
}

TEST_F(Soaking, ABrokenInvariantIsSavedApartAndStaysFailed) {
  const SoakResult result = soak(plan(), [](World& world) {
    if (world.tick() == 1000) Simulation::of(world).life->populations[0].organisms.blocks()[0].age[4] = -1000;
    return true;
  });
  EXPECT_EQ(result.verdict, Verdict::fail);
  EXPECT_THAT(result.checks[0].detail,
              HasSubstr("broken at tick 1,002: no amount is negative: organism 104 has age"));
  EXPECT_THAT(result.replay, HasSubstr("checkpoint-900.loam --ticks 1002 --validate-every 1"));
  output(result.replay + " --checkpoint good.loam");
  EXPECT_THAT(sh("loam diff good.loam soak/failed.loam").out, HasSubstr("organism 104, age"));
  EXPECT_EQ(soak(plan(), undisturbed).verdict, Verdict::fail);
}

TEST_F(Soaking, InterruptedItIsNoPassAndRepeatedItGoesOn) {
  const SoakResult first = soak(plan(), [](World& world) { return world.tick() < 1234; });
  EXPECT_EQ(first.verdict, Verdict::unfinished);
  EXPECT_THAT(folder.read("soak/report.json"), HasSubstr("\"verdict\": \"unfinished\""));
  folder.write("soak/checkpoint-1234.loam", "damaged");

  std::uint64_t first_tick = 0;
  const SoakResult second = soak(
      plan(), [&](World& world) { return (first_tick = first_tick == 0 ? world.tick() : first_tick) > 0; });
  EXPECT_EQ(first_tick, 1201U);
  EXPECT_EQ(second.verdict, Verdict::pass);
  EXPECT_EQ(second.hash, json("loam run foraging --ticks 3000 --json")["hash"].get<std::string>());
  ASSERT_EQ(second.log.samples.size(), 500U);
  for (std::size_t i = 0; i < 500; ++i) ASSERT_EQ(second.log.samples[i].tick, 6 * (i + 1));
  EXPECT_EQ(output("ls soak | grep checkpoint"),
            "checkpoint-1234.loam\ncheckpoint-2850.loam\ncheckpoint-3000.loam\n");
  EXPECT_THAT([&] { soak(plan("foraging", 4000), undisturbed); },
              test::throws_with("it holds a different study, with \"ticks = 3000\""));
}

TEST_F(Soaking, AnIdleWorldFailsUnlessThatIsAllowed) {
  for (const auto& [name, words] :
       {std::pair("default", "extinct since tick 6,000"), std::pair("dam-break", "wholly asleep")}) {
    SoakPlan idle = plan(name, 10'000);
    idle.folder = folder / name;
    const std::uint64_t failed_at = soak(idle, undisturbed).tick;
    for (int repeat = 0; repeat < 2; ++repeat) {
      const SoakResult result = soak(idle, undisturbed);
      EXPECT_EQ(result.tick, failed_at);
      EXPECT_EQ(result.verdict, Verdict::fail);
      EXPECT_THAT(result.checks[1].detail, HasSubstr(words));
    }
    idle.thresholds.allow_idle = true;
    EXPECT_EQ(soak(idle, undisturbed).verdict, Verdict::pass);
  }
}

TEST_F(Soaking, StoppedOftenItIsJudgedAsAWhole) {
  const auto in_stretches = [&](const char* name, std::uint64_t ticks, std::size_t leaked_bytes) {
    SoakPlan stopped = plan("foraging", 1100);
    stopped.checkpoint_every = 1100;
    stopped.folder = folder / name;
    std::vector<char> leak;
    leak.reserve(stopped.origin.settings.ticks * leaked_bytes);  // The heap has room from earlier stretches.
    SoakResult result;
    while (result.verdict == Verdict::unfinished) {
      result = soak(stopped, [&](World& world) {
        leak.resize(leak.size() + leaked_bytes, 'x');
        return world.tick() % ticks != 0;
      });
    }
    return result;
  };
  const SoakResult healthy = in_stretches("healthy", 100, 0);
  EXPECT_EQ(healthy.verdict, Verdict::pass);
  EXPECT_EQ(healthy.log.processes.size(), 11U);
  EXPECT_EQ(std::accumulate(healthy.log.tick_times.counts.begin(), healthy.log.tick_times.counts.end(), 0ULL),
            1100U);
  // No one process passes the limit.
  EXPECT_EQ(finding_on(in_stretches("leaky", 100, 20'000), "memory"), Finding::failed);
  const SoakResult hasty = in_stretches("hasty", 35, 0);
  EXPECT_EQ(hasty.verdict, Verdict::inconclusive);
  EXPECT_EQ(finding_on(hasty, "memory"), Finding::not_judged);
}

TEST_F(Soaking, EachSampleHasTheLowestAndHighestOfItsTicksAlsoAcrossAStop) {
  const SoakPlan cycling = plan(LOAM_SOURCE_DIR "/tests/data/eventful.toml", 2500);
  std::vector<Band> wolves(500);
  const auto watch = [&](World& world) {
    wolves[(world.tick() - 1) / 5].add(world.species()[1].population);
    return world.tick() % 503 != 0;
  };
  SoakResult result;
  while (result.verdict == Verdict::unfinished) result = soak(cycling, watch);
  for (std::size_t i = 0; i < wolves.size(); ++i) {
    const Band found = result.log.samples.at(i).bands.species[1];
    ASSERT_EQ(std::pair(found.low, found.high), std::pair(wolves[i].low, wolves[i].high)) << i;
  }
}

SoakLog log_with(FunctionRef<double(int)> cost, int per_stretch = 500, int machines = 1) {
  SoakLog log;
  for (int i = 0; i < 500; ++i) {
    if (i % per_stretch == 0) log.processes.push_back({std::to_string(i / per_stretch % machines)});
    log.samples.push_back({.tick = std::uint64_t{200} * i,
                           .stretch = log.processes.size(),
                           .seconds = 0.1,
                           .unit_cost = cost(i)});
  }
  return log;
}

TEST(SoakTrends, NoiseIsNoTrend) {
  const auto finding = [](FunctionRef<double(int)> cost) { return check_speed(log_with(cost), {}).finding; };
  EXPECT_EQ(finding([](int i) { return 1 + 9 * Dice(i).unit(); }), Finding::passed);
  EXPECT_EQ(finding([](int i) { return i < 280 ? 1 : 5; }), Finding::passed) << "a neighbor moves in";
  EXPECT_EQ(finding([](int i) { return std::min(i, 100) + 1; }), Finding::passed) << "warm-up";
  EXPECT_EQ(finding([](int i) { return (1 + i / 50.0) * (1 + Dice(i).unit()); }), Finding::failed);
}

TEST(SoakTrends, AStepInEachProcessNeitherHidesALeakNorPassesForOne) {
  const auto finding = [](double leak) {
    SoakLog log;
    for (int i = 0; i < 30; ++i) {
      Trend memory;
      for (int part = 0; part < 4; ++part) memory.parts[part] = leak * part / 90 + (part > i % 3 ? 0.7 : 0);
      log.processes.push_back({"", 300, 100, memory});
    }
    return check_memory(log, {}).finding;
  };
  EXPECT_EQ(finding(1.9), Finding::passed);
  EXPECT_EQ(finding(2.1), Finding::failed);
}

TEST(SoakWork, CountsTheKinThatAFlockHasInSight) {
  const auto units = [](const char* region) {
    const World world(
        parse_scenario(fmt::format("[species.a]\nbehavior = 'flock'\ninitial_count = 640\nsensor_radius = "
                                   "2\nregion = {{x = 0, y = 0, {}}}",
                                   region)));
    return WorkMeter::units_of_crowds(world);
  };
  EXPECT_EQ(units("width = 1, height = 1"), 640 * 10);
  EXPECT_NEAR(units("width = 500, height = 500"), 10, 2);
}

TEST(SoakWork, CountsCellUpdatesByWhatTheirRulesTake) {
  const auto units = [](const char* more) {
    World world(parse_scenario(
        fmt::format("timestep = 1\nworld = {{width = 50, height = 10}}\nfields.a.start = 1\n{}", more)));
    world.step();
    return WorkMeter(world.settings()).units_of_tick(world) - 10;
  };
  EXPECT_NEAR(units(""), 0, 1e-9);
  EXPECT_NEAR(units("fields.a.diffusion = 0.6\ncells.start = 'a = x'"), 3 * 5, 1e-9);
  EXPECT_NEAR(units("cells.rules = 'a = sum(o.a * a for o in around(2))'"), 5 + 2 * 24, 1e-9);
  EXPECT_NEAR(units("cells.rules = 'a = sin(a) + sin(time)'"), 5 + 50 + 1, 1e-9);
  const double with_a_number = units("cells.rules = 'a = a + 2'");
  EXPECT_EQ(units("measures.m = 'mean(sin(o.a) for o in cells)'\ncells.rules = 'a = a + 2'"), with_a_number);
  EXPECT_GE(units("measures.m = 'mean(sin(o.a) for o in cells)'\ncells.rules = 'a = a + m'"),
            with_a_number + 50);
}

TEST(SoakTrends, SpeedIsFollowedAcrossTheProcessesOfOneMachine) {
  const auto finding = [](FunctionRef<double(int)> cost, int per_stretch, int machines) {
    return check_speed(log_with(cost, per_stretch, machines), {}).finding;
  };
  EXPECT_EQ(finding([](int i) { return 1 << i / 100; }, 100, 5), Finding::passed) << "each machine is slower";
  EXPECT_EQ(finding([](int i) { return i + 1; }, 2, 1), Finding::failed);
  EXPECT_EQ(finding([](int i) { return i % 100 + 1; }, 100, 1), Finding::failed) << "each process slows down";
  EXPECT_EQ(finding([](int /*i*/) { return 1; }, 2, 3), Finding::passed);
  EXPECT_EQ(finding([](int /*i*/) { return 1; }, 20, 25), Finding::not_judged);
}

}  // namespace
}  // namespace loam::studies
