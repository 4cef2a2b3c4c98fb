#include "outputs/checkpoint_recorder.hpp"

#include <optional>
#include <utility>

namespace loam {
namespace {

class CheckpointRecorder : public Recorder {
 public:
  CheckpointRecorder(std::filesystem::path path, std::uint64_t every, const Recorders& others)
      : Recorder(every), path_(std::move(path)), others_(others) {}

  void record(const World& world) override {
    for (const auto& other : others_) other->sync(world);
    world.save(path_);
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

}  // namespace loam
