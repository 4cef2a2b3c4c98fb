#include <fmt/format.h>

#include <algorithm>
#include <future>

#include "cli/cluster.hpp"
#include "cli/command.hpp"
#include "cli/messages.hpp"
#include "cli/progress.hpp"
#include "cli/signals.hpp"
#include "cli/sweep_flags.hpp"
#include "cli/world_flags.hpp"
#include "core/atomic_file.hpp"
#include "core/hash.hpp"
#include "core/text.hpp"
#include "jobs/cores.hpp"
#include "sim/simulation.hpp"
#include "sim/state/fork.hpp"
#include "studies/study_folder.hpp"
#include "studies/sweep/sweep.hpp"

namespace loam::cli {
namespace {

using studies::RunQueue;
using studies::RunResult;
using studies::SweepPlan;
using studies::TableParts;
using studies::TablePiece;

constexpr std::string_view piece_mark = "table ";
constexpr std::string_view piece_is_kept = "kept";
constexpr std::string_view wrong_password = "another sweep";

// Each question opens with this, so that a rank that read another scenario file spoils no row.
std::string password_of(const studies::SweepPlan& plan) {
  return fmt::format("{:016x}", hash_text(plan.identity(plan.seeds())));
}

constexpr auto keep_going = [] { return !stop_requested(); };

// Only the leader has the folder: the others ask it for runs, and send it their results and their tables.
// Both return when no run is left, or a signal has come. A lone process leads without a cluster.
void lead_sweep(const studies::SweepPlan& plan, const Options& options, studies::RunQueue& queue,
                const studies::TableParts& parts, Cluster* cluster) {
  Progress progress("runs", queue.done(), queue.wanted());
  const auto exchange = [&](const std::optional<RunResult>& result) {
    if (stop_requested()) queue.stop();
    const auto next = queue.exchange(result);
    progress.set(queue.done());
    return next;
  };
  const auto keep = [&](const TablePiece& piece) { parts.keep(piece); };
  const auto answer = [&, password =
                              cluster ? password_of(plan) : ""](std::string_view question) -> std::string {
    if (!question.starts_with(password)) return std::string(wrong_password);
    question.remove_prefix(password.size());
    if (question.starts_with(piece_mark)) {
      keep(TablePiece::from_message(question.substr(piece_mark.size())));
      return std::string(piece_is_kept);
    }
    const auto next = exchange(RunResult::from_line(question));
    return next ? std::to_string(*next) : "";
  };
  std::future<void> server;
  if (cluster) server = std::async(std::launch::async, [&] { cluster->serve(answer); });
  studies::work_on(plan, options, (queue.wanted() - queue.done()) / (cluster ? cluster->ranks() : 1),
                   {exchange, keep, keep_going});
  if (cluster) server.get();
}

void follow_sweep(const studies::SweepPlan& plan, const Options& options, Cluster& cluster) {
  const std::string password = password_of(plan);
  const auto exchange = [&](const std::optional<RunResult>& result) -> std::optional<std::size_t> {
    const std::string answer = cluster.ask(password + (result ? result->to_line(result->run) : ""));
    if (answer == wrong_password) throw InputError("this rank read another scenario than rank 0 did");
    return answer.empty() ? std::nullopt : std::optional(std::stoull(answer));
  };
  const auto keep = [&](const TablePiece& piece) {
    if (cluster.ask(fmt::format("{}{}{}", password, piece_mark, piece.to_message())) != piece_is_kept)
      throw std::runtime_error("rank 0 could not keep its tables");
  };
  studies::work_on(plan, options, plan.size() / cluster.ranks(), {exchange, keep, keep_going});
}

class Sweep : public Command {
 public:
  Help help() const override {
    return {"sweep",
            "Run many seeds and variants of a world, on one machine, under mpirun or as a job array",
            {"loam sweep default --seeds 1..100 --vary organisms.max_speed=10,20,40 --out speeds",
             "loam sweep grown.loam --ticks 9k --seeds 1..10 --vary resources.spawn_rate=0..2:0.5 --lineage "
             "--out dry",
             "mpirun -n 64 loam sweep terrarium --seeds 1..1000 --out terraria"}};
  }

