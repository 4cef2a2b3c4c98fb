#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/function_ref.hpp"
#include "loam/version.hpp"
#include "outputs/figures.hpp"
#include "studies/sweep/plan.hpp"

namespace loam::studies {

struct RunResult {
  std::size_t run = 0;
  std::string outcome;  // alive, extinct, moving, at rest, or failed.
  std::string hash;
  Figures figures;
  std::string error;
  unsigned rules = terrain_rules;
  std::vector<std::uint64_t> table_lengths;

  bool failed() const { return outcome == "failed"; }

  // As ranks send it, and as the journal holds it, which has the run's number in its place.
  std::string to_line(std::uint64_t as_run) const;
  // Empty for a line that is no whole result.
  static std::optional<RunResult> from_line(std::string_view line);
  // The run that a line opens with, if it does.
  static std::optional<std::size_t> run_in(std::string_view line);
  // Whether a kill or a power cut may have left this of one.
  static bool could_be_cut_short(std::string_view line);
};

// Whatever goes wrong becomes a failed result. Empty if `keep_going` says no.
std::optional<RunResult> perform_run(const SweepPlan& plan, std::size_t run, Options options, KeepPiece keep,
                                     FunctionRef<bool()> keep_going);

}  // namespace loam::studies
