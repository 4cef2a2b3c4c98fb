#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "studies/soak/soak.hpp"
#include "studies/study_folder.hpp"

namespace loam::studies {

// A soak's folder, with its log and checkpoints. Other checkpoints may lie there too, so the log names each
// of the soak's own from before it is written until it is removed, and no other is ever touched.
class SoakFiles {
 public:
  // `fresh` is the world that the plan starts from.
  SoakFiles(const SoakPlan& plan, const World& fresh);

  // The newest checkpoint that is whole, with the log wound back to it. Empty if none was saved yet. One that
  // is damaged or was replaced is left where it is, and forgotten.
  std::optional<Origin> wind_back();
  // Keeps this one and the one before.
  void save(const World& world);
  void save_broken(const World& world, const std::string& breakage);
  void note_failed_rule(std::uint64_t tick, const std::string& message);

  std::filesystem::path newest() const { return folder_ / log_.checkpoint_files.back(); }
  std::filesystem::path broken() const { return folder_ / log_.broken_file; }
  SoakLog& log() { return log_; }

 private:
  void forget(std::size_t checkpoint);
  void remove_spares();
  void write_log() const { log_.write(folder_ / "log.json"); }

  const SoakPlan& plan_;
  StudyFolder folder_;
  SoakLog log_;
};

}  // namespace loam::studies
