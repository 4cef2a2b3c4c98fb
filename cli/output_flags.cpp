#include "cli/output_flags.hpp"

#include "sim/io/output/event_recorder.hpp"
#include "sim/io/output/json.hpp"
#include "sim/io/output/table_recorder.hpp"

namespace loam::cli {

Flags OutputFlags::flags() {
  return {
      path_flag("--snapshot", "F.json", snapshot_, "Write every organism, resource and cell at the end"),
      path_flag("--metrics", "F.csv", metrics_, "Write a row of figures for each tick"),
      count_flag("--metrics-every", metrics_every_, "Write that row only every N ticks", 1),
      path_flag("--events", "F.jsonl", events_, "Write every event"),
  };
}

void OutputFlags::add_destinations(std::vector<Destination>& destinations) const {
  destinations.insert(destinations.end(),
                      {{"--snapshot", snapshot_}, {"--metrics", metrics_}, {"--events", events_}});
}

void OutputFlags::add_recorders(Recorders& recorders, Options& options) const {
  if (!metrics_.empty()) recorders.push_back(metrics_recorder(metrics_, metrics_every_));
  if (!snapshot_.empty()) recorders.push_back(snapshot_recorder(snapshot_));
  if (events_.empty()) return;
  auto events = std::make_unique<EventRecorder>(events_);
  options.on_event = events->listener();
  recorders.push_back(std::move(events));
}

}  // namespace loam::cli
