#include "sim/organisms/phases.hpp"

#include <algorithm>

namespace loam {

std::uint64_t Phases::held_bytes() const {
  return food_.held_bytes() + journals_.held_bytes() + resident_bytes_of(blocks_, packed_);
}

void Phases::begin_tick() {
  life_.list_blocks(blocks_);
  first_jobs_.assign(1, 0);
  for (const Population& it : life_.populations)
    first_jobs_.push_back(first_jobs_.back() + it.organisms.blocks().size());
  journals_.prepare(blocks_);
}

void Phases::open_journal_and_move(std::size_t job, FunctionRef<void()> move) {
  Journal& journal = journals_.open(job);
  if (!life_.rules.verbose()) {
    move();
    return;
  }
  const OrganismBlock& it = blocks_[job].organisms();
  const Vectors starts{it.x, it.y};
  move();
  for (std::size_t lane = 0; lane < it.count; ++lane) {
    journal.events.record(EventGroup::moves, {.type = EventType::organism_moved,
                                              .organism = it.id[lane],
                                              .position = it.positions()[lane],
                                              .from = starts[lane]});
  }
}

void Phases::live_on(std::size_t job, const movement::Outcome* moves, std::span<const EntityId> hunters) {
  Journal& journal = journals_[job];
  const OrganismBlock& it = blocks_[job].organisms();
  const std::size_t recorded = life_.rules.verbose() ? it.count : 0;
  Column<double> before;
  std::copy_n(it.energy.begin(), recorded, before.begin());
  journal.dying = burn_(blocks_[job], moves ? moves->harm : std::span<const double>(), journal.ledger);
  for (std::size_t lane = 0; lane < recorded; ++lane) {
    journal.events.record(EventGroup::upkeep, {.type = EventType::energy_changed,
                                               .cause = Cause::metabolism,
                                               .organism = it.id[lane],
                                               .previous = before[lane],
                                               .current = it.energy[lane]});
  }
  record_deaths(job, moves, hunters);
}

// A birth never kills its parent, so the dying are known before the births.
void Phases::record_deaths(std::size_t job, const movement::Outcome* moves,
                           std::span<const EntityId> hunters) {
  Journal& journal = journals_[job];
  const OrganismBlock& it = blocks_[job].organisms();
  const Habitat* habitat = life_.habitat();
  if (habitat) {
    for (const std::size_t lane : moves->enclosed) {
      if (habitat->at(it.positions()[lane]).blocks) journal.dying.insert(lane);
    }
  }
  for (std::size_t lane = 0; lane < hunters.size(); ++lane) {
    if (hunters[lane] != no_entity) journal.dying.insert(lane);
  }
  journal.dying.for_each([&](std::size_t lane) {
    const EntityId hunter = hunters.empty() ? no_entity : hunters[lane];
    const auto cause = [&] {
      if (hunter != no_entity) return Cause::predation;
      if (habitat && habitat->at(it.positions()[lane]).blocks) return Cause::burial;
      if (it.energy[lane] > 0) return Cause::age;
      return habitat && moves->harm[lane] > 0 ? Cause::hazard : Cause::starvation;
    };
    journal.events.record(EventGroup::deaths, {.type = EventType::organism_died,
                                               .cause = cause(),
                                               .organism = it.id[lane],
                                               .position = it.positions()[lane],
                                               .hunter = hunter});
  });
}

std::size_t Phases::plan_records() {
  const std::uint64_t events = journals_.count_events();
  if (life_.log.has_listener()) food_.announce();
  journals_.announce();
  return journals_.job_count() + food_.plan_records(events);
}

void Phases::record_and_remove_dead(std::size_t job) {
  if (job < journals_.job_count()) {
    journals_.record_and_remove_dead(job);
  } else {
    food_.record(job - journals_.job_count());
  }
}

std::size_t Phases::plan_packing() {
  journals_.finish();
  packed_.clear();
  for (Population& it : life_.populations) {
    for (std::size_t index = 0, count = it.organisms.plan_packing(); index < count; ++index)
      packed_.push_back({&it, index});
  }
  return packed_.size();
}

void Phases::finish_tick() {
  for (Population& it : life_.populations) it.organisms.finish_packing();
  life_.food.grid.forget_arrivals();  // All who eat food have perceived them.
  food_.finish();
  life_.note_extinction();
}

}  // namespace loam
