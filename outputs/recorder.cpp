#include "outputs/recorder.hpp"

#include <algorithm>

#include "jobs/timing.hpp"

namespace loam {
namespace {

std::uint64_t next_pause(std::uint64_t tick, std::uint64_t until, const Recorders& recorders) {
  for (const auto& recorder : recorders) {
    if (const std::uint64_t every = recorder->every()) until = std::min(until, (tick / every + 1) * every);
  }
  return until;
}

}  // namespace

EventListener listener_of(const Recorders& recorders) {
  std::vector<EventListener> all;
  for (const auto& recorder : recorders) {
    if (EventListener listener = recorder->listener()) all.push_back(std::move(listener));
  }
  if (all.size() <= 1) return all.empty() ? nullptr : all.front();
  return [all](const Event& event) {
    for (const EventListener& listener : all) listener(event);
  };
}

Stretch run_recorded(World& world, std::uint64_t until, const Recorders& recorders,
                     FunctionRef<bool()> keep_going, const Editor& edit) {
  Stretch stretch{.start_tick = world.tick()};
  for (const auto& recorder : recorders) recorder->watch(world);
  edit(world, false);
  for (const auto& recorder : recorders) recorder->start(world);
  while (world.tick() < until && keep_going()) {
    const std::uint64_t pause = next_pause(world.tick(), until, recorders);
    const jobs::Stopwatch watch;
    do {
      world.step();
      edit(world, true);
    } while (world.tick() < pause && keep_going());
    stretch.seconds += watch.seconds();
    for (const auto& recorder : recorders) {
      if (recorder->is_due(world.tick())) recorder->record(world);
    }
  }
  for (const auto& recorder : recorders) recorder->finish(world, stretch);
  return stretch;
}

}  // namespace loam
