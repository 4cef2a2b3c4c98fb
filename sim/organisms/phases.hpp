#pragma once

#include <span>
#include <vector>

#include "core/list.hpp"
#include "sim/organisms/food_supply.hpp"
#include "sim/organisms/journals.hpp"
#include "sim/organisms/systems/metabolism.hpp"
#include "sim/organisms/systems/movement.hpp"

namespace loam {

// What the organisms' tick is in every model: new food, upkeep, death and the books. A model adds how they
// sense, move and eat, and sim/tick.cpp puts all in order.
//
// A job is a block's number among those of all species. The serial phases walk only blocks, and never an
// organism.
class Phases {
 public:
  Phases(Life& life, KernelChoice choice)
      : life_(life), food_(life), burn_(metabolism::burn(choice)), journals_(life) {}
  virtual ~Phases() = default;

  FoodSupply& food() { return food_; }
  // As they were at the start of the tick. Births may add more.
  const std::vector<SpeciesBlock>& blocks() const { return blocks_; }
  virtual std::uint64_t held_bytes() const;

  // In order. Those that take a job are parallel, and a plan counts the jobs of the next.
  virtual void begin_tick();
  virtual void sow_food() { food_.sow(); }
  virtual void place_food(std::size_t job) { food_.place(job); }
  std::size_t plan_records();
  virtual void record_and_remove_dead(std::size_t job);
  std::size_t plan_packing();
  void pack(std::size_t job) { packed_[job].population->organisms.pack_block(packed_[job].index); }
  virtual void finish_tick();

 protected:
  Life& life() { return life_; }
  Journal& journal(std::size_t job) { return journals_[job]; }
  // Of each species, and then their count.
  std::span<const std::size_t> first_jobs() const { return first_jobs_; }

  // A block's first step in a tick. `move` moves it.
  void open_journal_and_move(std::size_t job, FunctionRef<void()> move);
  // They pay and age, and those who must die are marked. `moves` matters only in terrain. `hunters` has who
  // caught each, or no_entity, and may be empty.
  void live_on(std::size_t job, const movement::Outcome* moves = nullptr,
               std::span<const EntityId> hunters = {});

 private:
  void record_deaths(std::size_t job, const movement::Outcome* moves, std::span<const EntityId> hunters);

  Life& life_;
  FoodSupply food_;
  metabolism::Burn* burn_;
  List<SpeciesBlock> blocks_;
  std::vector<std::size_t> first_jobs_;
  Journals journals_;
  List<SpeciesBlock> packed_;
};

}  // namespace loam
