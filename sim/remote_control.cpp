// A step in two parts, for a program that decides for a whole species at once: it observes, and gives orders.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/float_mode.hpp"
#include "core/text.hpp"
#include "sim/organisms/sense_query.hpp"
#include "sim/simulation.hpp"

namespace loam {
namespace {

// A product with 0 is 0 for every finite number, and this sum has no branch.
bool are_finite(std::span<const double> numbers) {
  std::array<double, 4> sums{};
  for (; numbers.size() >= sums.size(); numbers = numbers.subspan(sums.size())) {
    for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += numbers[i] * 0;
  }
  for (const double number : numbers) sums[0] += number * 0;
  return sums == decltype(sums){};
}

void check_list(std::string_view name, std::span<const double> numbers, const Population& population) {
  const std::string& species = population.species.name;
  if (numbers.size() != population.organisms.size()) {
    throw InputError(fmt::format("{} has {} numbers, and there are {} organisms{}", name, numbers.size(),
                                 population.organisms.size(),
                                 species.empty() ? "" : " of the species " + species));
  }
  if (are_finite(numbers)) return;
  const auto bad = std::ranges::find_if(numbers, [](double it) { return !std::isfinite(it); });
  throw InputError(fmt::format("{}[{}] is {}, and must be finite", name, bad - numbers.begin(), *bad));
}

// Orders stand for as long as this lives.
struct Command {
  explicit Command(Life& commanded) : life(commanded) {}
  Command(const Command&) = delete;
  Command& operator=(const Command&) = delete;
  ~Command() {
    for (Population& it : life.populations) it.orders.reset();
  }

  Life& life;
};

}  // namespace

std::size_t World::index_of(std::string_view species) const {
  const Life& life = simulation_->require_life();
  if (!species.empty()) return species_named(species, settings());
  if (life.populations.size() == 1) return 0;
  std::vector<std::string_view> names;
  names.reserve(life.populations.size());
  for (const Population& it : life.populations) names.push_back(it.species.name);
  throw InputError("this world has several species, so name one: " + one_of(names));
}

void World::observe(std::string_view species, const Senses& senses, const Observer& observer) {
  Life& life = simulation_->require_life();
  const DefaultFloatMode mode;
  const std::size_t index = index_of(species);
  simulation_->sense_queries.resize(life.populations.size());
  std::unique_ptr<SenseQuery>& query = simulation_->sense_queries[index];
  if (!query || !query->has(senses)) {
    query = std::make_unique<SenseQuery>(
        life, settings(), KernelChoice{simulation_->options.kernel, simulation_->isa}, index, senses);
  }
  query->observe(observer, simulation_->shares());
}

Senses World::senses_of(std::string_view species) const {
  const Population& population = simulation_->require_life().populations[index_of(species)];
  return policy_of(population.species, has_terrain(settings()), std::nullopt).second;
}

void World::step_with(std::span<const Orders> orders) {
  const Command command(simulation_->require_life());
  for (const auto& [species, turn, thrust] : orders) {
    Population& population = command.life.populations[index_of(species)];
    if (population.orders)
      throw InputError(fmt::format("the species {} has orders twice", population.species.name));
    check_list("turn", turn, population);
    check_list("thrust", thrust, population);
    population.orders = {turn, thrust, population.organisms.first_rows()};
  }
  step();
}

}  // namespace loam
