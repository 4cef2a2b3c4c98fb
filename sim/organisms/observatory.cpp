#include "sim/organisms/observatory.hpp"

namespace loam {
namespace {

std::vector<Niche> niches_with_one_observer(const Life& life, const Settings& settings, std::size_t species,
                                            const Senses& senses) {
  std::vector<Niche> niches = niches_of(settings, life.habitat(), std::nullopt);
  for (Niche& it : niches) {
    it.take_orders(true);
    it.is_hunted = false;
  }
  niches[species].senses = senses;
  return niches;
}

}  // namespace

Observatory::Observatory(Life& life, const Settings& settings, KernelChoice choice, std::size_t species,
                         const Senses& senses)
    : life_(life),
      population_(life.populations[species]),
      niches_(niches_with_one_observer(life, settings, species, senses)),
      sensing_(life, niches_, choice),
      minds_(choice, no_controller_),
      graph_(life.executor) {
  graph_.parallel(
      "observe", sensing_.add_phases(graph_, {}, troops_),
      [&] { return population_.organisms.blocks().size(); }, [&](auto job) { report(job); });
}

bool Observatory::has(const Senses& senses) const { return niches_[population_.index].senses == senses; }

void Observatory::observe(const Observer& observer, bool shared) {
  troops_.clear();
  for (Population& it : life_.populations) {
    for (std::size_t block = 0; block < it.organisms.blocks().size(); ++block)
      troops_.push_back({&it, block});
  }
  first_rows_ = population_.organisms.first_rows();
  observer_ = &observer;
  sensing_.begin_tick();
  graph_.run(shared);
}

void Observatory::report(std::size_t block) const {
  const Troop troop{&population_, block};
  if (troop.block().count == 0) return;
  Percepts percepts;
  sensing_.perceive(troop, percepts);
  minds_.brief(troop, niches_[population_.index].senses, life_.clock.tick, percepts,
               [&](const Perception& seen) { (*observer_)(seen, first_rows_[block]); });
}

}  // namespace loam
