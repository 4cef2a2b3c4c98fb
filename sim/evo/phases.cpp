#include "sim/evo/phases.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "sim/organisms/decision.hpp"

namespace loam {

EvoPhases::EvoPhases(Life& life, KernelChoice choice, const std::optional<Controller>& controller)
    : Phases(life, choice),
      controller_(controller),
      food_kernels_(choice),
      aim_(evo::aim(choice)),
      move_(evo::move(choice)),
      meals_(life, choice) {}

// A place takes two draws.
void EvoPhases::sow_food() {
  RandomStream& stream = life().totals.environment_stream;
  if (const std::size_t count = food().sow(); count > 0)
    food_draws_ = std::exchange(stream, stream.after(2 * count));
  make_room_for(notes_, blocks().size());
  meals_.plan();
}

void EvoPhases::place_food(std::size_t job) {
  std::optional<RandomStream> stream;
  food().place(job, [&](std::size_t number) {
    if (!stream) stream = food_draws_.after(2 * number);
    return *life().try_places_in(nullptr, *stream);
  });
}

void EvoPhases::perceive(std::size_t job) {
  OrganismBlock& it = blocks()[job].organisms();
  Notes& notes = notes_[job];
  notes.seeing =
      food_kernels_.look(life().food_search(), it.positions(), blocks()[job].traits().sight, it.targets);
  notes.wanderers = static_cast<std::uint32_t>(it.count - notes.seeing.size());
}

// The k-th wanderer by id gets the tick's k-th draw.
void EvoPhases::deal_draws() {
  if (controller_ || life().populations.front().orders) return;
  std::uint32_t dealt = 0;
  for (Notes& notes : std::span(notes_).first(blocks().size()))
    notes.first_draw = std::exchange(dealt, dealt + notes.wanderers);
  wander_draws_ = std::exchange(life().totals.world_stream, life().totals.world_stream.after(dealt));
}

// The turns that would face the food are in `steering`.
void EvoPhases::consult_controller(std::size_t job, const Steering& steering) {
  const OrganismBlock& it = blocks()[job].organisms();
  Perception seen = own_state_of(blocks()[job], life().clock.tick);
  Column<double> distance;
  Column<double> bearing;
  if (controller_->senses.meal) {
    for (std::size_t lane = 0; lane < it.count; ++lane) {
      const bool sees = notes_[job].seeing.contains(lane);
      distance[lane] =
          sees ? std::sqrt(squared_distance(it.positions()[lane], it.targets.food_at(lane))) : out_of_sight;
      bearing[lane] = sees ? steering.turn[lane] : 0;
    }
    seen.food_distance = it.used(distance);
    seen.food_bearing = it.used(bearing);
  }
  ask(*controller_, life().rules.seed, seen, steering);
}

void EvoPhases::decide(std::size_t job, Writes turn, Writes thrust) {
  const SpeciesBlock& block = blocks()[job];
  const OrganismBlock& it = block.organisms();
  const Notes& notes = notes_[job];
  const Steering steering{it.used(turn), it.used(thrust)};
  clear_padding(turn, it.count);
  clear_padding(thrust, it.count);
  if (block.population->orders) {
    obey_orders(block, steering);
    return;
  }
  aim_(it, notes.seeing, turn);
  if (controller_) {
    consult_controller(job, steering);
    return;
  }
  std::ranges::fill(steering.thrust, 1);
  if (notes.wanderers == 0) return;
  RandomStream stream = wander_draws_.after(notes.first_draw);
  const Reads wander = block.traits().wander;
  const double dt = life().rules.dt;
  notes.seeing.others(it.count).for_each([&](std::size_t lane) {
    turn[lane] = (stream.draw() * 2 - 1) * (wander[lane] * dt);
    thrust[lane] = 0.5;
  });
}

void EvoPhases::decide_move_and_claim(std::size_t job) {
  alignas(64) Column<double> turn;
  alignas(64) Column<double> thrust;
  decide(job, turn, thrust);
  open_journal_and_move(job, [&] { move_(blocks()[job], turn, thrust); });
  meals_.claim(blocks()[job]);
}

void EvoPhases::eat_and_pay(std::size_t job) {
  meals_.eat(blocks()[job], journal(job).ledger, journal(job).events);
  live_on(job);
}

// The serial sum runs beside the other jobs. A tick with any meal has this one.
void EvoPhases::record_and_remove_dead(std::size_t job) {
  if (job == 0) meals_.add_to_metrics();
  Phases::record_and_remove_dead(job);
}

}  // namespace loam
