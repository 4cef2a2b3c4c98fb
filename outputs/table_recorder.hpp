#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "outputs/output_file.hpp"
#include "outputs/recorder.hpp"

namespace loam {

// A CSV file with a row for tick 0, every so many ticks, and the last. A resumed run continues it.
//
// At each checkpoint the file ends as if the run did, so that its last row shows whose it is. If that row
// is not due, the next one replaces it.
class TableRecorder : public Recorder {
 public:
  // Gives the fields that follow the tick, with commas between them.
  using Line = std::function<std::string(const World&)>;

  TableRecorder(std::filesystem::path path, std::uint64_t every, Line header, Line row);

  std::optional<EarlierLines> take_over(const Resumption& run) override;
  void start(const World& world) override;
  void record(const World& world) override;
  void sync(const World& world) override;
  void finish(const World& world, const Stretch& stretch) override;

 private:
  std::string header_of(const World& world) const;

  std::filesystem::path path_;
  Line header_;
  Line row_;
  std::optional<OutputFile> file_;
  std::uint64_t kept_bytes_ = 0;
  std::optional<std::uint64_t> last_tick_;
  std::optional<std::uint64_t> passing_row_;  // Where the row starts that the next one replaces.
};

// The table of all_figures().
std::unique_ptr<Recorder> metrics_recorder(std::filesystem::path path, std::uint64_t every);
// The hash of the world and of each of its layers.
std::unique_ptr<Recorder> hashes_recorder(std::filesystem::path path, std::uint64_t every);

}  // namespace loam
