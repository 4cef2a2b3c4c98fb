#include <fmt/format.h>

#include "cli/command.hpp"
#include "cli/world_flags.hpp"
#include "loam/error.hpp"
#include "sim/settings/built_ins.hpp"

namespace loam::cli {
namespace {

class Show : public Command {
 public:
  Help help() const override {
    return {
        "show",
        "List the built-in scenarios, or print a world's full settings as a scenario file",
        {"loam show", "loam show dam-break > mine.toml", "loam show meadow --size 10 --set timestep=0.05"}};
  }

  Flags flags() override {
    Flags flags = world_.flags();
    flags.front().required = false;
    return flags;
  }

  int run() override {
    if (!world_.name.empty()) {
      fmt::print("{}", world_.text());
      return exit_success;
    }
    if (!world_.changes().empty() || world_.size != 1 || world_.forks)
      throw InputError("name the WORLD to change and show");
    for (const BuiltInScenario& scenario : built_in_scenarios()) {
      fmt::print("{:<12}{}\n", scenario.name, scenario.summary());
    }
    return exit_success;
  }

 private:
  WorldFlags world_;
};

}  // namespace

std::unique_ptr<Command> show_command() { return std::make_unique<Show>(); }

}  // namespace loam::cli
