#pragma once

#include <atomic>
#include <optional>
#include <span>
#include <vector>

#include "core/list.hpp"
#include "loam/controller.hpp"
#include "sim/organisms/food_phases.hpp"
#include "sim/organisms/life.hpp"
#include "sim/organisms/stores/chronicle.hpp"
#include "sim/organisms/systems/death.hpp"
#include "sim/organisms/systems/decision.hpp"
#include "sim/organisms/systems/digging.hpp"
#include "sim/organisms/systems/interaction.hpp"
#include "sim/organisms/systems/metabolism.hpp"
#include "sim/organisms/systems/movement.hpp"
#include "sim/organisms/systems/perception.hpp"
#include "sim/organisms/systems/reproduction.hpp"

namespace loam {

// The phases of a world without species, which sim/tick.cpp puts in order. Each hands its systems the columns
// that they read and write. A parallel phase takes a block through as many systems as it can while that block
// is in the cache.
class LifePhases {
 public:
  LifePhases(Life& life, FoodPhases& food, KernelChoice choice, const std::optional<Controller>& controller);

  std::uint64_t held_bytes() const;
  // As many as there were at the start of the tick. Births may add more.
  std::size_t blocks() const { return blocks_; }

  // The phases in order. Those that take a job are parallel, and a plan counts the jobs of the next.
  void begin_tick();
  void perceive(std::size_t job);
  void deal_draws();
  void decide_move_and_claim(std::size_t job);
  void settle_crowded_meals();
  digging::Sites& sites() { return *sites_; }  // Only in terrain.
  void update_bodies(std::size_t job);
  std::size_t plan_births();
  void deliver_births(std::size_t job);
  std::size_t plan_records();
  void record_and_remove_dead(std::size_t job);
  std::size_t plan_packing();
  void pack(std::size_t job) { population_.organisms.pack_block(job); }
  void finish_tick();

 private:
  // What one block's phases leave for later ones. It is kept for its memory: whoever fills a list clears it
  // first, and so must run on every tick on which it is read.
  struct alignas(64) Notes {
    std::uint32_t wanderers = 0;
    std::uint32_t first_draw = 0;
    ByChapter<std::uint16_t> events{};
    std::size_t first_child = 0;  // Among the tick's.
    List<Dig> digs;
    ByChapter<std::uint64_t> events_before{};
    interaction::Meals meals;
    EnergyLedger ledger;
    Metrics deaths;
    List<interaction::Claim> claims;
    List<reproduction::Birth> births;
    LaneSet seeing;
    LaneSet dying;
    // Only for verbose events.
    std::vector<Point> starts;
    std::vector<double> energy_before_burn;
    std::vector<double> energy_after_burn;

    std::uint16_t& events_of(Chapter chapter) { return events[number_of(chapter)]; }
  };

  OrganismBlock& block(std::size_t index) { return population_.organisms.blocks()[index]; }
  interaction::Claimants claimants(std::size_t index) {
    return {block(index).positions(), notes_[index].claims};
  }
  void decide(const Troop& troop, const Notes& notes, Writes turn, Writes thrust) const;
  std::span<Notes> all_notes() { return std::span(notes_).first(blocks_); }
  // Hands a block's events of one chapter to log.record().
  void tell(Chapter chapter, std::size_t index, auto&& log);
  void announce();
  void count_meals();

  Life& life_;
  FoodPhases& food_;
  Population& population_;
  const Rules& rules_;
  const std::optional<Controller>& controller_;
  perception::Look* look_;
  decision::Aim* aim_;
  movement::Move* move_;
  interaction::ClaimFood* claim_food_;
  metabolism::Burn* burn_;
  death::FindDying* find_dying_;

  std::optional<digging::Sites> sites_;
  std::size_t blocks_ = 0;
  std::vector<Notes> notes_;
  RandomStream draws_;  // Where this tick's wanderers start in the world stream.
  std::atomic<bool> are_meals_crowded_ = false;
  std::size_t births_ = 0;
  RowRef first_cradle_{};
  TableOfContents contents_;
  std::size_t food_jobs_ = 0;
};

}  // namespace loam
