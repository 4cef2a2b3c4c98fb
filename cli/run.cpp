#include <fmt/format.h>

#include "cli/command.hpp"
#include "cli/messages.hpp"
#include "cli/output_flags.hpp"
#include "cli/picture_flags.hpp"
#include "cli/progress.hpp"
#include "cli/signals.hpp"
#include "cli/world_flags.hpp"
#include "core/files.hpp"
#include "core/text.hpp"
#include "jobs/cores.hpp"
#include "outputs/summary.hpp"
#include "sim/settings/memory.hpp"
#include "sim/simulation.hpp"
#include "sim/state/upgrade.hpp"
#include "viewer/edits/edit_log.hpp"

namespace loam::cli {
namespace {

class Run : public Command {
 public:
  Help help() const override {
    return {"run",
            "Run a world",
            {"loam run meadow --threads 2", "loam run default --ticks 5k --seed 7 --metrics metrics.csv",
             "loam run mine.toml --set organisms.max_speed=30 --json",
             "loam run terrarium --checkpoint t.loam && loam run t.loam --ticks 10k",
             "loam run t.loam --fork --ticks 10k --set resources.spawn_rate=0 --lineage lineage.csv",
             "loam run dam-break --video dam.webp --pixels 512 --show-awake"}};
  }

  Flags flags() override {
    const Flags how{
        threads_flag(options_.threads),
        json_flag(json_),
        choice_flag("--kernel", options_.kernel, {"tuned", "reference"},
                    "tuned, or its plain twin: reference"),
        text_flag("--isa", "NAME", options_.isa, "Use this instruction set instead of the best one"),
        switch_flag("--no-sleep", options_.sleep, "Visit settled chunks too, of matter and of fields", false),
        validate_flag(options_.validate_every),
    };
    const Flags edits{path_flag("--edits", "F.json", edits_path_, "Replay the edits that the viewer saved")};
    return joined(
        {world_.flags(), noting(typed_, joined({edits, how, outputs_.flags(), pictures_.flags()}))});
  }

  int run() override {
    Origin origin = world_.origin_to_run();
    if (!edits_path_.empty()) take_up_edits(origin);
    if (!edits_ || !edits_->has_led_to(origin)) warn_of_edits_left(origin);
    if (origin.state && origin.state->edits) origin.state->edits->left = 0;  // A replay counts them anew.
    const std::uint64_t last_tick = origin.settings.ticks;
    const std::optional<Controller> stand_in = stand_in_for(origin);
    if (stand_in && origin.tick() < last_tick) refuse_to_steer(origin);
    if (outputs_.copies_the_world()) require_memory_for_a_copy(origin.settings);
    if (origin.state && !edits_ && !world_.sets_ticks() && origin.tick() >= last_tick)
      tell("this checkpoint's run is at its end; a larger --ticks goes on");
    std::vector<Destination> destinations;
    outputs_.add_destinations(destinations);
    pictures_.add_destinations(destinations);
    world_.check_outputs(destinations, edits_path_);

    Recorders recorders;
    outputs_.add_recorders(recorders, origin.settings);
    pictures_.add_recorders(recorders, origin.settings, origin.tick());
    Options recorded = options_;
    recorded.on_event = listener_of(recorders);
    const jobs::ThreadAllowance allowance(options_.threads);
    if (origin.state)
      resumption_ = {origin.state->files, world_.forks, origin.state->rules < terrain_rules, tell};
    World world = Simulation::start(std::exchange(origin, {}), {recorded, stand_in});
    if (outputs_.traces()) Simulation::of(world).graph.set_timing(jobs::Timing::chunks);
    const Stretch stretch = step_until(last_tick, world, recorders);

    fmt::print("{}", json_ ? run_json(world, stretch) + '\n' : run_summary(world_.name, world, stretch));
    if (edits_) review_replay(world);
    if (world.tick() >= last_tick) return exit_success;
    tell(fmt::format("stopped at tick {} of {}; {}", with_commas(world.tick()), with_commas(last_tick),
                     outputs_.checkpoint().empty() ? "a run can go on only if it has --checkpoint"
                                                   : "go on with: " + command_to_go_on(last_tick)));
    return stopped_status();
  }

