#include "viewer/organism_tracker.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <numbers>

#include "sim/organisms/life.hpp"
#include "sim/simulation.hpp"

namespace loam::viewer {
namespace {

// A thing that is out of sight is infinitely far, which JSON writes as null.
void list_senses(const Perception& seen, std::size_t row, const Senses& senses, Json& list) {
  const auto add = [&](const char* name, double distance, double bearing) {
    list.push_back({{"name", name}, {"distance", distance}, {"bearing", bearing}});
  };
  if (senses.meal) add("meal", seen.food_distance[row], seen.food_bearing[row]);
  if (senses.threat) add("threat", seen.threat.length[row], seen.threat.bearing[row]);
  if (senses.kin) {
    const double count = seen.kin.count[row];
    add("kin", count > 0 ? seen.kin.center.length[row] : HUGE_VAL, seen.kin.center.bearing[row]);
    list.back()["count"] = count;
  }
  if (!senses.whiskers) return;
  constexpr double aside = std::numbers::pi / 4;
  add("wall left", seen.wall.left[row], aside);
  add("wall ahead", seen.wall.ahead[row], 0);
  add("wall right", seen.wall.right[row], -aside);
  add("harm left", seen.harm.left[row], aside);
  add("harm ahead", seen.harm.ahead[row], 0);
  add("harm right", seen.harm.right[row], -aside);
}

Json report_of_living(const Population& population, RowRef ref, World& world) {
  const OrganismRow it = population.organisms.blocks()[ref.block].at(ref.lane);
  Json report{{"species", population.index}, {"at", {it.x, it.y}}, {"heading", it.heading},
              {"energy", it.energy},         {"age", it.age},      {"generation", it.generation},
              {"senses", Json::array()}};
  const Ancestry ancestry = population.organisms.ancestry(ref);
  if (ancestry.founder != no_entity) report["founder"] = ancestry.founder;
  for (const EntityId parent : {ancestry.parent, ancestry.mate}) {
    if (parent != no_entity) report["parents"].push_back(parent);
  }
  for (std::size_t i = 0; const StateVariable& variable : population.species.state) {
    const double value = population.state(ref, i++);
    report["state"].push_back(
        {{"name", variable.name}, {"value", variable.is_boolean ? Json(value != 0) : Json(value)}});
  }
  for_each_trait([&](const char* name, double value) { report["traits"].push_back({name, value}); }, it);
  const Senses senses = world.senses_of(population.species.name);
  world.observe(population.species.name, senses, [&](const Perception& seen, std::size_t /*first_row*/) {
    const auto found = std::ranges::lower_bound(seen.id, it.id);
    if (found == seen.id.end() || *found != it.id) return;
    const std::size_t row = found - seen.id.begin();
    report["sight"] = seen.sight[row];
    list_senses(seen, row, senses, report["senses"]);
  });
  return report;
}

Json report_of_death(const Event& death) {
  Json report{{"tick", death.tick},
              {"species", death.species},
              {"cause", facts_of(death.cause).name},
              {"at", {death.position.x, death.position.y}}};
  if (death.hunter != no_entity) report["hunter"] = death.hunter;
  return report;
}

}  // namespace

std::optional<EntityId> OrganismTracker::nearest(const World& world, Point place, double radius) {
  std::optional<EntityId> found;
  double least = radius * radius;
  for (const Population& population : Simulation::of(world).require_life().populations) {
    population.organisms.for_each([&](const OrganismRow& it) {
      const double squared = (it.x - place.x) * (it.x - place.x) + (it.y - place.y) * (it.y - place.y);
      if (squared > least) return;
      least = squared;
      found = it.id;
    });
  }
  return found;
}

Json OrganismTracker::report(EntityId id, World& world) {
  constexpr std::size_t most_followed = 16;
  const auto known = std::ranges::find(followed_, id, &Followed::id);
  if (known != followed_.end() && known->death)
    return {{"id", id}, {"death", report_of_death(*known->death)}};
  for (const Population& population : Simulation::of(world).require_life().populations) {
    const std::optional<RowRef> ref = population.organisms.find(id);
    if (!ref) continue;
    if (known != followed_.end()) followed_.erase(known);
    if (followed_.size() == most_followed) followed_.pop_front();
    followed_.push_back({id});
    listen_to(world);
    return {{"id", id}, {"living", report_of_living(population, *ref, world)}};
  }
  return {{"id", id}};
}

void OrganismTracker::listen_to(World& world) {
  const auto& life = Simulation::of(world).life;
  if (!life) return;
  const EventListener note_death = [this](const Event& event) {
    if (event.type != EventType::organism_died) return;
    const auto found = std::ranges::find(followed_, event.organism, &Followed::id);
    if (found != followed_.end()) found->death = event;
  };
  const bool has_living = std::ranges::any_of(followed_, [](const Followed& it) { return !it.death; });
  life->log.replace_listener(has_living ? note_death : nullptr);
}

}  // namespace loam::viewer