  Flags flags() override {
    return joined({world_.flags(),
                   sweep_.flags(),
                   {out_flag(folder_), threads_flag(options_.threads), json_flag(json_),
                    validate_flag(options_.validate_every)}});
  }

  bool shares_out_its_work() const override { return true; }

  int run() override {
    const std::unique_ptr<Cluster> cluster = join_cluster();
    std::vector<std::string> first_values;
    first_values.reserve(sweep_.keys.size());
    for (const auto& [key, values] : sweep_.keys) first_values.push_back(key + '=' + values.front());
    world_.belong_to_study(folder_, first_values);
    SweepPlan plan = make_plan();
    world_.refuse_idle_changes(first_values);
    if (options_.threads == 0) options_.threads = cluster ? cluster->own_cores() : jobs::usable_cores();
    const jobs::ThreadAllowance allowance(options_.threads);
    catch_stop_signals();
    if (cluster && !cluster->leads()) {
      follow_sweep(plan, options_, *cluster);
      return exit_success;
    }

    warn_of(plan);
    if (auto seeds = SweepPlan::seeds_in(studies::label_of(folder_)); !seeds.empty())
      plan.first_seeds = std::move(seeds);
    const studies::StudyFolder folder(folder_, "sweep", plan.identity(plan.first_seeds), names_in_folder(),
                                      sweep_.shard.has_value());
    world_.images->keep_copies();
    world_.tell_of_retuning();
    const TableParts parts(folder_, plan);
    RunQueue queue(folder_, plan, parts, sweep_.shard);
    const std::size_t done_before = queue.done();
    // Only until this release has added a run.
    const std::vector<unsigned> earlier = studies::earlier_rules_in(plan, queue);
    const auto is_new = [](const auto& result) { return result && result->rules == terrain_rules; };
    if (!earlier.empty() && done_before < queue.wanted() && std::ranges::none_of(queue.results(), is_new))
      tell_of_new_rules("this sweep began", earlier.front());
    lead_sweep(plan, options_, queue, parts, cluster.get());
    queue.close();

    const bool is_finished = queue.done() == queue.wanted();
    const std::size_t failed = tell_of_failures(plan, queue);
    if (sweep_.shard) {
      report_shard(queue, failed);
    } else {
      if (is_finished) parts.join(queue.results());
      report(plan, queue, done_before);
    }
    if (!is_finished) return stop_requested() ? stopped_status() : exit_failure;
    return failed > 0 ? exit_failure : exit_success;
  }

 private:
  SweepPlan make_plan() {
    if (world_.seed && !sweep_.seeds.empty()) throw InputError("give --seed or --seeds, not both");
    std::optional<studies::Parent> parent;
    if (world_.is_checkpoint() || world_.forks) {
      world_.forks = true;
      Origin saved = world_.checkpoint();
      // The hash that such a study names cannot be made again, but its parent must be as old as it is.
      if (saved.state->rules >= 3 && studies::holds_early_study(folder_)) {
        throw InputError(fmt::format(
            "--out {}: an earlier release began its study, and {} was saved since; choose another folder",
            folder_.string(), world_.name));
      }
      parent = {hash_of(saved), std::move(saved)};
    }
    const auto load = [&](const std::vector<std::string>& changes) {
      return parent ? with_ticks_to_run(parent->origin, changes) : world_.settings(changes);
    };
    SweepPlan plan(sweep_.seeds.empty()
                       ? std::vector{SweepPlan({0}, sweep_.keys, load).variants().front().seed}
                       : sweep_.seeds,
                   sweep_.keys, load);
    plan.parent = std::move(parent);
    plan.tables = sweep_.tables;
    return plan;
  }

  Settings with_ticks_to_run(const Origin& parent, const std::vector<std::string>& changes) const {
    if (const auto& controller = parent.state->controller)
      throw InputError(
          fmt::format("this checkpoint needs the controller \"{}\" to go on", excerpt(*controller)));
    Settings settings = world_.settings_of_fork(parent, changes);
    if (settings.ticks > parent.tick() || (world_.sets_ticks() && settings.ticks == parent.tick()))
      return settings;
    throw InputError(fmt::format("{}: its clock already reads {}; a larger --ticks says where its forks end",
                                 world_.name, parent.tick()));
  }

