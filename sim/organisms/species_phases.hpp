#pragma once

#include <optional>
#include <vector>

#include "core/list.hpp"
#include "sim/organisms/feeding.hpp"
#include "sim/organisms/food_phases.hpp"
#include "sim/organisms/minds.hpp"
#include "sim/organisms/systems/death.hpp"
#include "sim/organisms/systems/metabolism.hpp"
#include "sim/organisms/systems/movement.hpp"
#include "sim/organisms/systems/reproduction.hpp"
#include "sim/organisms/systems/vacancies.hpp"

namespace loam {

// The phases of a world with species, which sim/tick.cpp puts in order. A job is a troop or a band of the
// world. The serial phases walk only those, and never an organism, a meal or a birth.
class SpeciesPhases {
 public:
  SpeciesPhases(Life& life, const Settings& settings, FoodPhases& food, KernelChoice choice,
                const std::optional<Controller>& controller);

  bool has_hunters() const { return std::ranges::any_of(niches_, &Niche::hunts); }
  // As many as there were at the start of the tick. Births may add more.
  std::size_t troops() const { return troops_.size(); }
  const List<Troop>& all_troops() const { return troops_; }
  Sensing& sensing() { return sensing_; }
  Contests& contests() { return contests_; }
  std::uint64_t held_bytes() const;

  // The phases in order. Those that take a job are parallel, and a plan counts the jobs of the next.
  void begin_tick();
  void decide_and_move(std::size_t job);
  void strike(std::size_t job);
  void update_bodies(std::size_t job);
  std::size_t plan_births();
  void deliver_births(std::size_t job);
  std::size_t plan_records();
  void record_and_remove_dead(std::size_t job);
  std::size_t plan_packing();
  void pack(std::size_t job);
  void finish_tick();

 private:
  // What one troop's phases leave for later ones. It is kept for its memory.
  struct alignas(64) Notes {
    ByChapter<std::uint64_t> events_before{};
    Chronicle chronicle;
    Tally subtotal;  // In the first troop of a run.
    EnergyLedger ledger;
    LaneSet dying;
    std::size_t deaths = 0;
    EntityId first_child = 0;
    RowRef first_cradle{};
    List<interaction::Claim> food_claims;
    List<Dig> digs;
    List<reproduction::Birth> births;
    // Only for verbose events.
    std::vector<Point> starts;
    std::vector<double> energy_before_burn;
  };

  const Niche& niche_of(const Troop& troop) const { return niches_[troop.population->index]; }
  template <class Item>
  std::span<Item> of_species(std::vector<Item>& for_each_troop, const Population& population) const {
    return std::span(for_each_troop)
        .subspan(first_troops_[population.index],
                 first_troops_[population.index + 1] - first_troops_[population.index]);
  }
  void claim(std::size_t job);
  void pay(const Troop& troop, std::span<const Claim> wins, const Surroundings& around, Notes& notes);
  void announce() const;
  void sum_up_run(const Troop& first);
  void add_to_metrics(Population& population);

  Life& life_;
  FoodPhases& food_;
  std::vector<Niche> niches_;
  std::vector<Tally> empty_tallies_;  // For each species.
  Sensing sensing_;
  Minds minds_;
  Contests contests_;
  Feeding feeding_;
  movement::Move* move_;
  metabolism::Burn* burn_;
  death::FindDying* find_dying_;

  List<Troop> troops_;                     // By species, and then by id.
  std::vector<std::size_t> first_troops_;  // Of each species, and then their count.
  std::vector<Notes> notes_;
  std::vector<vacancies::Applications> applications_;
  TableOfContents contents_;
  std::size_t food_jobs_ = 0;
  List<Troop> packed_;
};

}  // namespace loam
