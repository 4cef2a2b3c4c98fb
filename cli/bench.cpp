#include "studies/bench/bench.hpp"

#include <fmt/format.h>

#include <array>
#include <stdexcept>

#include "cli/command.hpp"
#include "cli/messages.hpp"
#include "cli/progress.hpp"
#include "cli/signals.hpp"
#include "cli/world_flags.hpp"
#include "core/atomic_file.hpp"
#include "core/isa.hpp"
#include "core/text.hpp"
#include "sim/settings/memory.hpp"
#include "studies/bench/compare.hpp"
#include "studies/study_folder.hpp"

namespace loam::cli {
namespace {

class Bench : public Command {
 public:
  Help help() const override {
    return {"bench",
            "Score this machine and build on a fixed suite, or compare two results",
            {"loam bench --out before", "loam bench --quick --threads 1,8 --pin compact --out after",
             "loam bench --compare before after"}};
  }

  Flags flags() override {
    Flag out = out_flag(folder_);
    out.required = false;
    const Flags of_a_run{
        switch_flag("--quick", is_quick_, "Repeat the same suite for 25 seconds, not two minutes"),
        thread_list_flag(plan_.threads, "Run on these thread counts; the default is one and all"),
        choice_flag("--pin", plan_.pinning, {"none", "compact", "spread"},
                    "Pin threads to cores: compact or spread"),
        text_flag("--isa", "NAME", plan_.isa, "Use this instruction set instead of the best one"),
        choice_flag("--kernel", plan_.kernel, {"tuned", "reference"}, "tuned, or its plain twin: reference")};
    Flag threshold =
        number_flag("--threshold", threshold_, "The slowdown that --compare allows; the default is 10");
    threshold.value_name = "PERCENT";
    return joined({{out},
                   noting(typed_for_a_run_, of_a_run),
                   {switch_flag("--compare", compares_, "Run nothing, and fail if B is slower than A"),
                    path_flag("A", "", a_, "With --compare: the baseline's folder or report.json"),
                    path_flag("B", "", b_, "The same of the result to judge")},
                   serving({"--compare"}, {threshold}),
                   {json_flag(json_)}});
  }

  int run() override { return compares_ ? compare() : measure(); }

 private:
  int measure() {
    complete_plan();
    const jobs::ThreadAllowance allowance(plan_.threads.back());
    const std::array plots{"throughput.svg", "noise.svg"};
    const studies::StudyFolder folder(folder_, "bench", "", {"benchmark.json", plots[0], plots[1]});
    if (plan_.kernel == Kernel::reference) tell("the reference kernels are slow, so this takes some minutes");
    const auto rows = repeat_rows();
    if (!rows) {
      tell("stopped; a benchmark keeps nothing until it is whole");
      return stopped_status();
    }
    const studies::Report report = studies::bench_report(plan_, *rows, studies::measure_bandwidths(plan_));
    const bool has_score = studies::bench_score(*rows).has_value();
    if (!has_score) {
      // It has no plots, and those of an earlier run would pass for its own.
      for (const char* plot : plots) remove(folder / plot);
    }
    write_atomically(folder / "benchmark.json", studies::google_benchmark_json(plan_, *rows));
    write_report(report, folder_);
    print(report, fmt::format("{}\n{}\n", to_text(studies::bench_table(*rows)), report.headline));
    return has_score ? exit_success : exit_failure;
  }

  void complete_plan() {
    if (!a_.empty()) {
      throw InputError(fmt::format("loam bench runs a fixed suite, and takes {} only with --compare",
                                   in_quotes(excerpt(a_.string()))));
    }
    if (folder_.empty()) throw InputError("--out is required, or else --compare A B; see --help");
    try {
      Isa::named(plan_.isa);
    } catch (const std::invalid_argument& unknown) {
      throw InputError(unknown.what());
    }
    if (plan_.threads.empty()) {
      plan_.threads = {1};
      if (jobs::usable_cores() > 1) plan_.threads.push_back(jobs::usable_cores());
    }
    plan_.seconds = is_quick_ ? 25 : 115;
    plan_.fewest_repeats = is_quick_ ? 2 : 3;
    plan_.suite = studies::standard_suite();
    const double overhead = plan_.kernel == Kernel::reference ? 2.5 : 1;
    require_memory(overhead * plan_.suite.bytes_needed, "the benchmark");
  }

  std::optional<studies::BenchRows> repeat_rows() const {
    catch_stop_signals();
    Progress progress("percent", 0, 100);
    return studies::run_bench(plan_, [&](double share) {
      progress.set(static_cast<std::uint64_t>(100 * share));
      return !stop_requested();
    });
  }

  int compare() const {
    if (b_.empty())
      throw InputError("--compare needs two results, A and B, each a folder or its report.json");
    if (!typed_for_a_run_.empty())
      throw InputError(
          fmt::format("--compare runs nothing, so it takes no {}", typed_for_a_run_.front().first));
    studies::SavedBench a = studies::read_bench(a_);
    const auto comparison = studies::compare_benches(std::move(a), studies::read_bench(b_), threshold_);
    const studies::Report report = studies::comparison_report(comparison);
    if (!folder_.empty()) {
      const studies::StudyFolder folder(folder_, "comparison", "", {"small.svg", "large.svg"});
      write_report(report, folder.path());
    }
    print(report, studies::comparison_text(comparison));
    return comparison.is_slower() ? exit_failure : exit_success;
  }

  void print(const studies::Report& report, const std::string& text) const {
    fmt::print("{}", json_ ? to_json(report) : text);
    if (!json_ && !folder_.empty()) fmt::print("Report: {}\n", (folder_ / "report.html").string());
  }

  studies::BenchPlan plan_;
  TypedFlags typed_for_a_run_;
  bool is_quick_ = false;
  bool compares_ = false;
  std::filesystem::path a_;
  std::filesystem::path b_;
  double threshold_ = studies::default_threshold_percent;
  std::filesystem::path folder_;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> bench_command() { return std::make_unique<Bench>(); }

}  // namespace loam::cli
