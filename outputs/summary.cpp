#include "outputs/summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/text.hpp"
#include "loam/version.hpp"
#include "outputs/activity.hpp"
#include "outputs/figures.hpp"
#include "sim/organisms/stores/event_kinds.hpp"
#include "sim/settings/species.hpp"
#include "sim/simulation.hpp"

namespace loam {
namespace {

std::string labelled(std::string_view label, std::string_view text) {
  return fmt::format("  {:<10} {}\n", label, text);
}

// The metric counts founders as born, and people do not.
std::string arrivals(bool breeds, std::uint64_t founders, const Metrics& metrics) {
  if (!breeds) return counted(metrics.organisms_born, "founder");
  return fmt::format("{}, {} born", counted(founders, "founder"),
                     with_commas(metrics.organisms_born - founders));
}

std::string deaths(const Metrics& metrics) {
  std::string text;
  for_each_cause_of_death([&](const CauseFacts& cause) {
    if (const std::uint64_t count = metrics.*cause.deaths; count > 0)
      text += fmt::format(", {} {}", with_commas(count), cause.fate);
  });
  return text;
}

std::string evolution(const Census& census, const Traits& median) {
  return fmt::format("generation {}; median speed {:.3g}, sight {:.3g}, turn rate {:.3g}, wander {:.3g}",
                     with_commas(census.max_generation), median.speed, median.sight, median.turn_rate,
                     median.wander);
}

std::string species_lines(const World& world) {
  std::string text;
  for (std::size_t index = 0; const auto& [population, founders, metrics] : world.species()) {
    const Species& it = world.settings().life->species[index++];
    const bool is_capped = can_breed(it) && population == it.organisms.max_count;
    text += labelled(it.name, fmt::format("{} alive{}; {}{}", with_commas(population),
                                          is_capped ? ", which is its max_count" : "",
                                          arrivals(can_breed(it), founders, metrics), deaths(metrics)));
    if (can_breed(it) && population > 0)
      text += labelled("", evolution(world.census_of(it.name), median_traits(world.organisms_of(it.name))));
  }
  return text;
}

std::string organism_lines(const World& world, const LifeSummary& life) {
  const LifeSettings& settings = *world.settings().life;
  const Metrics& metrics = life.metrics;
  const std::string state = life.extinction_tick ? "extinct at tick " + with_commas(*life.extinction_tick)
                                                 : with_commas(life.population) + " alive";
  if (has_species(world.settings())) return labelled("organisms", state) + species_lines(world);
  const std::uint64_t founders = std::min(settings.organisms.initial_count, metrics.organisms_born);
  std::string text = labelled(
      "organisms", fmt::format("{}; {}{}", state, arrivals(settings.reproduction.enabled, founders, metrics),
                               deaths(metrics)));
  if (settings.reproduction.enabled && life.population > 0)
    text += labelled("evolution", evolution(world.census(), median_traits(world.organisms())));
  return text;
}

std::string food_line(const Settings& settings, const LifeSummary& life) {
  if (has_species(settings) && life.metrics.resources_spawned == 0) return "";
  return labelled("food", fmt::format("{} left; {} eaten", with_commas(life.resources),
                                      with_commas(life.metrics.resources_consumed)));
}

std::string commonest_matter(const std::vector<Material>& materials,
                             const std::vector<std::uint64_t>& counts) {
  constexpr std::size_t most_named = 5;
  std::vector<std::size_t> order(materials.size());
  std::iota(order.begin(), order.end(), 0);
  std::erase_if(order, [&](std::size_t i) { return counts[i] == 0 || materials[i].phase == Phase::empty; });
  std::ranges::stable_sort(order, std::greater{}, [&](std::size_t i) { return counts[i]; });
  std::string text;
  for (std::size_t rank = 0; rank < std::min(order.size(), most_named); ++rank) {
    text += fmt::format("{}{} {}", rank > 0 ? ", " : "", with_commas(counts[order[rank]]),
                        materials[order[rank]].name);
  }
  if (order.size() > most_named) text += fmt::format(" and {} more", order.size() - most_named);
  return order.empty() ? "only air" : text;
}

std::string terrain_lines(const World& world, const TerrainSummary& terrain) {
  const std::string state = terrain.awake_chunks == 0
                                ? "at rest since tick " + with_commas(terrain.settled_tick)
                                : counted(terrain.awake_chunks, "chunk") + " awake";
  return labelled("terrain", fmt::format("{}; {}", state, counted(world.work().cell_moves, "move"))) +
         labelled("cells", commonest_matter(world.settings().terrain->matter.materials, terrain.counts));
}

std::string field_lines(const World& world) {
  const std::uint64_t awake = world.awake_field_chunks();
  std::string text =
      labelled(has_fields(world.settings()) ? "fields" : "cell rules",
               fmt::format("{}; {}", awake == 0 ? "at rest" : counted(awake, "chunk") + " awake",
                           counted(world.work().cell_updates, "cell update")));
  for (std::size_t index = 0; const auto& [least, mean, most] : world.fields()) {
    text += labelled("", fmt::format("{}: least {:.6g}, mean {:.6g}, most {:.6g}",
                                     world.settings().fields[index++].name, least, mean, most));
  }
  return text;
}

std::string measure_lines(const World& world) {
  std::string text;
  for (const Figure& it : measure_figures(world)) {
    const bool is_whole = it.number() == std::round(it.number());
    const std::string value =
        it.has_value() ? fmt::format("{:.{}g}", it.number(), is_whole ? 15 : 6) : "none";
    text += labelled(text.empty() ? "measures" : "", fmt::format("{} = {}", it.name, value));
  }
  return text;
}

std::string speed(const World& world, const Stretch& stretch) {
  const std::uint64_t ticks = world.tick() - stretch.start_tick;
  if (ticks == 0) return "no tick was run";
  const auto rate = [&](std::uint64_t work) {
    return with_prefix(static_cast<double>(work) / stretch.seconds);
  };
  std::string text = rate(ticks) + " ticks/s";
  if (world.settings().life) text += fmt::format(", {} organism-ticks/s", rate(world.work().organism_ticks));
  if (world.settings().terrain) text += fmt::format(", {} moves/s", rate(world.work().cell_moves));
  if (updates_cells(world.settings()))
    text += fmt::format(", {} cell updates/s", rate(world.work().cell_updates));
  return text;
}

std::string machine(const Simulation& simulation) {
  return fmt::format(
      "{} of {}, {}", simulation.executor.threads_used(), counted(simulation.executor.threads(), "thread"),
      simulation.options.kernel == Kernel::tuned ? simulation.isa.name() : "reference kernels");
}

}  // namespace

std::string run_summary(std::string_view name, const World& world, const Stretch& stretch) {
  const Settings& settings = world.settings();
  std::string text =
      fmt::format("{}: {} x {}, seed {}, ticks {} to {} in {:.3f} s\n", name, settings.width, settings.height,
                  settings.seed, with_commas(stretch.start_tick), with_commas(world.tick()), stretch.seconds);
  if (const auto& fork = Simulation::of(world).fork)
    text +=
        labelled("forked", fmt::format("at tick {}, from {}", with_commas(fork->tick), fork->parent_hash));
  if (const auto life = world.life()) text += organism_lines(world, *life) + food_line(settings, *life);
  if (const auto terrain = world.terrain()) text += terrain_lines(world, *terrain);
  if (updates_cells(settings)) text += field_lines(world);
  return text + measure_lines(world) + labelled("speed", speed(world, stretch)) +
         labelled("used", machine(Simulation::of(world))) +
         labelled("rules", fmt::format("{}{}", terrain_rules,
                                       settings.life ? ", model " + model_name(settings) : "")) +
         labelled("hash", world.state_hash());
}

}  // namespace loam
