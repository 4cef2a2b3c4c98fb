#include "outputs/recorder.hpp"

#include <algorithm>

#include "jobs/timing.hpp"
#include "sim/simulation.hpp"
#include "sim/state/checkpoint.hpp"

namespace loam {
namespace {

std::uint64_t next_pause(std::uint64_t tick, std::uint64_t until, const Recorders& recorders) {
  for (const auto& recorder : recorders) {
    if (const std::uint64_t every = recorder->every()) until = std::min(until, (tick / every + 1) * every);
  }
  return until;
}

class CheckpointRecorder : public Recorder {
 public:
  CheckpointRecorder(std::filesystem::path path, std::uint64_t every, const Recorders& others)
      : Recorder(every), path_(std::move(path)), others_(others) {}

  void record(const World& world) override {
    Origin saved = Simulation::of(world).saved();
    for (const auto& other : others_) {
      if (auto file = other->sync()) saved.state->files.push_back(std::move(*file));
    }
    checkpoint::write(path_, saved);
    saved_tick_ = world.tick();
  }

  void finish(const World& world, const Stretch& /*stretch*/) override {
    if (saved_tick_ != world.tick()) record(world);
  }

 private:
  std::filesystem::path path_;
  const Recorders& others_;
  std::optional<std::uint64_t> saved_tick_;
};

}  // namespace

std::unique_ptr<Recorder> checkpoint_recorder(std::filesystem::path path, std::uint64_t every,
                                              const Recorders& others) {
  return std::make_unique<CheckpointRecorder>(std::move(path), every, others);
}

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
                     FunctionRef<bool()> keep_going, const Editor& edit,
                     const std::optional<Resumption>& resumption) {
  Stretch stretch{.start_tick = world.tick()};
  for (const auto& recorder : recorders) recorder->watch(world);
  edit(world);
  // All before any starts, so that one refusal leaves every file as it was.
  for (const auto& recorder : recorders) {
    if (resumption) recorder->take_over(world, *resumption);
  }
  for (const auto& recorder : recorders) recorder->start(world);
  while (world.tick() < until && keep_going()) {
    const std::uint64_t pause = next_pause(world.tick(), until, recorders);
    const jobs::Stopwatch watch;
    do {
      world.step();
      edit(world);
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
