#include "studies/sweep/sweep.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <future>
#include <limits>
#include <set>

#include "cli/cluster.hpp"
#include "cli/command.hpp"
#include "cli/messages.hpp"
#include "cli/progress.hpp"
#include "cli/signals.hpp"
#include "cli/world_flags.hpp"
#include "core/atomic_file.hpp"
#include "core/hash.hpp"
#include "core/text.hpp"
#include "jobs/cores.hpp"
#include "sim/settings/check_matter.hpp"

namespace loam::cli {
namespace {

using studies::RunQueue;
using studies::RunResult;
using studies::SweepPlan;

// Commas in brackets or quotes belong to a value.
std::vector<std::string> split_values(std::string_view text) {
  std::vector<std::string> values(1);
  int depth = 0;
  bool quoted = false;
  for (const char letter : text) {
    if (letter == '"') quoted = !quoted;
    if (!quoted && (letter == '[' || letter == '{')) ++depth;
    if (!quoted && (letter == ']' || letter == '}')) --depth;
    if (letter == ',' && depth == 0 && !quoted) {
      values.emplace_back();
    } else {
      values.back() += letter;
    }
  }
  for (std::string& value : values) value = std::string(trimmed(value));
  return values;
}

studies::VariedKey parse_varied_key(std::string_view text) {
  const std::size_t equals = text.find('=');
  if (equals == std::string_view::npos)
    throw InputError(
        fmt::format("must be like organisms.max_speed=10,20,40, not {}", in_quotes(excerpt(text))));
  studies::VariedKey varied{std::string(trimmed(text.substr(0, equals))),
                            split_values(text.substr(equals + 1))};
  std::set<std::string> seen;
  for (const std::string& value : varied.values) {
    if (value.empty()) throw InputError(fmt::format("{} has an empty value", excerpt(varied.key)));
    if (!seen.insert(value).second)
      throw InputError(fmt::format("{} has the value {} twice", excerpt(varied.key), excerpt(value)));
  }
  return varied;
}

// What a sweep varies.
struct SweepFlags {
  Flags flags();

  std::vector<std::uint32_t> seeds;
  std::vector<studies::VariedKey> keys;
};

Flags SweepFlags::flags() {
  return {
      {"--seeds", "LIST",
       "Run each variant with these seeds, such as 1..100 or 3,5,8; the default is the scenario's own",
       [this](const std::string& text) {
         const auto list =
             parse_count_list(text, 0, std::numeric_limits<std::uint32_t>::max(), studies::most_runs);
         seeds.assign(list.begin(), list.end());
       }},
      repeatable({"--vary", "KEY=A,B,C", "Try each of these values; repeat it to try every combination",
                  [this](const std::string& text) { keys.push_back(parse_varied_key(text)); }}),
  };
}

class Sweep : public Command {
 public:
  Help help() const override {
    return {"sweep",
            "Run many seeds and variants of a world, on one machine or under mpirun",
            {"loam sweep default --seeds 1..100 --vary organisms.max_speed=10,20,40 --out speeds",
             "mpirun -n 64 loam sweep terrarium --seeds 1..1000 --out terraria"}};
  }

  Flags flags() override {
    return joined({world_.flags(),
                   varied_.flags(),
                   {out_flag(folder_), threads_flag(options_.threads), json_flag(json_),
                    validate_flag(options_.validate_every)}});
  }

  int run() override {
    const std::unique_ptr<Cluster> cluster = join_cluster();
    const SweepPlan plan = make_plan();
    if (options_.threads == 0) options_.threads = cluster ? cluster->own_cores() : jobs::usable_cores();
    const jobs::ThreadAllowance allowance(options_.threads);
    catch_stop_signals();
    if (cluster && !cluster->leads()) return follow(plan, *cluster);

    world_.warn_of_overridden_keys(plan.changes_of(plan.size() - 1));
    warn_of_twins(plan);
    warn_of_settings(plan);
    const studies::StudyFolder folder(folder_, "sweep", plan.identity(), {"journal.jsonl", "runs.csv"});
    RunQueue queue(folder, plan.size());
    const std::size_t done_before = queue.done();
    const bool changes_rules =
        done_before > 0 && done_before < plan.size() && queue.done_under_earlier_rules() == done_before;
    if (changes_rules && plan.variants().front().terrain) tell_of_new_rules("this sweep began", 1);
    lead(plan, queue, cluster.get());
    return report(plan, queue, done_before);
  }

