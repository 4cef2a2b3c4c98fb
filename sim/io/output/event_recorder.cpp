#include "sim/io/output/event_recorder.hpp"

#include <fmt/format.h>

#include <utility>

namespace loam {
namespace {

std::string_view name_of(Cause cause) {
  switch (cause) {
    case Cause::consumption: return "consumption";
    case Cause::metabolism: return "metabolism";
    case Cause::starvation: return "starvation";
    case Cause::age: return "age";
    case Cause::hazard: return "hazard";
    case Cause::burial: return "burial";
    case Cause::none: break;
  }
  return "none";
}

std::string point_json(Point point) { return fmt::format(R"({{"x":{},"y":{}}})", point.x, point.y); }

std::string type_and_fields(const Event& event) {
  const std::string position = point_json(event.position);
  switch (event.type) {
    case EventType::resource_spawned:
      return fmt::format(R"("resource-spawned","resource":{},"position":{})", event.resource, position);
    case EventType::organism_moved:
      return fmt::format(R"("organism-moved","organism":{},"from":{},"to":{})", event.organism,
                         point_json(event.from), position);
    case EventType::resource_consumed:
      return fmt::format(
          R"("resource-consumed","organism":{},"resource":{},"amount":{},"gained":{},"wasted":{},"position":{})",
          event.organism, event.resource, event.amount, event.gained, event.wasted, position);
    case EventType::energy_changed:
      return fmt::format(R"("energy-changed","organism":{},"previous":{},"current":{},"reason":"{}")",
                         event.organism, event.previous, event.current, name_of(event.cause));
    case EventType::organism_born:
      return fmt::format(R"("organism-born","organism":{},"parents":[{}],"position":{})", event.organism,
                         event.parent == no_entity ? "" : std::to_string(event.parent), position);
    case EventType::organism_died:
      return fmt::format(R"("organism-died","organism":{},"cause":"{}","position":{})", event.organism,
                         name_of(event.cause), position);
    case EventType::resource_lost:
      return fmt::format(R"("resource-lost","resource":{},"cause":"{}","position":{})", event.resource,
                         name_of(event.cause), position);
    case EventType::cell_dug:
      return fmt::format(R"("cell-dug","organism":{},"amount":{},"position":{})", event.organism,
                         event.amount, position);
  }
  return "null";
}

}  // namespace

std::string event_json(const Event& event) {
  return fmt::format(R"({{"tick":{},"type":{}}})", event.tick, type_and_fields(event));
}

EventRecorder::EventRecorder(std::filesystem::path path, bool resumed)
    : Recorder(1), path_(std::move(path)), resumed_(resumed) {}

EventListener EventRecorder::listener() {
  return [this](const Event& event) { waiting_.push_back(event); };
}

void EventRecorder::start(const World& world) {
  const auto fits = [&](const Seam& seam) {
    const auto [older, newer] = world.events();
    if (!seam.last_kept || older.empty()) return true;
    return seam.last_kept->text == event_json(newer.empty() ? older.back() : newer.back());
  };
  file_ = resumed_ ? OutputFile::continued(path_, "", world.tick(), fits) : OutputFile(path_);
  write_waiting();
  waiting_.shrink_to_fit();  // Creation has far more events than a tick.
}

void EventRecorder::record(const World& /*world*/) { write_waiting(); }

void EventRecorder::sync() {
  write_waiting();
  file_->sync();
}

void EventRecorder::finish(const World& /*world*/, const Stretch& /*stretch*/) { file_->flush(); }

void EventRecorder::write_waiting() {
  for (const Event& event : waiting_) file_->write(event_json(event) + '\n');
  waiting_.clear();
}

}  // namespace loam
