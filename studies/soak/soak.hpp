#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "core/function_ref.hpp"
#include "sim/state/world_state.hpp"
#include "studies/report/report.hpp"
#include "studies/soak/checks.hpp"

namespace loam::studies {

struct SoakPlan {
  std::string name;
  Origin origin;
  Options options;
  std::filesystem::path folder;
  std::uint64_t checkpoint_every = 0;  // 0 means twenty times in the soak.
  Thresholds thresholds;
  // Once the folder is the soak's, and if it goes on under new rules.
  std::function<void()> on_claim = [] {};
  std::function<void(unsigned)> on_new_rules = [](unsigned /*earlier_rules*/) {};
};

// It is inconclusive if nothing failed, but not all could be judged.
enum class Verdict : std::uint8_t { pass, fail, unfinished, inconclusive };

struct SoakResult {
  Verdict verdict = Verdict::unfinished;
  std::uint64_t tick = 0;
  std::string hash;
  std::uint64_t rules = terrain_rules;  // Those of that hash.
  unsigned threads = 0;
  std::vector<Check> checks;
  std::string bad_state;    // After a broken invariant: the file that holds it,
  std::string replay;       // and the command that comes to it again.
  std::string failed_rule;  // Its message. It has a replay too, but no state.
  SoakLog log;
};

// Runs the soak, or what is left of it, and writes its report. `after_tick` is timed with the tick, and
// interrupts the soak by saying no.
SoakResult soak(const SoakPlan& plan, FunctionRef<bool(World&)> after_tick);

Report soak_report(const SoakPlan& plan, const SoakResult& result);
Table table_of(const std::vector<Check>& checks);

}  // namespace loam::studies
