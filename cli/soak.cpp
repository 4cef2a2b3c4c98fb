#include "studies/soak/soak.hpp"

#include <fmt/format.h>

#include "cli/allocator.hpp"
#include "cli/command.hpp"
#include "cli/progress.hpp"
#include "cli/signals.hpp"
#include "cli/world_flags.hpp"
#include "jobs/cores.hpp"
#include "sim/settings/memory.hpp"

namespace loam::cli {
namespace {

class Soak : public Command {
 public:
  Help help() const override {
    return {"soak",
            "Run a world for long, and say whether it stayed healthy. Repeat the command to resume it",
            {"loam soak terrarium --out soak",
             "loam soak cascade --ticks 1M --checkpoint-every 100k --out long"}};
  }

  Flags flags() override {
    studies::Thresholds& limits = plan_.thresholds;
    return joined(
        {world_.flags(),
         {out_flag(plan_.folder), threads_flag(plan_.options.threads), json_flag(json_),
          count_flag("--checkpoint-every", plan_.checkpoint_every,
                     "Save every N ticks; the default is 20 times in all", 1),
          number_flag("--max-memory-growth", limits.memory_growth_mb,
                      "Fail if memory keeps growing, by more than X MB; the default is 2"),
          number_flag("--max-slowdown", limits.slowdown,
                      "Fail if a unit of work keeps getting slower, by a factor above X; the default is 2"),
          switch_flag("--allow-idle", limits.allow_idle,
                      "Do not fail a world that is extinct or wholly asleep")}});
  }

  int run() override {
    constexpr std::uint64_t usual_ticks = 100'000;
    if (!world_.sets_ticks()) world_.ticks = usual_ticks;
    plan_.name = world_.name;
    world_.belong_to_study(plan_.folder);
    plan_.origin = world_.origin();
    warn_of_edits_left(plan_.origin);
    plan_.on_claim = [&] {
      world_.images->keep_copies();
      world_.tell_of_retuning();
    };
    plan_.on_new_rules = [](unsigned earlier) { tell_of_new_rules("this soak began", earlier); };
    require_memory_for_a_copy(plan_.origin.settings);
    hold_no_spare_memory();  // It would pile up like a leak.
    const jobs::ThreadAllowance allowance(plan_.options.threads);
    const studies::SoakResult result = soak();
    print(result);
    if (result.verdict == studies::Verdict::unfinished) return stopped_status();
    return result.verdict == studies::Verdict::fail ? exit_failure : exit_success;
  }

 private:
  studies::SoakResult soak() const {
    catch_stop_signals();
    Progress progress("ticks", plan_.origin.tick(), plan_.origin.settings.ticks);
    return studies::soak(plan_, [&](const World& world) {
      progress.set(world.tick());
      return !stop_requested();
    });
  }

  void print(const studies::SoakResult& result) const {
    const studies::Report report = studies::soak_report(plan_, result);
    if (json_) {
      fmt::print("{}", to_json(report));
      return;
    }
    const studies::DurationHistogram& times = result.log.tick_times;
    fmt::print("{}\n\n{}\n", report.headline, to_text(studies::table_of(result.checks)));
    fmt::print("Tick time: p50 {:.3g} ms, p99 {:.3g} ms, p99.9 {:.3g} ms, worst {:.3g} ms\n",
               times.quantile(0.5) * 1e3, times.quantile(0.99) * 1e3, times.quantile(0.999) * 1e3,
               times.worst * 1e3);
    if (!result.failed_rule.empty()) fmt::print("{}\n", result.failed_rule);
    if (!result.bad_state.empty()) fmt::print("Bad state: {}\n", result.bad_state);
    if (!result.replay.empty()) fmt::print("Replay it: {}\n", result.replay);
    fmt::print("Report: {}\n", (plan_.folder / "report.html").string());
  }

  WorldFlags world_;
  studies::SoakPlan plan_;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> soak_command() { return std::make_unique<Soak>(); }

}  // namespace loam::cli
