#pragma once

#include <optional>
#include <vector>

#include "sim/evo/meals.hpp"
#include "sim/evo/motion.hpp"
#include "sim/organisms/phases.hpp"

namespace loam {

// The model of CodeByBryant/Evo, to the bit. Evo visits organisms by ascending id and draws from two streams.
// Here blocks run at once, and each leaps ahead to its own place in a stream.
class EvoPhases final : public Phases {
 public:
  EvoPhases(Life& life, KernelChoice choice, const std::optional<Controller>& controller);

  evo::Meals& meals() { return meals_; }
  std::uint64_t held_bytes() const override {
    return Phases::held_bytes() + meals_.held_bytes() + resident_bytes_of(notes_);
  }

  void sow_food() override;
  void place_food(std::size_t job) override;
  void perceive(std::size_t job);
  void deal_draws();
  void decide_move_and_claim(std::size_t job);
  void eat_and_pay(std::size_t job);
  void record_and_remove_dead(std::size_t job) override;

 private:
  struct alignas(64) Notes {
    std::uint32_t wanderers = 0;
    std::uint32_t first_draw = 0;
    LaneSet seeing;
  };

  void decide(std::size_t job, Writes turn, Writes thrust);
  void consult_controller(std::size_t job, const Steering& steering);

  const std::optional<Controller>& controller_;
  FoodKernels food_kernels_;
  evo::Aim* aim_;
  evo::Move* move_;
  evo::Meals meals_;
  std::vector<Notes> notes_;
  // The two streams, as they were before this tick's draws.
  RandomStream food_draws_;
  RandomStream wander_draws_;
};

}  // namespace loam
