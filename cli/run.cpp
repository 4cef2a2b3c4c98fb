#include <fmt/format.h>

#include "cli/command.hpp"
#include "cli/messages.hpp"
#include "cli/output_flags.hpp"
#include "cli/picture_flags.hpp"
#include "cli/progress.hpp"
#include "cli/signals.hpp"
#include "cli/world_flags.hpp"
#include "core/text.hpp"
#include "jobs/cores.hpp"
#include "outputs/summary.hpp"
#include "sim/settings/memory.hpp"
#include "sim/simulation.hpp"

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
        switch_flag("--no-sleep", options_.sleep, "Visit settled chunks too", false),
        validate_flag(options_.validate_every),
    };
    return joined({world_.flags(), how, outputs_.flags(), pictures_.flags()});
  }

  int run() override {
    Origin origin = world_.origin_to_run();
    const std::uint64_t last_tick = origin.settings.ticks;
    const std::optional<Controller> stand_in = stand_in_for(origin);
    if (stand_in && origin.tick() < last_tick) refuse_to_steer(origin);
    if (outputs_.copies_the_world()) require_memory_for_a_copy(origin.settings);
    if (origin.state && !world_.sets_ticks() && origin.tick() >= last_tick)
      tell("this checkpoint's run is at its end; a larger --ticks goes on");
    std::vector<Destination> destinations;
    outputs_.add_destinations(destinations);
    pictures_.add_destinations(destinations);
    std::vector<std::filesystem::path> inputs = world_.atlas->files();
    inputs.emplace_back(world_.name);
    check_destinations(destinations, inputs, world_.forks ? "" : world_.name);

    Recorders recorders;
    outputs_.add_recorders(recorders, origin.settings);
    pictures_.add_recorders(recorders, origin.settings, origin.tick());
    Options recorded = options_;
    recorded.on_event = listener_of(recorders);
    const jobs::ThreadAllowance allowance(options_.threads);
    if (origin.state && !world_.forks) take_over_files(recorders, origin);
    World world = Simulation::start(std::exchange(origin, {}), {recorded, stand_in});
    if (outputs_.traces()) Simulation::of(world).graph.set_timing(jobs::Timing::chunks);
    const Stretch stretch = step_until(last_tick, world, recorders);

    fmt::print("{}", json_ ? run_json(world, stretch) + '\n' : run_summary(world_.name, world, stretch));
    if (world.tick() >= last_tick) return exit_success;
    const std::string command = outputs_.command_to_go_on();
    tell(fmt::format(
        "stopped at tick {} of {}; {}", with_commas(world.tick()), with_commas(last_tick),
        command.empty() ? "a run can go on only if it has --checkpoint" : "go on with: " + command));
    return stopped_status();
  }

 private:
  [[noreturn]] static void refuse_to_steer(const Origin& origin) {
    throw InputError(
        fmt::format("this checkpoint needs the controller \"{}\" to go on; load it from a program that has "
                    "it, or give --ticks {} to draw or list it as it is",
                    excerpt(*origin.state->controller), origin.tick()));
  }

  // All of them or none: one that is refused leaves the others as they were.
  void take_over_files(const Recorders& recorders, const Origin& origin) const {
    const auto tell_now = [](const std::string& text) { tell(text); };
    std::vector<EarlierLines> files;
    for (const auto& recorder : recorders) {
      if (auto lines = recorder->take_over({origin, options_, tell_now})) files.push_back(std::move(*lines));
    }
    for (const EarlierLines& lines : files) lines.announce_cut(tell_now);
  }

  static Stretch step_until(std::uint64_t tick, World& world, const Recorders& recorders) {
    catch_stop_signals();
    Progress progress("ticks", world.tick(), tick);
    return run_recorded(world, tick, recorders, [&] {
      progress.set(world.tick());
      return !stop_requested();
    });
  }

  WorldFlags world_;
  Options options_;
  OutputFlags outputs_;
  PictureFlags pictures_;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> run_command() { return std::make_unique<Run>(); }

}  // namespace loam::cli
