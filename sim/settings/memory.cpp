#include "sim/settings/memory.hpp"

#include <fmt/format.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <set>

#include "core/chunk_coord.hpp"
#include "core/text.hpp"
#include "jobs/cores.hpp"
#include "loam/error.hpp"
#include "loam/events.hpp"
#include "sim/settings/sections.hpp"
#include "sim/settings/species.hpp"

namespace loam {
namespace {

// A cgroup without a limit reads "max", or a huge number.
double machine_memory() {
  auto tightest = static_cast<double>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  for (const std::filesystem::path& group : jobs::cgroups()) {
    for (const char* file : {"memory.max", "memory.limit_in_bytes"}) {
      if (double bytes = 0; std::ifstream(group / file) >> bytes) tightest = std::min(tightest, bytes);
    }
  }
  return tightest;
}

// It then has an index of places, and sightings for each organism.
bool meets_others(const Species& species, const std::vector<Species>& all) {
  const auto seeks = [](const Species& seeker, const Species& sought) {
    return is_listed(seeker.eats, sought.name) || is_listed(seeker.flees, sought.name);
  };
  return senses_kin(species) || std::ranges::any_of(all, [&](const Species& other) {
           return seeks(species, other) || seeks(other, species);
         });
}

double life_bytes(const LifeSettings& life, double timestep, bool has_terrain) {
  // With many threads, a few hundred blocks in terrain are small, but each has the room of a full one.
  constexpr std::uint64_t small_blocks = 54'000'000;
  std::uint64_t founders = 0;
  std::uint64_t bytes = 0;
  const std::vector<Species> all = inhabitants_of(life);
  for (const Species& species : all) {
    const std::uint64_t count = species.organisms.initial_count;
    founders += count;
    bytes +=
        count * ((meets_others(species, all) ? 400 : 270) + 4 * GenomeLayout(species, has_terrain).size());
    bytes += count * (16 * species.state.size() + (species.rules.empty() ? 0 : 150));
    if (has_terrain) bytes += std::min(count * 2000, small_blocks);
  }
  // The first tick may bring more food than creation does.
  double spawn_rate = life.resources.spawn_rate;
  for (const Patch& patch : life.resources.patches) spawn_rate += patch.spawn_rate;
  const auto resources = static_cast<std::uint64_t>(
      std::min(static_cast<double>(life.resources.initial_count) + spawn_rate * timestep,
               static_cast<double>(life.resources.max_count)));
  // The ring of events takes its memory as it fills.
  const std::uint64_t events = std::min(life.events.capacity, founders + resources);
  return static_cast<double>(bytes + 42 * resources + sizeof(Event) * events);
}

// One for the walls, and two for each list of materials that organisms look for.
std::size_t bit_planes(const LifeSettings& life, const Matter& matter) {
  std::set<std::vector<bool>> lists{std::vector<bool>(matter.materials.size())};
  for (const Species& species : life.species) {
    for (const auto* names : {&species.eats, &species.flees}) {
      std::vector<bool> members(matter.materials.size());
      for (std::size_t i = 0; i < members.size(); ++i)
        members[i] = is_listed(*names, matter.materials[i].name);
      lists.insert(members);
    }
  }
  return 2 * lists.size() - 1;
}

// A page and its draft.
double bytes_of_a_full_field(const Settings& settings) {
  return 2 * 4.05 * chunk_side * chunk_side * chunks_to_cover(static_cast<int>(settings.width)) *
         chunks_to_cover(static_cast<int>(settings.height));
}

}  // namespace

double bytes_of_full_fields(const Settings& settings) {
  return static_cast<double>(settings.fields.size()) * bytes_of_a_full_field(settings);
}

double memory_needed(const Settings& settings) {
  double bytes = 0;
  if (settings.life) bytes += life_bytes(*settings.life, settings.timestep, settings.terrain.has_value());
  // One that starts at 0 has memory only where it has spread, but needs some room to.
  for (const Field& it : settings.fields) bytes += bytes_of_a_full_field(settings) / (it.start == 0 ? 64 : 1);
  if (has_lattice(settings)) bytes += settings.width * settings.height / 6;
  if (settings.terrain) {
    const std::size_t planes = settings.life ? bit_planes(*settings.life, settings.terrain->matter) : 0;
    const double per_chunk = (1.4 + static_cast<double>(planes) / 8) * chunk_side * chunk_side;
    // The grid has a ring of spare chunks, which outweighs a thin world.
    bytes += per_chunk * (chunks_to_cover(static_cast<int>(settings.width)) + 2) *
             (chunks_to_cover(static_cast<int>(settings.height)) + 2);
  }
  return bytes;
}

double memory_available() {
  static const double machine = machine_memory();
  double bytes = machine;
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    if (rlimit limit{}; getrlimit(resource, &limit) == 0)
      bytes = std::min(bytes, static_cast<double>(limit.rlim_cur));
  }
  return bytes;
}

void require_memory(double bytes, std::string_view what) {
  if (bytes <= memory_available()) return;
  throw InputError(fmt::format("{} needs about {} of memory, and this process may use {}", what,
                               with_prefix(bytes, "B"), with_prefix(memory_available(), "B")));
}

Settings fitting_in_memory(Settings settings) {
  require_memory(memory_needed(settings), "this world");
  return settings;
}

void require_memory_for_a_copy(const Settings& settings) {
  require_memory(2 * memory_needed(settings), "running and saving this world");
}

}  // namespace loam
