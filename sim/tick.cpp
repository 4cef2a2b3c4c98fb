// The tick's table of contents.

#include <fmt/format.h>

#include "sim/organisms/life_phases.hpp"
#include "sim/particles/terrain.hpp"
#include "sim/simulation.hpp"

namespace loam {
namespace {

using jobs::TaskGraph;
using Node = TaskGraph::Node;

// Below this much work, waking a second thread costs more than it saves.
constexpr std::size_t chunks_worth_sharing = 24;
constexpr std::size_t organisms_worth_sharing = 4000;
constexpr std::size_t cave_dwellers_worth_sharing = 600;

Node add_terrain_phases(TaskGraph& graph, Node last, Terrain& terrain) {
  Painter& painter = terrain.painter;
  Chemistry& chemistry = terrain.chemistry;
  Mover& mover = terrain.mover;
  const auto update_awake_set = [&] { terrain.ground.activity.apply_requests(); };

  last = graph.parallel("fills", last, [&] { return painter.plan(); }, [&](auto job) { painter.paint(job); });
  last = graph.serial("book fills", last, [&] { painter.book(); });
  last = graph.parallel(
      "find reactions", last, [&] { return chemistry.plan(); },
      [&](auto job) { chemistry.find_reactions(job); });
  last = graph.serial("apply reactions", last, [&] { chemistry.apply_reactions(); });
  for (int turn = 0; turn < Mover::turns; ++turn) {
    last = graph.parallel(
        fmt::format("move color {}", turn + 1), last, [&, turn] { return mover.plan_turn(turn); },
        [&, turn](auto job) { mover.move_chunks(turn, job); });
    last = graph.serial(fmt::format("wake after color {}", turn + 1), last, update_awake_set);
  }
  last = graph.serial("apply crossings", last, [&] { mover.apply_crossings(); });
  last = graph.parallel(
      "seams", last, [&] { return mover.plan_seams(); }, [&](auto job) { mover.drop_seams(job); });
  return graph.serial("wake after seams", last, update_awake_set);
}

Node add_life_phases(TaskGraph& graph, Node last, Life& life, LifePhases& phases) {
  FoodIndexer& indexer = life.food.indexer;
  const auto blocks = [&] { return phases.blocks(); };
  const bool has_terrain = life.habitat() != nullptr;

  last = graph.serial("begin tick", last, [&] { phases.begin_tick(); });
  last = graph.serial(has_terrain ? "spoil and sow food" : "sow food", last, [&] { phases.sow_food(); });
  last = graph.parallel(
      has_terrain ? "sort new food" : "place and sort new food", last, [&] { return indexer.batch_count(); },
      [&](auto job) { phases.place_food(job); });
  last = graph.parallel(
      "index food", last, [&] { return indexer.stripe_count(); },
      [&](auto job) { indexer.fill_stripe(job); });
  last = graph.serial("finish index", last, [&] { indexer.finish(); });
  last = graph.parallel("perceive", last, blocks, [&](auto job) { phases.perceive(job); });
  if (!phases.controller()) last = graph.serial("deal draws", last, [&] { phases.deal_draws(); });
  last = graph.parallel("decide, move and claim", last, blocks,
                        [&](auto job) { phases.decide_move_and_claim(job); });
  last = graph.serial("settle claims", last, [&] { phases.settle_claims(); });
  if (has_terrain) last = graph.serial("settle digs", last, [&] { phases.settle_digs(); });
  last = graph.parallel("update bodies", last, blocks, [&](auto job) { phases.update_bodies(job); });
  if (life.rules.reproduction.enabled)
    last = graph.serial("deliver births", last, [&] { phases.deliver_births(); });
  last = graph.serial("record events", last, [&] { phases.record_events(); });
  last = graph.parallel(
      "remove dead and eaten", last, [&] { return phases.plan_removal(); },
      [&](auto job) { phases.remove_dead_and_eaten(job); });
  last = graph.parallel(
      "compact food", last, [&] { return phases.plan_compaction(); },
      [&](auto job) { phases.compact_food(job); });
  return graph.serial("finish tick", last, [&] { phases.finish_tick(); });
}

}  // namespace

void Simulation::build_tick() {
  Node last;
  if (terrain) last = add_terrain_phases(graph, last, *terrain);
  if (life) add_life_phases(graph, last, *life, *life_phases);
}

bool Simulation::worth_sharing() const {
  if (terrain && terrain->awake_chunks() >= chunks_worth_sharing) return true;
  return life && life->organisms.size() >= (terrain ? cave_dwellers_worth_sharing : organisms_worth_sharing);
}

}  // namespace loam
