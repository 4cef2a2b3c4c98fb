#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cli/flags.hpp"
#include "outputs/destinations.hpp"
#include "sim/settings/reader.hpp"
#include "sim/settings/warnings.hpp"
#include "sim/state/world_state.hpp"
#include "studies/study_folder.hpp"

namespace loam::cli {

// WORLD, and the flags that change it.
struct WorldFlags {
  // WORLD --ticks --seed --set --size --fork
  Flags flags();

  // For the study in this folder, whose first run has these "key=value" changes too. From now on, settings()
  // gives what it gave when the study began.
  void belong_to_study(const std::filesystem::path& folder, const std::vector<std::string>& first = {});
  void tell_of_retuning() const;

  bool is_checkpoint() const;
  bool sets_ticks() const;
  // These four throw InputError with every fault. The first two take more "key=value" changes.
  Settings settings(const std::vector<std::string>& more = {}) const;
  Settings settings_of_fork(const Origin& parent, const std::vector<std::string>& more = {}) const;
  Origin checkpoint() const;
  Origin origin() const;
  // The same, with a word if it was saved under earlier rules.
  Origin origin_to_run() const;
  // As a scenario file.
  std::string text() const;
  // Throws InputError for a change that has no effect on any settings that were asked for so far. `varied` is
  // one "key=value" for each key that a sweep varies.
  void refuse_idle_changes(const std::vector<std::string>& varied = {}) const;
  // Warns of each key that is set twice, also by --ticks, --seed or one of these "key=value" changes.
  void warn_of_overridden_keys(const std::vector<std::string>& more = {}) const;
  // As check_destinations, for a run of this world that also reads `input`.
  void check_outputs(std::span<const Destination> outputs, const std::filesystem::path& input = {}) const;
  // As they would be typed in a shell.
  std::string words(const std::vector<std::string>& more = {}) const;
  // All of --set, --ticks and --seed as "key=value".
  std::vector<std::string> changes(const std::vector<std::string>& more = {}) const;

  std::string name;
  std::optional<std::uint64_t> ticks;
  std::optional<std::uint64_t> seed;
  std::vector<std::string> sets;
  std::uint64_t size = 1;
  bool forks = false;
  std::shared_ptr<ImageCache> images = std::make_shared<ImageCache>();
  // Of all that settings() has read, as it was written: --size multiplies defaults too.
  std::shared_ptr<Warnings> warnings = std::make_shared<Warnings>();
  std::optional<studies::EarlierStudy> earlier_study;

 private:
  WrittenSettings read(const std::vector<std::string>& more = {}) const;
  void review_scenario() const;
};

// A command that goes above the core count must hold a jobs::ThreadAllowance.
Flag threads_flag(unsigned& threads);
Flag thread_list_flag(std::vector<unsigned>& threads, std::string help);
Flag validate_flag(std::uint64_t& every);
Flag out_flag(std::filesystem::path& folder);
Flag json_flag(bool& json);

void warn_of_edits_left(const Origin& origin);
void tell_of_new_rules(const std::string& what_happened, unsigned earlier_rules);

}  // namespace loam::cli
