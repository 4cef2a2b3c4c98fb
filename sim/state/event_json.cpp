#include "sim/state/event_json.hpp"

#include <fmt/format.h>

#include <span>

#include "core/text.hpp"
#include "sim/organisms/stores/event_kinds.hpp"

namespace loam {
namespace {

std::string point_json(Point point) { return fmt::format(R"({{"x":{},"y":{}}})", point.x, point.y); }

std::string parents_json(const Event& event) {
  if (event.parent == no_entity) return "";
  return event.mate == no_entity ? std::to_string(event.parent)
                                 : fmt::format("{},{}", event.parent, event.mate);
}

std::string fields_json(const Event& event) {
  const std::string position = point_json(event.position);
  switch (event.type) {
    case EventType::resource_spawned:
      return fmt::format(R"("resource":{},"position":{})", event.resource, position);
    case EventType::organism_moved:
      return fmt::format(R"("organism":{},"from":{},"to":{})", event.organism, point_json(event.from),
                         position);
    case EventType::resource_consumed:
      return fmt::format(R"("organism":{},"resource":{},"amount":{},"gained":{},"wasted":{},"position":{})",
                         event.organism, event.resource, event.amount, event.gained, event.wasted, position);
    case EventType::prey_consumed:
      return fmt::format(R"("organism":{},"prey":{},"amount":{},"gained":{},"wasted":{},"position":{})",
                         event.organism, event.resource, event.amount, event.gained, event.wasted, position);
    case EventType::cell_consumed:
      return fmt::format(R"("organism":{},"amount":{},"gained":{},"wasted":{},"position":{})", event.organism,
                         event.amount, event.gained, event.wasted, position);
    case EventType::energy_changed:
      return fmt::format(R"("organism":{},"previous":{},"current":{},"reason":"{}")", event.organism,
                         event.previous, event.current, facts_of(event.cause).name);
    case EventType::organism_born:
      return fmt::format(R"("organism":{},"parents":[{}],"position":{})", event.organism, parents_json(event),
                         position);
    case EventType::organism_died:
      return fmt::format(
          R"("organism":{},"cause":"{}",{}"position":{})", event.organism, facts_of(event.cause).name,
          event.hunter == no_entity ? "" : fmt::format(R"("hunter":{},)", event.hunter), position);
    case EventType::resource_lost:
      return fmt::format(R"("resource":{},"cause":"{}","position":{})", event.resource,
                         facts_of(event.cause).name, position);
    case EventType::cell_dug:
      return fmt::format(R"("organism":{},"amount":{},"position":{})", event.organism, event.amount,
                         position);
  }
  return "";
}

// A damaged checkpoint may name a species that does not exist.
std::string species_json(const Event& event, std::span<const Species> species) {
  if (event.organism == no_entity || event.species >= species.size()) return "";
  return ",\"species\":" + in_quotes(species[event.species].name);
}

}  // namespace

std::string event_json(const Event& event, const Settings& settings) {
  return fmt::format(R"({{"tick":{},"type":"{}",{}{}}})", event.tick, name_of(event.type), fields_json(event),
                     species_json(event, settings.life->species));
}

}  // namespace loam
