#include "viewer/player.hpp"

#include <algorithm>
#include <utility>

#include "sim/settings/memory.hpp"
#include "sim/simulation.hpp"
#include "viewer/catalogue.hpp"

namespace loam::viewer {

Run::Run(const Source& source, std::uint32_t seed, unsigned threads)
    : name(source.name),
      words(source.words),
      world(Simulation::start(with_seed(source.origin, seed), {{.threads = threads}})),
      edits(world, words),
      populations(world),
      measures(world) {
  hash.take(world);
}

void Run::require_whole() const {
  if (failure) throw InputError("this world has failed, and cannot go on; restart it");
}

Player::Player(Source own, unsigned threads, std::optional<std::uint64_t> pause_at)
    : own_(std::move(own)),
      threads_(threads == 0 ? jobs::usable_cores() : threads),
      most_threads_(std::max({threads_, jobs::usable_cores(), 8U})),
      pause_at_(pause_at),
      run_(std::make_unique<Run>(own_, own_.origin.settings.seed, threads_)) {}

void Player::open(const std::string& built_in, std::optional<std::uint32_t> seed) {
  const auto start = [&](const Source& source) {
    require_memory(memory_needed(source.origin.settings) + memory_needed(run_->world.settings()),
                   "the new world beside the old one");
    return std::make_unique<Run>(source, seed.value_or(source.origin.settings.seed), threads_);
  };
  run_ = built_in.empty() ? start(own_) : start(built_in_source(built_in));
  built_in_ = built_in.empty() ? "" : run_->name;
  pause_at_.reset();
  ++run_number_;
  restart_the_clock();
}

void Player::restart_the_clock() {
  ++revision_;
  batch_ = 1;
  is_late_ = false;
  next_tick_at_ = after(pace_ == flat_out ? 0 : 1 / pace_);
  if (is_playing_) run_->timer.restart();
}

void Player::set_playing(bool is_playing) {
  if (is_playing) run_->require_whole();
  if (std::exchange(is_playing_, is_playing) == is_playing) return;
  run_->timer.conclude();
  restart_the_clock();
}

void Player::set_pace(double pace) {
  pace_ = pace;
  restart_the_clock();
}

void Player::set_threads(unsigned threads) {
  if (threads == threads_) return;
  run_->require_whole();
  World& world = run_->world;
  require_memory(3 * memory_needed(world.settings()), "the world, its checkpoint and its successor");
  world = Simulation::start(Simulation::of(world).saved(), {{.threads = threads}});
  run_->tracker.listen_to(world);
  run_->timer.restart();
  threads_ = threads;
  restart_the_clock();
}

void Player::sample() {
  run_->populations.sample(run_->world);
  run_->measures.sample_if_due(run_->world);
}

std::string Player::edit(const Edit& edit) {
  run_->require_whole();
  run_->hash.note_change();
  ++revision_;
  try {
    std::string why_not = run_->edits.add(edit, run_->world);
    sample();
    return why_not;
  } catch (const SimulationError& error) {
    return error.what();
  }
}

void Player::step() {
  run_->require_whole();
  set_playing(false);
  run_->timer.restart();
  take_ticks(1, [] { return true; });
  run_->timer.conclude();
}

void Player::refresh() {
  if (run_->failure) return;
  if (run_->hash.refresh(run_->world, is_playing_)) ++revision_;
  if (!is_playing_ && run_->measures.catch_up(run_->world)) ++revision_;
}

std::optional<Milestone> Player::pause_with_hash() {
  set_playing(false);
  ++revision_;
  if (run_->failure) return std::nullopt;
  return run_->hash.take(run_->world);
}

std::optional<Time> Player::next_tick_at() const {
  return is_playing_ ? std::optional(next_tick_at_) : std::nullopt;
}

void Player::advance(FunctionRef<bool()> is_wanted_elsewhere) {
  constexpr double longest_debt = 0.1;  // In seconds. It does not rush to make up for more.
  if (!is_playing_ || now() < next_tick_at_) return;
  if (pace_ == flat_out) {
    take_ticks(batch_, is_wanted_elsewhere);
    return;
  }
  is_late_ = seconds_since(next_tick_at_) > longest_debt;
  if (is_late_) next_tick_at_ = after(-longest_debt);
  const auto due = 1 + static_cast<std::uint64_t>(seconds_since(next_tick_at_) * pace_);
  const std::uint64_t taken = take_ticks(std::min(due, batch_), is_wanted_elsewhere);
  next_tick_at_ = after(static_cast<double>(taken) / pace_, next_tick_at_);
}

// Only the first tick of a batch has its phases timed.
std::uint64_t Player::take_ticks(std::uint64_t most, FunctionRef<bool()> is_wanted_elsewhere) {
  constexpr double batch_seconds = 0.005;
  World& world = run_->world;
  jobs::TaskGraph& graph = Simulation::of(world).graph;
  if (pause_at_ > world.tick()) most = std::min(most, *pause_at_ - world.tick());
  const Time start = now();
  std::uint64_t taken = 0;
  run_->hash.note_change();
  ++revision_;
  try {
    do {
      graph.set_timing(taken == 0 ? jobs::Timing::phases : jobs::Timing::off);
      world.step();
      sample();
    } while (++taken < most && !is_wanted_elsewhere());
  } catch (const SimulationError& error) {
    run_->failure = error.what();
    set_playing(false);
    return taken;
  }
  const double seconds = seconds_since(start);
  batch_ = std::min(2 * batch_,
                    1 + static_cast<std::uint64_t>(batch_seconds * static_cast<double>(taken) / seconds));
  run_->timer.count(taken, seconds, graph.times());
  run_->tracker.listen_to(world);
  if (pause_at_ == world.tick()) set_playing(false);
  return taken;
}

}  // namespace loam::viewer