  std::vector<std::string> names_in_folder() const {
    std::vector<std::string> names = sweep_.tables.files();
    if (!names.empty()) names.emplace_back(TableParts::folder_name);
    names.insert(names.end(),
                 {std::string(RunQueue::journal_name), std::string(RunQueue::shards_name), "runs.csv"});
    return names;
  }

  void warn_of(const SweepPlan& plan) const {
    world_.warn_of_overridden_keys(plan.changes_of(plan.size() - 1));
    warn_of_twins(plan);
    if (plan.parent) warn_of_edits_left(plan.parent->origin);
    std::ranges::for_each(world_.images->warnings(), warn);
    std::ranges::for_each(
        plan.parent ? warnings_of_forks(plan.parent->origin, plan.variants()) : world_.warnings->lines(),
        warn);
    if (!plan.variants().front().life && (plan.tables.lineage || plan.tables.organisms_every > 0))
      warn_of_empty_tables();
    if (plan.parent && plan.parent->origin.state->rules < terrain_rules &&
        !std::ranges::all_of(plan.variants(), is_evo))
      tell_of_new_rules(world_.name + " was saved", plan.parent->origin.state->rules);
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

  std::string command_for(const SweepPlan& plan, std::size_t run) const {
    WorldFlags lone = world_;
    lone.seed = plan.seed_of(run);
    const std::string checks =
        options_.validate_every > 0 ? fmt::format(" --validate-every {}", options_.validate_every) : "";
    if (world_.earlier_study && is_evo(plan.variant_of(run))) lone.sets.emplace_back("model=evo");
    return fmt::format("loam run {}{}", lone.words(plan.changes_of(run)), checks);
  }

  std::size_t tell_of_failures(const SweepPlan& plan, const RunQueue& queue) const {
    std::size_t failed = 0;
    for (const auto& result : queue.results()) {
      if (!result || !result->failed()) continue;
      tell(fmt::format("a run failed: {}\n  repeat it with: {}", result->error,
                       command_for(plan, result->run)));
      ++failed;
    }
    return failed;
  }

  void report_shard(const RunQueue& queue, std::uint64_t failed) const {
    const auto [number, count] = *sweep_.shard;
    const studies::Facts facts{"",
                               "",
                               {{"shard", "", std::uint64_t{number}},
                                {"shards", "", std::uint64_t{count}},
                                {"runs", "", std::uint64_t{queue.wanted()}},
                                {"done", "", std::uint64_t{queue.done()}},
                                {"failed", "", failed}}};
    fmt::print("{}", json_ ? to_json(studies::Report{.blocks = {facts}})
                           : fmt::format("Shard {} of {}: {} of {} finished. Once all shards have, gather "
                                         "them with the same command without --shard.\n",
                                         number, count, with_commas(queue.done() - failed),
                                         counted(queue.wanted(), "run")));
  }

  void report(const SweepPlan& plan, const RunQueue& queue, std::size_t done_before) const {
    const studies::Report report = studies::sweep_report(world_.name, plan, queue, options_.threads);
    write_atomically(folder_ / "runs.csv", to_csv(studies::runs_table(plan, queue)));
    write_report(report, folder_);
    std::ranges::for_each(studies::keys_without_effect(plan, queue), warn);
    std::string text = report.headline;
    if (done_before > 0) text += fmt::format(" ({} had been done before)", with_commas(done_before));
    text += fmt::format("\nRows: {}\n", (folder_ / "runs.csv").string());
    for (const std::string& name : plan.tables.files()) {
      if (queue.done() == plan.size()) text += fmt::format("Table: {}\n", (folder_ / name).string());
    }
    fmt::print("{}", json_ ? to_json(report)
                           : fmt::format("{}Report: {}\n", text, (folder_ / "report.html").string()));
  }

  WorldFlags world_;
  SweepFlags sweep_;
  Options options_;
  std::filesystem::path folder_;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> sweep_command() { return std::make_unique<Sweep>(); }

}  // namespace loam::cli
