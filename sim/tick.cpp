// The tick's table of contents.

#include <fmt/core.h>

#include "sim/particles/terrain.hpp"
#include "sim/simulation.hpp"

namespace loam {
namespace {

using jobs::TaskGraph;
using Node = TaskGraph::Node;

// Below this much work, waking a second thread costs more than it saves.
constexpr std::size_t chunks_worth_sharing = 24;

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

}  // namespace

void Simulation::build_tick() {
  Node last;
  if (terrain) last = add_terrain_phases(graph, last, *terrain);
}

bool Simulation::worth_sharing() const { return terrain && terrain->awake_chunks() >= chunks_worth_sharing; }

}  // namespace loam
