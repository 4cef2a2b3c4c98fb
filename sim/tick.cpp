// The tick's table of contents.

#include <fmt/format.h>

#include "sim/evo/phases.hpp"
#include "sim/fields/fields.hpp"
#include "sim/organisms/fair_phases.hpp"
#include "sim/organisms/stages/measures.hpp"
#include "sim/organisms/stages/stage.hpp"
#include "sim/particles/terrain.hpp"
#include "sim/simulation.hpp"

namespace loam {
namespace {

using jobs::TaskGraph;
using Node = TaskGraph::Node;

using Order = jobs::Stage::Order;

Node add_pressure_phases(TaskGraph& graph, Node last, ComponentTree& components, Pressure& pressure) {
  for (std::size_t tier = 0; tier < components.tier_count(); ++tier) {
    last = graph.parallel(
        fmt::format("join components {}", tier + 1), last, [&, tier] { return components.plan_joins(tier); },
        [&, tier](auto job, auto worker) { components.join(tier, job, worker); });
  }
  last = graph.parallel(
      "find loaded components", last, [&] { return pressure.plan_loading(); },
      [&](auto job, auto worker) { pressure.find_loaded(job, worker); });
  last = graph.parallel(
      "group components", last, [&] { return pressure.plan_grouping(); },
      [&](auto job) { pressure.group_neighbors(job); });
  last = graph.parallel(
      "apply pressure", last, [&] { return pressure.plan_pressing(); },
      [&](auto job, auto worker) { pressure.press(job, worker); });
  return graph.parallel(
      "wake pressed", last, [&] { return pressure.resolve_conflicts(); },
      [&](auto job) { pressure.wake(job); });
}

// Within each of the two graphs of chunks, a job waits only for those around it.
Node add_matter_phases(TaskGraph& graph, Node last, Activity& activity, TunedKernels& it, TerrainMap* map) {
  const auto reacts = [&] { return it.chemistry.is_needed(); };
  const auto has_gas = [&] { return it.may_hold_light_gas(); };

  last = graph.chunks("label liquid", last, activity.awake(),
                      {.stages = {{"label", Order::any, [&](auto& at) { return it.components.label(at); },
                                   [&] { return it.presses(); }}}});
  last = add_pressure_phases(graph, last, it.components, it.pressure);
  last = graph.serial("begin motion", last, [&] { it.begin_motion(); });
  const auto settle = [&, map](const jobs::Visit& at) {
    const bool was_due = it.settle(at);
    return (map != nullptr && map->redraw(at.chunk)) || was_due;
  };
  jobs::Pipeline motion{
      .stages = {{"find reactions", Order::any, [&](auto& at) { return it.chemistry.find_reactions(at); },
                  reacts},
                 {"react", Order::any, [&](auto& at) { return it.chemistry.react(at); }, reacts},
                 {"plan flow", Order::any, [&](auto& at) { return it.flow.plan(at); }},
                 {"flow and fall", Order::upward, [&](auto& at) { return it.flow_and_fall(at); }},
                 {"rise", Order::downward, [&](auto& at) { return it.rise(at); }, has_gas},
                 {"settle", Order::upward, settle}},
      .halo = TunedKernels::halo};
  if (map) motion.stages.push_back(map->exposing_stage());
  last = graph.chunks("move matter", last, activity.awake(), motion);
  last = graph.serial("book reactions", last, [&] { it.chemistry.book(); });
  last = graph.parallel(
      "eject liquid", last, [&] { return it.ejector.plan(); },
      [&](auto job, auto worker) { it.eject(job, worker); });
  return map ? map->add_phase(graph, last, [&] { return it.ejector.had_jobs(); }) : last;
}

Node add_terrain_phases(TaskGraph& graph, Node last, Terrain& terrain, TerrainMap* map) {
  Painter& painter = terrain.painter;
  ParticleGrid& grid = terrain.grid;
  last = graph.parallel("fills", last, [&] { return painter.plan(); }, [&](auto job) { painter.paint(job); });
  last = graph.serial("book fills", last, [&] {
    painter.book();
    grid.begin_tick();
  });
  if (terrain.tuned) return add_matter_phases(graph, last, grid.activity, *terrain.tuned, map);
  return graph.serial("move matter", last, [&] { terrain.reference->step(); });
}

Node add_opening_phases(TaskGraph& graph, Node last, Life& life, Phases& phases) {
  FoodSupply& food = phases.food();
  FoodIndexer& indexer = life.food.indexer;
  last = graph.serial("begin tick", last, [&] { phases.begin_tick(); });
  if (life.habitat()) {
    last = graph.parallel(
        "find room for food", last, [&] { return food.plan_room_search(); },
        [&](auto job) { food.search_for_room(job); });
  }
  last = graph.serial("sow food", last, [&] { phases.sow_food(); });
  last = graph.parallel(
      "place and sort new food", last, [&] { return food.plan_placing(); },
      [&](auto job) { phases.place_food(job); });
  last = graph.parallel(
      "index food", last, [&] { return indexer.stripe_count(); },
      [&](auto job) { indexer.fill_stripe(job); });
  return graph.serial("finish index", last, [&] { indexer.finish(); });
}

Node add_closing_phases(TaskGraph& graph, Node last, Phases& phases) {
  FoodSupply& food = phases.food();
  last = graph.parallel(
      "record and remove dead", last, [&] { return phases.plan_records(); },
      [&](auto job) { phases.record_and_remove_dead(job); });
  last = graph.parallel(
      "compact food", last, [&] { return food.plan_compaction(); }, [&](auto job) { food.compact(job); });
  last = graph.parallel(
      "pack organisms", last, [&] { return phases.plan_packing(); }, [&](auto job) { phases.pack(job); });
  return graph.serial("finish tick", last, [&] { phases.finish_tick(); });
}

Node add_model_phases(TaskGraph& graph, Node last, FairPhases& phases) {
  Sensing& sensing = phases.sensing();
  Contests& contests = phases.contests();
  const auto blocks = [&] { return phases.blocks().size(); };
  last = sensing.add_phases(graph, last, phases.blocks());
  last =
      graph.parallel("decide, move and claim", last, blocks, [&](auto job) { phases.decide_and_move(job); });
  if (phases.has_hunters()) {
    last = graph.parallel(
        "sort prey", last, [&] { return sensing.plan_sorting_prey(); },
        [&](auto job, auto worker) { sensing.sort(job, worker); });
    last = graph.parallel(
        "strike", last, [&] { return phases.plan_strikes(); }, [&](auto job) { phases.strike(job); });
  }
  last = graph.parallel(
      "settle contests", last, [&] { return contests.plan_settling(); },
      [&](auto job) { contests.settle(job); });
  last = graph.serial("book contests", last, [&] { contests.book(); });
  last = graph.parallel("eat and pay", last, blocks, [&](auto job) { phases.eat_and_pay(job); });
  if (phases.has_nurseries()) {
    last = graph.parallel(
        "admit newborn", last, [&] { return phases.plan_admitting(); },
        [&](auto job) { phases.admit_newborn(job); });
  }
  if (!phases.has_breeders()) return last;
  return graph.parallel(
      "give birth", last, [&] { return phases.plan_births(); }, [&](auto job) { phases.give_birth(job); });
}

Node add_model_phases(TaskGraph& graph, Node last, EvoPhases& phases) {
  const auto blocks = [&] { return phases.blocks().size(); };
  last = graph.parallel("perceive", last, blocks, [&](auto job) { phases.perceive(job); });
  last = graph.serial("deal draws", last, [&] { phases.deal_draws(); });
  last = graph.parallel("decide, move and claim", last, blocks,
                        [&](auto job) { phases.decide_move_and_claim(job); });
  last = graph.serial("settle crowded meals", last, [&] { phases.meals().settle_if_crowded(); });
  return graph.parallel("eat and pay", last, blocks, [&](auto job) { phases.eat_and_pay(job); });
}

}  // namespace

void Simulation::build_tick() {
  const KernelChoice choice{options.kernel, isa};
  Node last;
  if (rulebook.stage_count() > 0 || fields) {
    measures_ =
        std::make_unique<Measures>(settings, rulebook, life.get(), *grid, choice, executor.threads(), true);
    last = measures_->add_phases(graph, last, [&] { return clock.tick - 1; });
  }
  TerrainMap* const map = life ? life->map() : nullptr;
  if (terrain) last = add_terrain_phases(graph, last, *terrain, map);
  if (fields) last = fields->add_phases(graph, last, measures_->values());
  if (map && fields && fields->may_transmute())
    last = map->add_phase(graph, last, [&] { return fields->has_transmuted(); });
  if (!life) return;
  for (std::size_t number = 0; number < rulebook.stage_count(); ++number) {
    stages_.push_back(
        std::make_unique<Stage>(*life, settings, fields.get(), number, choice, measures_->values()));
    last = stages_.back()->add_phases(graph, last);
  }
  const auto add_organism_phases = [&](auto model) {
    last = add_opening_phases(graph, last, *life, *model);
    last = add_model_phases(graph, last, *model);
    add_closing_phases(graph, last, *model);
    phases_ = std::move(model);
  };
  if (is_evo(settings)) {
    add_organism_phases(std::make_unique<EvoPhases>(*life, choice, controller));
  } else {
    add_organism_phases(std::make_unique<FairPhases>(*life, settings, choice, controller));
  }
}

}  // namespace loam
