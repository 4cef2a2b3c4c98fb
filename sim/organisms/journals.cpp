#include "sim/organisms/journals.hpp"

#include <numeric>

namespace loam {

void Journals::prepare(std::span<const SpeciesBlock> blocks) {
  blocks_ = blocks;
  make_room_for(journals_, blocks.size());
}

Journal& Journals::open(std::size_t job) {
  Journal& journal = journals_[job];
  journal.ledger = {};
  journal.events.begin(life_.clock.tick, blocks_[job].population->index);
  return journal;
}

// A prefix sum gives each group of each block its place in the log.
std::uint64_t Journals::count_events() {
  ByEventGroup<std::uint64_t> sizes{};
  for (Journal& journal : in_use()) {
    journal.events_before = sizes;
    for (std::size_t group = 0; group < event_group_count; ++group)
      sizes[group] += journal.events.sizes()[group];
  }
  std::partial_sum(sizes.rbegin(), sizes.rend(), until_end_.rbegin());
  return until_end_[0];
}

// Only a listener makes a serial phase walk the events.
void Journals::announce() const {
  for (std::size_t group = 0; life_.log.has_listener() && group < event_group_count; ++group) {
    for (const Journal& journal : std::span(journals_).first(blocks_.size())) {
      for (std::size_t i = 0; i < journal.events.sizes()[group]; ++i) {
        Event event;
        journal.events.read(group, i, event);
        life_.log.announce(event);
      }
    }
  }
}

void Journals::record_and_remove_dead(std::size_t job) {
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

void Journals::finish() {
  for (std::size_t job = 0; const Journal& journal : in_use()) {
    Population& population = *blocks_[job++].population;
    life_.totals.ledger += journal.ledger;
    if (journal.events.empty()) continue;
    population.organisms.note_removed(journal.deaths());
    life_.add_to_metrics(life_.populations[population.index], journal.events.counts());
  }
}

std::uint64_t Journals::held_bytes() const {
  std::uint64_t bytes = resident_bytes_of(journals_);
  for (const Journal& it : journals_) bytes += it.events.held_bytes();
  return bytes;
}

}  // namespace loam
