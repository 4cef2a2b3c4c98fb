#pragma once

#include <optional>
#include <vector>

#include "sim/organisms/decision.hpp"
#include "sim/organisms/feeding.hpp"
#include "sim/organisms/phases.hpp"
#include "sim/organisms/systems/movement.hpp"
#include "sim/organisms/systems/reproduction.hpp"

namespace loam {

// The fair model, in which all act at once and no id is favored. A parallel phase takes a block through as
// many systems as it can while that block is in the cache.
class FairPhases final : public Phases {
 public:
  FairPhases(Life& life, const Settings& settings, KernelChoice choice,
             const std::optional<Controller>& controller);

  bool has_hunters() const { return std::ranges::any_of(plans_, &SpeciesPlan::hunts); }
  bool has_breeders() const { return has_breeders_; }
  bool has_nurseries() const { return has_nurseries_; }
  Sensing& sensing() { return sensing_; }
  Contests& contests() { return contests_; }
  std::uint64_t held_bytes() const override;

  void begin_tick() override;
  void decide_and_move(std::size_t job);
  std::size_t plan_strikes();
  void strike(std::size_t job);
  void eat_and_pay(std::size_t job);
  std::size_t plan_admitting();
  void admit_newborn(std::size_t job);
  std::size_t plan_births();
  void give_birth(std::size_t job);
  void finish_tick() override;

 private:
  // What one block's phases leave for later ones. It is kept for its memory.
  struct alignas(64) Notes {
    movement::Outcome moves;
    EntityId first_child_id = 0;
    RowRef first_child_row{};
  };

  const SpeciesPlan& plan_of(std::size_t job) const { return plans_[blocks()[job].population->index]; }
  void claim(std::size_t job);
  void pay_for_digs(std::size_t job);

  std::vector<SpeciesPlan> plans_;
  bool has_breeders_;
  bool has_nurseries_;
  Sensing sensing_;
  Decision decision_;
  Contests contests_;
  Feeding feeding_;
  movement::Move* move_;
  std::vector<Notes> notes_;
  std::vector<reproduction::Candidates> candidates_;
  List<std::pair<SpeciesBlock, RowRef>> newborn_;  // A block of a nursery, and where it goes.
};

}  // namespace loam
