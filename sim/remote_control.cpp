// A step in two parts, for a program that decides for a whole species at once: it observes, and gives orders.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "core/float_mode.hpp"
#include "core/text.hpp"
#include "loam/world.hpp"
#include "sim/organisms/decision.hpp"
#include "sim/organisms/sensing.hpp"
#include "sim/simulation.hpp"

namespace loam {
namespace {

// Orders stand for as long as this lives.
struct OrdersScope {
  explicit OrdersScope(Life& ordered) : life(ordered) {}
  OrdersScope(const OrdersScope&) = delete;
  OrdersScope& operator=(const OrdersScope&) = delete;
  ~OrdersScope() {
    for (Population& it : life.populations) it.orders.reset();
  }

  Life& life;
};

std::vector<SpeciesPlan> plans_with_one_observer(const Life& life, const Settings& settings,
                                                 std::size_t species, const Senses& senses) {
  std::vector<SpeciesPlan> plans = plans_without_senses(settings, life.habitat());
  plans[species].senses = senses;
  return plans;
}

}  // namespace

// Lets one species sense the world between two ticks. It has indexes of its own, so the tick pays for no
// sense that only an observer asks for.
class SenseQuery {
 public:
  SenseQuery(Life& life, const Settings& settings, KernelChoice choice, std::size_t species,
             const Senses& senses)
      : life_(life),
        population_(life.populations[species]),
        plans_(plans_with_one_observer(life, settings, species, senses)),
        sensing_(life, plans_, choice),
        decision_(choice, no_controller_),
        graph_(life.executor) {
    jobs::TaskGraph::Node mapped;
    if (life.map()) mapped = life.map()->add_phase(graph_, {}, [] { return true; });
    graph_.parallel(
        "observe", sensing_.add_phases(graph_, mapped, blocks_),
        [&] { return population_.organisms.blocks().size(); }, [&](auto job) { report(job); });
  }

  const Senses& senses() const { return plans_[population_.index].senses; }

  void observe(const Observer& observer, bool shared) {
    life_.list_blocks(blocks_);
    first_rows_ = population_.organisms.first_rows();
    observer_ = &observer;
    sensing_.begin_tick();
    graph_.run(shared);
  }

 private:
  void report(std::size_t index) const {
    const SpeciesBlock block{&population_, index};
    if (block.organisms().count == 0) return;
    Percepts percepts;
    sensing_.perceive(block, percepts);
    decision_.with_perception(block, senses(), life_.clock.tick, percepts,
                              [&](const Perception& seen) { (*observer_)(seen, first_rows_[index]); });
  }

  Life& life_;
  Population& population_;
  std::vector<SpeciesPlan> plans_;
  Sensing sensing_;
  const std::optional<Controller> no_controller_;
  Decision decision_;
  jobs::TaskGraph graph_;
  std::vector<SpeciesBlock> blocks_;  // Of all species.
  std::vector<std::size_t> first_rows_;
  const Observer* observer_ = nullptr;
};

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
  std::shared_ptr<SenseQuery>& query = simulation_->sense_queries[index];
  if (!query || query->senses() != senses) {
    query = std::make_shared<SenseQuery>(
        life, settings(), KernelChoice{simulation_->options.kernel, simulation_->isa}, index, senses);
  }
  query->observe(observer, simulation_->shares());
}

Senses World::senses_of(std::string_view species) const {
  const Population& population = simulation_->require_life().populations[index_of(species)];
  return policy_of(population.species, has_terrain(settings()), std::nullopt).second;
}

void World::step_with(std::span<const Orders> orders) {
  const OrdersScope scope(simulation_->require_life());
  for (const auto& [species, turn, thrust] : orders) {
    Population& population = scope.life.populations[index_of(species)];
    if (population.orders)
      throw InputError(fmt::format("the species {} has orders twice", population.species.name));
    check_numbers("turn", turn, population);
    check_numbers("thrust", thrust, population);
    population.orders = {turn, thrust, population.organisms.first_rows()};
    if (simulation_->rulebook.stage_count() > 0)
      population.organisms.for_each([&](const OrganismRow& it) { population.orders->ids.push_back(it.id); });
  }
  step();
}

}  // namespace loam
