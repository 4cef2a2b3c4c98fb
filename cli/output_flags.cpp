#include "cli/output_flags.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "cli/messages.hpp"
#include "core/text.hpp"

namespace loam::cli {

Flag output_flag(const std::string& name, const std::string& extension, std::filesystem::path& target,
                 std::string help) {
  static constexpr std::array formats{".csv", ".tsv",  ".xlsx", ".parquet", ".json", ".jsonl", ".toml",
                                      ".png", ".webp", ".html", ".loam",    ".gz",   ".zst"};
  Flag flag = path_flag(name, "F" + extension, target, std::move(help));
  flag.take = [name, extension, &target, store = flag.take](const std::string& text) {
    store(text);
    const std::string ending = lower_case(target.extension().string());
    if (ending != extension && std::ranges::find(formats, ending) != formats.end())
      warn(fmt::format("{} writes a {} file, although its name is {}", name, extension, excerpt(text)));
  };
  return flag;
}

Flags OutputFlags::flags() {
  return {
      output_flag("--snapshot", ".json", snapshot_,
                  "Write every organism, resource, cell and field at the end"),
      output_flag(metrics_.flag, ".csv", metrics_.path, "Write a row of figures for each tick"),
      count_flag(metrics_.every_flag, metrics_.every, "Write that row only every N ticks", 1),
      output_flag(organisms_.flag, ".csv", organisms_.path, "Write a row for each living organism and tick"),
      count_flag(organisms_.every_flag, organisms_.every, "Write those rows only every N ticks", 1),
      output_flag("--lineage", ".csv", lineage_, "Write a row for each organism that ever lived"),
      output_flag("--phylogeny", ".csv", phylogeny_,
                  "Write who descends from whom, as the ALife Data Standards define it"),
      output_flag("--events", ".jsonl", events_, "Write every event"),
      output_flag(hashes_.flag, ".csv", hashes_.path,
                  "Write the hash of the world and of each layer for each tick"),
      count_flag(hashes_.every_flag, hashes_.every, "Write those only every N ticks", 1),
      output_flag(checkpoint_.flag, ".loam", checkpoint_.path,
                  "Save the world at the end, or when a signal stops it"),
      count_flag(checkpoint_.every_flag, checkpoint_.every, "Save it every N ticks too", 1),
      output_flag("--trace", ".json", trace_, "Write when each phase and job ran, for Perfetto"),
  };
}

void OutputFlags::add_destinations(std::vector<Destination>& destinations) const {
  destinations.insert(destinations.end(), {{"--snapshot", snapshot_},
                                           {"--events", events_},
                                           {"--lineage", lineage_},
                                           {"--phylogeny", phylogeny_},
                                           {"--trace", trace_}});
  for (const Periodic* file : {&metrics_, &organisms_, &hashes_, &checkpoint_}) {
    if (file->every != 0 && file->path.empty())
      throw InputError(fmt::format("{} needs {}", file->every_flag, file->flag));
    destinations.push_back({file->flag, file->path, file == &checkpoint_});
  }
}

void OutputFlags::add_recorders(Recorders& recorders, const Settings& settings) const {
  const auto add_table = [&](const SampledTable& table, const Periodic& file) {
    if (!file.path.empty())
      recorders.push_back(table_recorder(table, file.path, std::max<std::uint64_t>(file.every, 1)));
  };
  add_table(metrics_table, metrics_);
  add_table(organisms_table, organisms_);
  add_table(hashes_table, hashes_);
  if (!events_.empty()) recorders.push_back(event_recorder(events_));
  if (!lineage_.empty()) recorders.push_back(lineage_recorder(lineage_));
  if (!phylogeny_.empty()) recorders.push_back(phylogeny_recorder(phylogeny_));
  if (!settings.life && !(organisms_.path.empty() && lineage_.empty() && phylogeny_.empty()))
    warn_of_empty_tables();
  if (!checkpoint_.path.empty())
    recorders.push_back(checkpoint_recorder(checkpoint_.path, checkpoint_.every, recorders));
  if (!snapshot_.empty()) recorders.push_back(snapshot_recorder(snapshot_));
  if (traces()) recorders.push_back(trace_recorder(trace_));
}

}  // namespace loam::cli
