#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "sim/io/output/output_file.hpp"
#include "sim/io/output/recorder.hpp"

namespace loam {

// A CSV file with a row for tick 0, every so many ticks, and the last. A resumed run continues it.
class TableRecorder : public Recorder {
 public:
  // Gives the fields that follow the tick, with commas between them.
  using Line = std::function<std::string(const World&)>;

  TableRecorder(std::filesystem::path path, std::uint64_t every, Line header, Line row);

  void start(const World& world) override;
  void record(const World& world) override;
  void sync() override { file_->sync(); }
  void finish(const World& world, const Stretch& stretch) override;

 private:
  std::string line_of(const World& world) const;

  std::filesystem::path path_;
  Line header_;
  Line row_;
  std::optional<OutputFile> file_;
};

// The table of all_figures().
std::unique_ptr<Recorder> metrics_recorder(std::filesystem::path path, std::uint64_t every);
// The hash of the world and of each of its layers.
std::unique_ptr<Recorder> hashes_recorder(std::filesystem::path path, std::uint64_t every);

}  // namespace loam
