// The tick's table of contents.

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

using Order = jobs::Stage::Order;

// Within each of the two graphs of chunks, a job waits only for those around it.
Node add_matter_phases(TaskGraph& graph, Node last, Activity& activity, TunedKernels& it) {
  const auto reacts = [&] { return it.chemistry.is_needed(); };
  const auto has_gas = [&] { return it.may_hold_light_gas(); };

  last = graph.chunks("survey edits", last, activity.edited(),
                      {{{"survey", Order::any, [&](auto& at) { return it.bodies.survey_edits(at); }}}});
  last = graph.serial("apply pressure", last, [&] { it.press(); });
  last = graph.chunks(
      "move matter", last, activity.awake(),
      {.stages = {{"find reactions", Order::any, [&](auto& at) { return it.chemistry.find_reactions(at); },
                   reacts},
                  {"react", Order::any, [&](auto& at) { return it.chemistry.react(at); }, reacts},
                  {"plan flow", Order::any, [&](auto& at) { return it.flow.plan(at); }},
                  {"flow and fall", Order::upward, [&](auto& at) { return it.flow_and_fall(at); }},
                  {"rise", Order::downward, [&](auto& at) { return it.rise(at); }, has_gas},
                  {"settle", Order::upward, [&](auto& at) { return it.settle(at); }},
                  {"survey", Order::any, [&](auto& at) { return it.survey(at); }}},
       .rim = TunedKernels::rim,
       .prepare = [&](std::size_t stacks) { it.prepare(stacks); }});
  last = graph.serial("book reactions", last, [&] { it.chemistry.book(); });
  return graph.serial("wring out", last, [&] { it.wring(); });
}

Node add_terrain_phases(TaskGraph& graph, Node last, Terrain& terrain) {
  Painter& painter = terrain.painter;
  Ground& ground = terrain.ground;
  last = graph.parallel("fills", last, [&] { return painter.plan(); }, [&](auto job) { painter.paint(job); });
  last = graph.serial("book fills", last, [&] {
    painter.book();
    ground.draws = Draws(ground.dice, ground.clock.tick);
  });
  if (terrain.tuned) return add_matter_phases(graph, last, ground.activity, *terrain.tuned);
  return graph.serial("move matter", last, [&] { terrain.reference->step(); });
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
