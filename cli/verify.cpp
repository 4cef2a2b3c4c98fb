#include "studies/verify.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/command.hpp"
#include "cli/progress.hpp"
#include "cli/signals.hpp"
#include "cli/world_flags.hpp"
#include "core/text.hpp"
#include "jobs/cores.hpp"
#include "studies/report/report.hpp"

namespace loam::cli {
namespace {

class Verify : public Command {
 public:
  Help help() const override {
    return {"verify",
            "Run a world in every way that must agree, and name the first difference",
            {"loam verify cascade", "loam verify terrarium --ticks 500 --threads 2,16,64"}};
  }

  Flags flags() override {
    return joined({world_.flags(),
                   {thread_list_flag(threads_, "Compare these thread counts with 1; the default is 2,3,8"),
                    json_flag(json_)}});
  }

  int run() override {
    const Origin origin = world_.origin_to_run();
    const std::vector<studies::Way> ways = studies::ways_to_run(origin.settings, threads_);
    const auto threads_of = [](const studies::Way& way) { return way.setup.options.threads; };
    const jobs::ThreadAllowance allowance(threads_of(std::ranges::max(ways, {}, threads_of)));
    const studies::Verification result = verify(origin, ways);
    const bool finished = result.tick >= origin.settings.ticks;
    print(origin.settings, ways, result, finished);
    if (!result.divergences.empty()) return exit_failure;
    return finished ? exit_success : stopped_status();
  }

 private:
  static studies::Verification verify(const Origin& origin, std::span<const studies::Way> ways) {
    catch_stop_signals();
    Progress progress("ticks", origin.tick(), origin.settings.ticks);
    return studies::verify(origin, ways, [&](std::span<World> worlds) {
      progress.set(worlds.front().tick());
      return !stop_requested();
    });
  }

  void print(const Settings& settings, std::span<const studies::Way> ways,
             const studies::Verification& result, bool finished) const {
    studies::Table runs{
        "ways", "", {{"way", "Way"}, {"threads_used", "Threads that took part"}, {"agrees", "Agrees"}}};
    for (std::size_t i = 0; i < ways.size(); ++i) {
      const bool agrees =
          std::ranges::count(result.divergences, ways[i].name, &studies::Divergence::way) == 0;
      runs.rows.push_back({ways[i].name, std::uint64_t{result.threads_used[i]}, agrees});
    }
    studies::Table found{
        "differences", "", {{"way"}, {"place"}, {"field"}, {"expected"}, {"found"}, {"count"}}};
    std::string text;
    for (const auto& [way, differences] : result.divergences) {
      text += fmt::format("At tick {}, \"{}\" differs from \"{}\":\n", with_commas(result.tick), way,
                          ways.front().name);
      for (const Difference& it : differences) {
        found.rows.push_back({way, it.place, it.field, it.one, it.other, it.count});
        text += fmt::format("  {}\n", it.text());
      }
    }
    if (text.empty()) {
      text = fmt::format("{} {} ways agree at every tick up to {}: hash {}\n",
                         finished ? "All" : "Stopped early. So far, all", ways.size(),
                         with_commas(result.tick), result.hash);
    }
    const studies::Facts facts{"",
                               "",
                               {{"agree", "", result.divergences.empty()},
                                {"finished", "", finished},
                                {"tick", "", result.tick},
                                {"hash", "", result.hash},
                                {"model", "", model_name(settings)},
                                {"rules", "", std::uint64_t{terrain_rules}}}};
    fmt::print(
        "{}", json_ ? to_json(studies::Report{.blocks = {facts, runs, found}}) : to_text(runs) + '\n' + text);
  }

  WorldFlags world_;
  std::vector<unsigned> threads_{2, 3, 8};
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> verify_command() { return std::make_unique<Verify>(); }

}  // namespace loam::cli
