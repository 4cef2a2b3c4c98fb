#include <fmt/format.h>

#include "cli/command.hpp"
#include "cli/world_flags.hpp"
#include "core/text.hpp"
#include "sim/state/checkpoint.hpp"
#include "sim/state/difference.hpp"
#include "studies/report/report.hpp"

namespace loam::cli {
namespace {

class Diff : public Command {
 public:
  Help help() const override {
    return {"diff", "Name where two checkpoints differ", {"loam diff laptop.loam cluster.loam"}};
  }

  Flags flags() override {
    return {required(path_flag("A", "", one_, "A checkpoint")),
            required(path_flag("B", "", other_, "Another")), json_flag(json_)};
  }

  int run() override {
    const Origin one = checkpoint::read(one_);
    const std::vector<Difference> differences = loam::differences(one, checkpoint::read(other_));
    studies::Table found{"differences", "", {{"place"}, {"field"}, {"a"}, {"b"}, {"count"}}};
    std::string text = fmt::format("The checkpoints {} tick {}{}\n",
                                   differences.empty() ? "hold the same world at" : "differ; A is at",
                                   with_commas(one.tick()), differences.empty() ? "" : ":");
    for (const Difference& it : differences) {
      found.rows.push_back({it.place, it.field, it.one, it.other, it.count});
      text += fmt::format("  {}\n", it.text());
    }
    const studies::Facts facts{"", "", {{"equal", "", differences.empty()}, {"tick", "", one.tick()}}};
    fmt::print("{}", json_ ? to_json(studies::Report{.blocks = {facts, found}}) : text);
    return differences.empty() ? exit_success : exit_failure;
  }

 private:
  std::filesystem::path one_;
  std::filesystem::path other_;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> diff_command() { return std::make_unique<Diff>(); }

}  // namespace loam::cli
