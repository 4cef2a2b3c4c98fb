#pragma once

#include <filesystem>
#include <optional>

#include "outputs/output_file.hpp"
#include "outputs/recorder.hpp"
#include "outputs/tables.hpp"

namespace loam {

// A CSV file with the rows of each sampled tick, and of the last. A resumed run continues it.
//
// At each checkpoint the file ends as if the run did, so that its last rows show whose it is. If those are
// not due, the next ones replace them.
class TableRecorder : public Recorder {
 public:
  TableRecorder(const SampledTable& table, std::filesystem::path path, std::uint64_t every);

  std::optional<EarlierLines> take_over(const Resumption& run) override;
  void start(const World& world) override;
  void record(const World& world) override;
  void sync(const World& world) override;
  void finish(const World& world, const Stretch& stretch) override;

 private:
  void check_history(const EarlierLines& lines, const Resumption& run) const;

  const SampledTable& table_;
  std::filesystem::path path_;
  std::optional<OutputFile> file_;
  std::uint64_t kept_bytes_ = 0;
  std::optional<std::uint64_t> last_tick_;
  std::optional<std::uint64_t> passing_rows_;  // Where the rows start that the next ones replace.
};

}  // namespace loam