 private:
  SweepPlan make_plan() const {
    if (world_.seed && !varied_.seeds.empty()) throw InputError("give --seed or --seeds, not both");
    if (world_.is_checkpoint())
      throw InputError("a sweep needs a scenario, since a checkpoint fixes its seed and settings");
    const auto load = [&](const std::vector<std::string>& changes) { return world_.settings(changes); };
    return {varied_.seeds.empty() ? std::vector{SweepPlan({0}, varied_.keys, load).variants().front().seed}
                                  : varied_.seeds,
            varied_.keys, load};
  }

  static void warn_of_settings(const SweepPlan& plan) {
    std::set<std::string> warnings;
    for (const Settings& variant : plan.variants()) {
      for (std::string& warning : warnings_of(variant)) warnings.insert(std::move(warning));
    }
    std::ranges::for_each(warnings, warn);
  }

  static void warn_of_twins(const SweepPlan& plan) {
    for (std::size_t key = 0; key < plan.keys().size(); ++key) {
      const auto& [name, values] = plan.keys()[key];
      for (std::size_t choice = 0; choice < values.size(); ++choice) {
        if (const auto twin = plan.twin_of(key, choice)) {
          warn(fmt::format(
              "--vary {}: {} and {} give the same variant; it runs twice, and counts once in the means",
              excerpt(name), excerpt(values[*twin]), excerpt(values[choice])));
        }
      }
    }
  }

  // Each question opens with this, so that a rank that read another scenario file spoils no row.
  static std::string password_of(const SweepPlan& plan) {
    return fmt::format("{:016x}", hash_text(plan.identity()));
  }

  void lead(const SweepPlan& plan, RunQueue& queue, Cluster* cluster) const {
    Progress progress("runs", queue.done(), plan.size());
    const auto exchange = [&](const std::optional<RunResult>& result) {
      if (stop_requested()) queue.close();
      const auto next = queue.exchange(result);
      progress.set(queue.done());
      return next;
    };
    const auto answer = [&, password = cluster ? password_of(plan)
                                               : ""](const std::string& question) -> std::string {
      if (!question.starts_with(password)) return "another sweep";
      const auto next = exchange(RunResult::from_line(question.substr(password.size())));
      return next ? std::to_string(*next) : "";
    };
    std::future<void> server;
    if (cluster) server = std::async(std::launch::async, [&] { cluster->serve(answer); });
    studies::work_on(plan, options_, (plan.size() - queue.done()) / (cluster ? cluster->ranks() : 1),
                     exchange, keep_going);
    if (cluster) server.get();
  }

  int follow(const SweepPlan& plan, Cluster& cluster) const {
    const auto exchange = [&, password = password_of(plan)](
                              const std::optional<RunResult>& result) -> std::optional<std::size_t> {
      const std::string answer = cluster.ask(password + (result ? result->to_line() : ""));
      if (answer == "another sweep") throw InputError("this rank read another scenario than rank 0 did");
      return answer.empty() ? std::nullopt : std::optional(std::stoull(answer));
    };
    studies::work_on(plan, options_, plan.size() / cluster.ranks(), exchange, keep_going);
    return exit_success;
  }

  std::string command_for(const SweepPlan& plan, std::size_t run) const {
    WorldFlags lone = world_;
    lone.seed = plan.seed_of(run);
    const std::string checks =
        options_.validate_every > 0 ? fmt::format(" --validate-every {}", options_.validate_every) : "";
    return fmt::format("loam run {}{}", lone.words(plan.changes_of(run)), checks);
  }

  int report(const SweepPlan& plan, const RunQueue& queue, std::size_t done_before) const {
    const studies::Report report = studies::sweep_report(world_.name, plan, queue, options_.threads);
    write_atomically(folder_ / "runs.csv", to_csv(studies::runs_table(plan, queue)));
    write_report(report, folder_);
    bool any_failed = false;
    for (const auto& result : queue.results()) {
      if (!result || !result->failed()) continue;
      tell(fmt::format("a run failed: {}\n  repeat it with: {}", result->error,
                       command_for(plan, result->run)));
      any_failed = true;
    }
    const std::string earlier =
        done_before > 0 ? fmt::format(" ({} had been done before)", with_commas(done_before)) : "";
    fmt::print("{}", json_
                         ? to_json(report)
                         : fmt::format("{}{}\nRows: {}\nReport: {}\n", report.headline, earlier,
                                       (folder_ / "runs.csv").string(), (folder_ / "report.html").string()));
    if (queue.done() < plan.size()) return stop_requested() ? stopped_status() : exit_failure;
    return any_failed ? exit_failure : exit_success;
  }

  static constexpr auto keep_going = [] { return !stop_requested(); };

  WorldFlags world_;
  SweepFlags varied_;
  Options options_;
  std::filesystem::path folder_;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> sweep_command() { return std::make_unique<Sweep>(); }

}  // namespace loam::cli
