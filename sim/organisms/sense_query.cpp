#include "sim/organisms/sense_query.hpp"

namespace loam {
namespace {

std::vector<SpeciesPlan> plans_with_one_observer(const Life& life, const Settings& settings,
                                                 std::size_t species, const Senses& senses) {
  std::vector<SpeciesPlan> plans = plans_of(settings, life.habitat(), std::nullopt);
  for (SpeciesPlan& it : plans) {
    it.take_orders(true);
    it.is_hunted = false;
  }
  plans[species].senses = senses;
  return plans;
}

}  // namespace

SenseQuery::SenseQuery(Life& life, const Settings& settings, KernelChoice choice, std::size_t species,
                       const Senses& senses)
    : life_(life),
      population_(life.populations[species]),
      plans_(plans_with_one_observer(life, settings, species, senses)),
      sensing_(life, plans_, choice),
      decision_(choice, no_controller_),
      graph_(life.executor) {
  graph_.parallel(
      "observe", sensing_.add_phases(graph_, {}, blocks_),
      [&] { return population_.organisms.blocks().size(); }, [&](auto job) { report(job); });
}

bool SenseQuery::has(const Senses& senses) const { return plans_[population_.index].senses == senses; }

void SenseQuery::observe(const Observer& observer, bool shared) {
  life_.list_blocks(blocks_);
  first_rows_ = population_.organisms.first_rows();
  observer_ = &observer;
  sensing_.begin_tick();
  graph_.run(shared);
}

void SenseQuery::report(std::size_t index) const {
  const SpeciesBlock block{&population_, index};
  if (block.organisms().count == 0) return;
  Percepts percepts;
  sensing_.perceive(block, percepts);
  decision_.with_perception(block, plans_[population_.index].senses, life_.clock.tick, percepts,
                            [&](const Perception& seen) { (*observer_)(seen, first_rows_[index]); });
}

}  // namespace loam
