#include "studies/scale/scale.hpp"

#include <fmt/format.h>

#include "cli/command.hpp"
#include "cli/messages.hpp"
#include "cli/progress.hpp"
#include "cli/signals.hpp"
#include "cli/world_flags.hpp"
#include "core/atomic_file.hpp"
#include "core/text.hpp"
#include "jobs/cores.hpp"
#include "sim/settings/memory.hpp"
#include "studies/scale/prediction.hpp"
#include "studies/study_folder.hpp"

namespace loam::cli {
namespace {

class Scale : public Command {
 public:
  Help help() const override {
    return {"scale",
            "Measure strong and weak scaling over thread counts, and predict it to 64 cores",
            {"loam scale meadow --out study",
             "loam scale downpour --size 16 --threads 1,2,4,8 --warmup 100 --pin compact --out study"}};
  }

  Flags flags() override {
    return joined(
        {world_.flags(),
         {out_flag(folder_),
          thread_list_flag(plan_.threads,
                           "Compare these thread counts; the default doubles up to the machine's"),
          choice_flag("--mode", mode_, {"both", "strong", "weak"},
                      "both, the default; strong; or weak, which grows --size with the threads"),
          count_flag("--repeats", plan_.repeats, "Time each row N times; the default is 5", 1, 1000),
          count_flag("--warmup", plan_.warmup, "Leave the first N ticks untimed"),
          choice_flag("--pin", plan_.pinning, {"none", "compact", "spread"},
                      "Pin threads to cores: compact or spread"),
          number_flag("--bandwidth", gigabytes_per_second_,
                      "Predict for a machine with X GB/s of memory bandwidth, and not this one's"),
          json_flag(json_)}});
  }

  int run() override {
    complete_plan();
    const jobs::ThreadAllowance allowance(std::max(plan_.threads.back(), 2U));  // For the overheads.
    const studies::StudyFolder folder(
        folder_, "scale", "",
        {"scaling.csv", "phases.csv", "speedup.svg", "efficiency.svg", "prediction.svg"});
    const auto result = measure();
    if (!result) {
      tell("stopped; a scaling study keeps nothing until it is whole");
      return stopped_status();
    }
    const studies::Report report = studies::scale_report(plan_, *result);
    const studies::Table table = studies::scaling_table(plan_, *result);
    write_atomically(folder / "scaling.csv", to_csv(table));
    write_atomically(folder / "phases.csv", to_csv(studies::phase_table(plan_, *result)));
    std::filesystem::remove(folder / "prediction.svg");  // An earlier study's, if this one makes none.
    write_report(report, folder_);
    fmt::print("{}", json_
                         ? to_json(report)
                         : fmt::format("{}\n{}\n{}\nReport: {}\n", to_text(table), report.headline,
                                       studies::prediction_text(*result), (folder / "report.html").string()));
    return result->hashes_agree() ? exit_success : exit_failure;
  }

 private:
  enum class Mode : std::uint8_t { both, strong, weak };

  void complete_plan() {
    std::vector<unsigned>& threads = plan_.threads;
    if (threads.empty()) {
      for (unsigned count = 1; count < jobs::usable_cores(); count *= 2) threads.push_back(count);
      threads.push_back(jobs::usable_cores());
    }
    if (threads.front() != 1) threads.insert(threads.begin(), 1);
    plan_.name = world_.name;
    plan_.size = world_.size;
    plan_.strong = world_.origin_to_run();
    if (gigabytes_per_second_ > 0) plan_.bandwidth = 1e9 * gigabytes_per_second_;
    plan_.runs_strong = mode_ != Mode::weak;
    if (plan_.strong.tick() + plan_.warmup >= plan_.strong.settings.ticks) {
      throw InputError(fmt::format("no tick is left to time: --ticks must be more than {}",
                                   with_commas(plan_.strong.tick() + plan_.warmup)));
    }
    if (plan_.strong.state && mode_ == Mode::weak)
      throw InputError("weak scaling needs a scenario, since a checkpoint cannot grow");
    if (plan_.strong.state || mode_ == Mode::strong) return;
    for (const unsigned count : threads) {
      WorldFlags grown = world_;
      grown.size *= count;
      plan_.weak.push_back({fitting_in_memory(grown.settings())});
    }
  }

  std::optional<studies::ScaleResult> measure() const {
    catch_stop_signals();
    Progress progress("runs", 0, plan_.run_count());
    return studies::scale(plan_, [&](std::uint64_t done) {
      progress.set(done);
      return !stop_requested();
    });
  }

  WorldFlags world_;
  studies::ScalePlan plan_;
  Mode mode_ = Mode::both;
  double gigabytes_per_second_ = 0;
  std::filesystem::path folder_;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> scale_command() { return std::make_unique<Scale>(); }

}  // namespace loam::cli
