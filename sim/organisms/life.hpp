#pragma once

#include <optional>
#include <vector>

#include "loam/controller.hpp"
#include "sim/organisms/neighbors.hpp"
#include "sim/organisms/systems/death.hpp"
#include "sim/organisms/systems/decision.hpp"
#include "sim/organisms/systems/environment.hpp"
#include "sim/organisms/systems/interaction.hpp"
#include "sim/organisms/systems/metabolism.hpp"
#include "sim/organisms/systems/movement.hpp"
#include "sim/organisms/systems/perception.hpp"
#include "sim/organisms/systems/reproduction.hpp"

namespace loam {

// The organism layer: its data, and the phases that sim/tick.cpp puts in order. A parallel phase takes a
// block through as many systems as it can while that block is in the cache.
class Life {
 public:
  // It starts empty: populate or restore `world` next.
  Life(const Settings& settings, const Options& options, Isa isa, const Clock& clock, Terrain* terrain,
       std::optional<Controller> controller);

  const std::optional<Controller>& controller() const { return controller_; }
  std::uint64_t organism_ticks() const { return organism_ticks_; }
  std::uint64_t held_bytes() const;
  // As many as there were at the start of the tick. Births may add more.
  std::size_t blocks() const { return blocks_; }

  void sow_food();
  void place_food(std::size_t job) { environment::place(crop_, job, world, world.food); }
  void look(std::size_t job);
  void deal_draws();
  void act(std::size_t job);
  void settle_meals();
  void metabolize(std::size_t job);
  void settle_lives();
  std::size_t plan_gaps();
  void close_gaps(std::size_t job);
  void finish_tick();

  Ecosystem world;
  OrganismIndex neighbors;

 private:
  // What one phase leaves for the next, for one block.
  struct alignas(64) Notes {
    std::uint32_t wanderers = 0;
    std::uint32_t first_draw = 0;
    std::uint64_t deaths = 0;
    std::uint64_t eaten = 0;  // In grains of energy.
    std::uint64_t spent = 0;
    std::vector<reproduction::Birth> births;
    interaction::Meals meals;
    std::vector<Event> verbose;
    std::vector<Dig> digs;
    LaneSet seeing;
    LaneSet dying;
  };

  OrganismBlock& block(std::size_t index) { return world.organisms.blocks()[index]; }
  void announce_food_and_meals(std::size_t meals);
  void record_verbose_events();

  std::optional<Controller> controller_;
  perception::Look* look_;
  decision::Aim* aim_;
  movement::Move* move_;
  interaction::FindMeals* find_meals_;
  metabolism::Burn* burn_;
  death::FindDying* find_dying_;

  environment::Crop crop_;
  std::size_t blocks_ = 0;
  std::vector<Notes> notes_;
  RandomStream draws_;  // Where this tick's wanderers start in the world stream.
  std::size_t deaths_ = 0;
  bool compacting_ = false;
  std::uint64_t organism_ticks_ = 0;
};

}  // namespace loam