 private:
  [[noreturn]] static void refuse_to_steer(const Origin& origin) {
    throw InputError(
        fmt::format("this checkpoint needs the controller \"{}\" to go on; load it from a program that has "
                    "it, or give --ticks {} to draw or list it as it is",
                    excerpt(*origin.state->controller), origin.tick()));
  }

  // They bring their seed, and their end.
  void take_up_edits(Origin& origin) {
    edits_.emplace(edits_path_, origin);
    if (edits_->predates_models() && !origin.state && !keys_in(world_.changes()).contains("model"))
      origin.settings = checkpoint::with_model_of_early_releases(origin.settings);
    if (std::error_code absent;
        edits_->begins_with(origin) && equivalent(outputs_.checkpoint(), world_.name, absent)) {
      throw InputError(
          fmt::format("--checkpoint {}: would overwrite the only start from which these edits replay",
                      outputs_.checkpoint().string()));
    }
    if (const auto seed = edits_->seed(); seed && *seed != origin.settings.seed) {
      if (world_.seed && !world_.forks)
        warn(fmt::format("--seed has no effect, since these edits were made with seed {}", *seed));
      world_.forks = origin.state.has_value();
      origin = viewer::with_seed(std::move(origin), *seed);
    }
    if (edits_->end() && !world_.sets_ticks()) origin.settings.ticks = edits_->end()->tick;
    if (edits_->end() && origin.settings.ticks < origin.tick()) {
      throw InputError(fmt::format(
          "{} is at tick {}, and these edits end at {}; run them on the world that they began with",
          world_.name, origin.tick(), edits_->end()->tick));
    }
    std::ranges::for_each(edits_->prepare_replay(origin, world_.forks, origin.settings.ticks), warn);
    editor_ = [this](World& world) { edits_->replay(world); };
  }

  void review_replay(const World& world) const {
    if (const std::string fruitless = edits_->fruitless_edits(); !fruitless.empty()) warn(fruitless);
    const auto& end = edits_->end();
    if (!end || end->tick != world.tick() || end->hash == world.state_hash()) return;
    warn(fmt::format("the viewer ended in another hash, {}; {}", excerpt(end->hash),
                     edits_->is_of_another_release()
                         ? "another release saved these edits, and its rules or its hashes may differ"
                         : "the edits have been changed, or began elsewhere"));
  }

  // With every flag that does not choose the world. A video or trace cannot be continued, so it gets a new
  // name.
  std::string command_to_go_on(std::uint64_t last_tick) const {
    std::string command = "loam run " + shell_word(outputs_.checkpoint());
    for (const auto& [flag, value] : typed_) {
      const std::filesystem::path path = value;
      const bool starts_anew = (flag == "--video" || flag == "--trace") && is_regular_file(path);
      command += ' ' + flag;
      if (value.empty()) continue;
      command += ' ' + shell_word(starts_anew
                                      ? free_path(path.parent_path() / path.stem(), path.extension().string())
                                      : path);
    }
    return edits_ ? fmt::format("{} --ticks {}", command, last_tick) : command;
  }

  Stretch step_until(std::uint64_t tick, World& world, const Recorders& recorders) const {
    catch_stop_signals();
    Progress progress("ticks", world.tick(), tick);
    const auto keep_going = [&] {
      progress.set(world.tick());
      return !stop_requested();
    };
    return run_recorded(world, tick, recorders, keep_going, editor_, resumption_);
  }

  WorldFlags world_;
  TypedFlags typed_;
  std::filesystem::path edits_path_;
  std::optional<viewer::EditLog> edits_;
  Editor editor_ = no_edits;
  std::optional<Resumption> resumption_;
  Options options_;
  OutputFlags outputs_;
  PictureFlags pictures_;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> run_command() { return std::make_unique<Run>(); }

}  // namespace loam::cli
