#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "cli/flags.hpp"

namespace loam::cli {

// Beyond these, a run that a signal stopped exits with 128 plus the signal's number.
inline constexpr int exit_success = 0;
inline constexpr int exit_failure = 1;
inline constexpr int exit_bad_input = 2;

struct Help {
  std::string_view name;
  std::string_view summary;
  std::vector<std::string_view> examples;
};

class Command {
 public:
  virtual ~Command() = default;

  virtual Help help() const = 0;
  // They store what is typed in this object.
  virtual Flags flags() = 0;
  // Among the ranks of a cluster. Otherwise it refuses to be one of several.
  virtual bool shares_out_its_work() const { return false; }
  // Returns the exit status. An InputError that escapes means bad input, and any other exception failure.
  virtual int run() = 0;
};

// One file each. main.cpp lists them.
std::unique_ptr<Command> run_command();
std::unique_ptr<Command> view_command();
std::unique_ptr<Command> show_command();
std::unique_ptr<Command> verify_command();
std::unique_ptr<Command> diff_command();
std::unique_ptr<Command> bench_command();
std::unique_ptr<Command> soak_command();
std::unique_ptr<Command> scale_command();
std::unique_ptr<Command> sweep_command();

}  // namespace loam::cli
