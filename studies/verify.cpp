#include "studies/verify.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "core/text.hpp"
#include "outputs/activity.hpp"
#include "sim/settings/memory.hpp"
#include "sim/settings/species.hpp"
#include "sim/state/checkpoint.hpp"

namespace loam::studies {
namespace {

constexpr unsigned delayed_threads = 8;

// Enough blocks that even twenty organisms make jobs for many threads.
std::size_t small_blocks(const Settings& settings) {
  if (!settings.life) return 0;
  std::uint64_t likely = 0;
  for (const Species& it : inhabitants_of(*settings.life)) {
    const std::uint64_t bred = can_breed(it) ? it.organisms.max_count.value_or(1000) / 4 : 0;
    likely += std::max(it.organisms.initial_count, bred);
  }
  return std::clamp<std::uint64_t>(likely / 16, 1, 1000);
}

// Often at first, when most is in motion, and at intervals that fall on no round number.
bool resumes_after(std::uint64_t ticks) { return std::has_single_bit(ticks) || ticks % 97 == 0; }

std::vector<Divergence> divergences_of(std::span<const World> worlds, std::span<const Way> ways,
                                       bool in_full) {
  std::vector<Divergence> found;
  const std::string hash = worlds[0].state_hash();
  for (std::size_t i = 1; i < worlds.size(); ++i) {
    if (!in_full && worlds[i].state_hash() == hash) continue;
    auto unequal = differences(Simulation::of(worlds[0]).saved(), Simulation::of(worlds[i]).saved());
    if (!in_full || !unequal.empty()) found.push_back({ways[i].name, std::move(unequal)});
  }
  return found;
}

}  // namespace

std::vector<Way> ways_to_run(const Settings& settings, std::span<const unsigned> thread_counts) {
  using enum jobs::Schedule;
  const std::size_t block_size = small_blocks(settings);
  std::vector<Way> ways{{"1 thread", {{.threads = 1}}}};
  for (const unsigned threads : thread_counts) {
    if (threads > 1)
      ways.push_back({counted(threads, "thread"), {.options = {.threads = threads}, .schedule = eager}});
  }
  ways.push_back({"shuffled jobs",
                  {.options = {.threads = 1},
                   .schedule = shuffled,
                   .schedule_seed = settings.seed,
                   .block_size = block_size}});
  ways.push_back({"delayed jobs",
                  {.options = {.threads = delayed_threads},
                   .schedule = delayed,
                   .schedule_seed = settings.seed,
                   .block_size = block_size}});
  ways.push_back({"reference kernels", {{.kernel = Kernel::reference}}});
  const std::vector<Isa> sets = Isa::available();
  for (const Isa isa : std::span(sets).subspan(1))
    ways.push_back({isa.name() + " kernels", {{.isa = isa.name()}}});
  if (settings.terrain || updates_cells(settings)) ways.push_back({"no sleep", {{.sleep = false}}});
  ways.push_back({"save and resume", {}, true});
  return ways;
}

Verification verify(const Origin& origin, std::span<const Way> ways,
                    FunctionRef<bool(std::span<World>)> after_tick) {
  require_memory(memory_needed(origin.settings) * static_cast<double>(ways.size() + 2),
                 fmt::format("running this world in {} ways", ways.size()));
  std::vector<World> worlds;
  for (const Way& way : ways) worlds.push_back(Simulation::start(origin, way.setup));
  Verification result{.threads_used = std::vector<unsigned>(ways.size(), 1)};

  while ((result.divergences = divergences_of(worlds, ways, false)).empty() &&
         worlds[0].tick() < origin.settings.ticks) {
    for (std::size_t i = 0; i < worlds.size(); ++i) {
      worlds[i].step();
      result.threads_used[i] =
          std::max(result.threads_used[i], Simulation::of(worlds[i]).executor.threads_used());
      if (!ways[i].resumes || !resumes_after(worlds[i].tick() - origin.tick())) continue;
      worlds[i] = Simulation::start(
          checkpoint::from_bytes(checkpoint::to_bytes(Simulation::of(worlds[i]).saved())), ways[i].setup);
    }
    if (!after_tick(worlds)) break;
  }
  // The retained events are in no hash.
  if (result.divergences.empty()) result.divergences = divergences_of(worlds, ways, true);
  result.tick = worlds[0].tick();
  result.hash = worlds[0].state_hash();
  return result;
}

}  // namespace loam::studies
