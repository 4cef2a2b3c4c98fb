// The worlds are spelled out here, so that a change to a built-in one moves no score. Their hashes guard the
// defaults that they lean on. Each is cheap to create, and under its full load from the first ticks.

#include "studies/bench/suite.hpp"

#include "loam/scenario.hpp"

namespace loam::studies {
namespace {

// Rain and sand fall past ledges, and pile up.
constexpr const char* matter_scene = R"toml(
world = { width = 1024, height = 1024 }
terrain.fill = [
  { material = "water", x = 0, y = 0, width = 512, height = 1024, fraction = 0.25 },
  { material = "sand", x = 512, y = 0, width = 512, height = 1024, fraction = 0.25 },
  { material = "oil", x = 448, y = 0, width = 128, height = 1024, fraction = 0.1 },
  { material = "stone", x = 128, y = 700, width = 96, height = 4 },
  { material = "stone", x = 464, y = 500, width = 96, height = 4 },
  { material = "stone", x = 700, y = 300, width = 96, height = 4 },
]
)toml";

// Foragers with food enough, who never grow old.
constexpr const char* organisms_scene = R"toml(
world = { width = 7900, height = 7900 }
organisms = { initial_count = 5000, max_age = 1e15 }
resources = { initial_count = 25_000, max_count = 25_000, spawn_rate = 2500 }
)toml";

// A flock, in which each bird has some twenty neighbours.
constexpr const char* rules_scene = R"toml(
timestep = 1
world = { width = 128, height = 128, wrap = true }

[species.bird]
initial_count = 4000
behavior = "rules"
start = "speed = 1"
rules = """
kin = near(bird, 5)
if kin:
    ax = mean((0.03 - 0.015 * (o.distance < 1)) * o.dx + 0.05 * cos(o.heading) for o in kin)
    ay = mean((0.03 - 0.015 * (o.distance < 1)) * o.dy + 0.05 * sin(o.heading) for o in kin)
    heading = atan2(sin(heading) + ay, cos(heading) + ax)
"""
)toml";

// Gray and Scott's two chemicals, from noise, so that no chunk sleeps.
constexpr const char* fields_scene = R"toml(
timestep = 1
world = { width = 512, height = 256, wrap = true }
fields.u = { start = 0.5, diffusion = 0.16 }
fields.v = { start = 0.25, diffusion = 0.08 }

[cells]
start = "v *= 2 * random()"
rules = """
growth = u * v * v
u += 0.035 * (1 - u) - growth
v += growth - 0.095 * v
"""
)toml";

// Every layer at once: matter that reacts, heat, and grazers with their hunters.
constexpr const char* whole_scene = R"toml(
world = { width = 512, height = 256 }
terrain.fill = [
  { material = "dirt", x = 0, y = 0, width = 512, height = 32 },
  { material = "lava", x = 224, y = 16, width = 64, height = 16 },
  { material = "stone", x = 32, y = 128, width = 128, height = 4 },
  { material = "water", x = 48, y = 132, width = 96, height = 32 },
  { material = "water", x = 192, y = 32, width = 128, height = 224, fraction = 0.05 },
  { material = "sand", x = 384, y = 32, width = 64, height = 224, fraction = 0.05 },
]
materials.moss = { phase = "solid", color = "#2f7d3a", nutrition = 2, dig_cost = 0.1 }
materials.steam = { phase = "gas", density = 0.6, color = "#aebfd0", decays_to = "air", decay_chance = 0.01 }
reactions = [
  { between = ["dirt", "air"], become = ["dirt", "moss"], chance = 0.05 },
  { between = ["water", "lava"], become = ["steam", "lava"] },
]
fields.heat = { start = 1, diffusion = 1, decay = 0.01 }
cells.rules = "heat = 100 if material == lava else heat"
resources = { initial_count = 800, max_count = 800, spawn_rate = 40, radius = 0.7 }
organisms = { radius = 1.2, max_speed = 6, sensor_radius = 12 }
reproduction.enabled = true
species.grazer = { initial_count = 400, eats = ["food", "moss"], flees = ["hunter"] }
species.hunter = { initial_count = 50, eats = ["grazer"], catch_chance = 0.05 }
)toml";

}  // namespace

std::uint64_t SuiteWorld::updates() const {
  if (unit == WorkUnit::cell)
    return timed_ticks() * static_cast<std::uint64_t>(settings.width * settings.height);
  std::uint64_t founders = settings.life->species.empty() ? settings.life->organisms.initial_count : 0;
  for (const Species& species : settings.life->species) founders += species.organisms.initial_count;
  return timed_ticks() * founders;
}

Suite standard_suite() {
  using enum WorkUnit;
  const Settings matter = parse_scenario(matter_scene);
  const Settings organisms = parse_scenario(organisms_scene);
  const Settings rules = parse_scenario(rules_scene);
  const Settings fields = parse_scenario(fields_scene);
  const Settings whole = parse_scenario(whole_scene);
  // The numbers are the ticks of warm-up, the slices, and the ticks of each.
  return {1,
          400e6,
          {{"matter", false, matter, cell, 4, 8, 8, "d4ef90a2195bdb06e1c6412e0b0a32c0"},
           {"matter", true, tiled(matter, 144), cell, 1, 2, 1, "b97674b8a7644b5fc51ce675873f8cc9"},
           {"organisms", false, organisms, organism, 10, 8, 12, "0ee3f70b5e83e6a663c693da4de908d1"},
           {"organisms", true, tiled(organisms, 100), organism, 2, 4, 1, "a6e05710b634f7715c515f513534312c"},
           {"rules", false, rules, organism, 2, 8, 2, "78b7a887b5b868cdb6f0013186b696e2"},
           {"rules", true, tiled(rules, 144), organism, 1, 1, 1, "a90c5a10847bf341d5c47b4c64215086"},
           {"fields", false, fields, cell, 4, 8, 12, "ac93708a0a898b0a1e6f06a93c034b9b"},
           {"fields", true, tiled(fields, 100), cell, 1, 4, 1, "5b3e7523192a2ec62435a13518b70832"},
           {"world", false, whole, cell, 4, 8, 8, "9e524ad93c02163c091e37fbcf8dacca"},
           {"world", true, tiled(whole, 144), cell, 1, 2, 1, "0dd14200e42bf50729ca2104a34d3b5f"}}};
}

}  // namespace loam::studies
