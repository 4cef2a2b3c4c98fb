#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "outputs/output_file.hpp"
#include "outputs/recorder.hpp"

namespace loam {

// Writes every event as a line of JSON. A resumed run continues the file.
//
// It only gathers events during a tick, so that writing them is not counted as stepping.
class EventRecorder : public Recorder {
 public:
  explicit EventRecorder(std::filesystem::path path);

  EventListener listener() override;
  std::optional<EarlierLines> take_over(const Resumption& run) override;
  void start(const World& world) override;
  void record(const World& world) override;
  void sync(const World& world) override;
  void finish(const World& world, const Stretch& stretch) override;

 private:
  void write_waiting(const World& world);

  std::filesystem::path path_;
  std::optional<OutputFile> file_;
  std::uint64_t seam_ = 0;
  std::vector<Event> waiting_;
};

}  // namespace loam
