#include "sim/organisms/phases.hpp"

#include <algorithm>
#include <numeric>

namespace loam {

std::uint64_t Phases::held_bytes() const {
  std::uint64_t bytes = food_.held_bytes() + resident_bytes_of(blocks_, journals_, packed_);
  for (const Journal& it : journals_) bytes += it.events.held_bytes();
  return bytes;
}

void Phases::begin_tick() {
  life_.list_blocks(blocks_);
  first_jobs_.assign(1, 0);
  for (const Population& it : life_.populations)
    first_jobs_.push_back(first_jobs_.back() + it.organisms.blocks().size());
  make_room_for(journals_, blocks_.size());
}

void Phases::open_journal_and_move(std::size_t job, FunctionRef<void()> move) {
  Journal& journal = journals_[job];
  journal.ledger = {};
  journal.events.begin(life_.clock.tick, blocks_[job].population->index);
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

void Phases::announce() const {
  food_.announce();
  for (std::size_t group = 0; group < event_group_count; ++group) {
    for (const Journal& journal : std::span(journals_).first(blocks_.size())) {
      for (std::size_t i = 0; i < journal.events.sizes()[group]; ++i) {
        Event event;
        journal.events.read(group, i, event);
        life_.log.announce(event);
      }
    }
  }
}

// A prefix sum gives each group of each block its place in the log. Only a listener makes this walk the
// events.
std::size_t Phases::plan_records() {
  ByEventGroup<std::uint64_t> sizes{};
  for (Journal& journal : std::span(journals_).first(blocks_.size())) {
    journal.events_before = sizes;
    for (std::size_t group = 0; group < event_group_count; ++group)
      sizes[group] += journal.events.sizes()[group];
  }
  std::partial_sum(sizes.rbegin(), sizes.rend(), until_end_.rbegin());
  if (life_.log.has_listener()) announce();
  block_jobs_ = until_end_[0] > 0 ? blocks_.size() : 0;
  return block_jobs_ + food_.plan_records(until_end_[0]);
}

void Phases::record_and_remove_dead(std::size_t job) {
  if (job >= block_jobs_) {
    food_.record(job - block_jobs_);
    return;
  }
  Journal& journal = journals_[job];
  for (std::size_t group = 0; group < event_group_count; ++group) {
    life_.log.keep(journal.events.sizes()[group], until_end_[group] - journal.events_before[group],
                   [&](std::size_t i, Event& kept) { journal.events.read(group, i, kept); });
  }
  if (journal.deaths() == 0) return;
  const SpeciesBlock& block = blocks_[job];
  journal.dying.for_each([&](std::size_t lane) {
    journal.ledger.lost += life_.rules.quanta.in(block.organisms().energy[lane]);
  });
  block.population->organisms.remove(block.index, journal.dying);
}

std::size_t Phases::plan_packing() {
  packed_.clear();
  for (std::size_t job = 0; job < block_jobs_; ++job)
    blocks_[job].population->organisms.note_removed(journals_[job].deaths());
  for (Population& it : life_.populations) {
    for (std::size_t index = 0, count = it.organisms.plan_packing(); index < count; ++index)
      packed_.push_back({&it, index});
  }
  return packed_.size();
}

void Phases::finish_tick() {
  for (std::size_t job = 0; job < blocks_.size(); ++job) {
    const Journal& journal = journals_[job];
    life_.totals.ledger += journal.ledger;
    if (!journal.events.empty()) life_.add_to_metrics(*blocks_[job].population, journal.events.counts());
  }
  for (Population& it : life_.populations) it.organisms.finish_packing();
  life_.food.grid.forget_arrivals();  // All who eat food have perceived them.
  food_.finish();
  life_.note_extinction();
}

}  // namespace loam
