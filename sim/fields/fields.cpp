#include "sim/fields/fields.hpp"

#include <fmt/format.h>

#include "core/bitmap.hpp"
#include "loam/error.hpp"
#include "sim/particles/terrain.hpp"
#include "sim/settings/check_fields.hpp"
#include "sim/settings/memory.hpp"
#include "sim/settings/rule_sources.hpp"

namespace loam {
namespace {

constexpr CellCoord no_period{std::numeric_limits<int>::max(), std::numeric_limits<int>::max()};

CellCoord period_of(const CellSettings& it) {
  return {static_cast<int>(it.tile_width.value_or(no_period.x)),
          static_cast<int>(it.tile_height.value_or(no_period.y))};
}

}  // namespace

Fields::Fields(const Settings& settings, const Rulebook& rulebook, const Clock& clock, Terrain* terrain,
               KernelChoice choice, bool may_sleep, jobs::Executor& executor)
    : store(settings),
      settings_(settings),
      rulebook_(rulebook),
      clock_(clock),
      terrain_(terrain),
      executor_(executor),
      grid_(settings, terrain, &store),
      shared_{grid_, store, may_sleep, {}, {terrain, executor.threads()}},
      versions_seen_(terrain ? store.shape.chunk_count() : 0) {
  for (unsigned worker = 0; worker < executor.threads(); ++worker)
    shared_.workers.push_back({{grid_, choice}});
  plan_steps(choice);
  for (Pass& it : passes_) {
    shared_.listeners.push_back(&it);
    shared_.rim = std::max(shared_.rim, it.reach());
  }
}

// Each field's last substep goes into one pass, and so does the first stage if it reads no other cell.
void Fields::plan_steps(KernelChoice choice) {
  std::vector<Diffusion> last_substeps;
  for (std::size_t field = 0; field < store.field_count; ++field) {
    const Field& it = settings_.fields[field];
    if (const auto early = static_cast<std::size_t>(substeps_of(it, settings_.timestep)) - 1; early > 0) {
      const Diffusion substep(settings_, field, false, grid_, choice);
      steps_.push_back(
          {"diffuse " + it.name, &passes_.emplace_back(shared_, std::vector{substep}, std::nullopt), early});
    }
    if (it.diffusion > 0 || it.decay > 0) last_substeps.emplace_back(settings_, field, true, grid_, choice);
  }
  const std::vector<language::Program>& stages = rulebook_.cell_stages;
  if (!last_substeps.empty() && (stages.empty() || stages[0].reach > 0 || stages[0].reads_far))
    steps_.push_back(
        {"diffuse", &passes_.emplace_back(shared_, std::exchange(last_substeps, {}), std::nullopt)});
  for (std::size_t stage = 0; stage < stages.size(); ++stage) {
    const std::string name =
        fmt::format("{}cell stage {}", last_substeps.empty() ? "" : "diffuse, and ", stage + 1);
    Pass& pass = passes_.emplace_back(shared_, std::exchange(last_substeps, {}),
                                      CellRoutine(stages[stage], no_period));
    steps_.push_back({name, &pass, 1, stage});
  }
}

void Fields::create() {
  const GridShape& shape = store.shape;
  for (std::size_t field = 0; field < store.field_count; ++field) {
    const double start = settings_.fields[field].start;
    executor_.for_each(start == 0 ? 0 : shape.chunk_count(), [&](std::size_t chunk) {
      store.set(field, shape.box_of(shape.chunk_at(chunk)), [&](CellCoord /*any*/) { return start; });
    });
  }
  if (rulebook_.cell_start.statements.empty()) return;

  Pass start(shared_, {}, CellRoutine(rulebook_.cell_start, period_of(settings_.cells)));
  set_globals(start, std::nullopt, {});
  if (bytes_of_full_fields(settings_) > memory_available() / 2)
    PagePool::require_room_for(2 * start.estimate_pages());
  executor_.for_each(start.plan(), [&](std::size_t job) { start.visit(job, executor_.this_worker()); });
  raise_failure(std::nullopt);
  start.commit();
  start.drop_drafts();
  for (Pass::Shared::Worker& it : shared_.workers) it.work = {};
  if (!start.assigns_material()) return;
  Transmutations& transmutations = shared_.transmutations;
  executor_.for_each(transmutations.job_count(),
                     [&](std::size_t job) { transmutations.apply(job, executor_.this_worker()); });
  transmutations.book();
}

jobs::TaskGraph::Node Fields::add_phases(jobs::TaskGraph& graph, jobs::TaskGraph::Node last,
                                         const std::vector<double>& measures) {
  const auto reads_material = [](const Pass& it) {
    return (it.layers() & language::only_layer(layers::material)) != 0;
  };
  if (std::ranges::any_of(passes_, reads_material))
    last = graph.serial("watch terrain", last, [&] { watch_terrain(); });
  for (const Step& step : steps_) {
    const auto plan = [&] {
      if (step.stage) set_globals(*step.pass, step.stage, measures);
      return step.pass->plan();
    };
    for (std::size_t i = 0; i < step.repeats; ++i) {
      last = graph.parallel(step.name, last, plan,
                            [&](auto job, auto worker) { step.pass->visit(job, worker); });
      last = graph.serial(step.name + ": commit", last, [&] {
        if (step.stage) raise_failure(step.stage);
        step.pass->commit();
      });
    }
    if (!step.pass->assigns_material()) continue;
    Transmutations& transmutations = shared_.transmutations;
    last = graph.parallel(
        step.name + ": transmute", last, [&] { return transmutations.job_count(); },
        [&](auto job, auto worker) { transmutations.apply(job, worker); });
    last = graph.serial(step.name + ": book", last, [&] {
      if (!transmutations.book()) return;
      transmuted_tick_ = clock_.tick;
      watch_terrain();
    });
  }
  return last;
}

bool Fields::may_transmute() const { return std::ranges::any_of(passes_, &Pass::assigns_material); }

// Without a stage, for `start`.
void Fields::set_globals(Pass& pass, std::optional<std::size_t> stage, std::span<const double> measures) {
  const Dice draws = Dice(settings_.seed).with(Purpose::cells, clock_.tick, stage ? *stage + 1 : 0);
  rulebook_.set_globals(globals_, clock_.tick, clock_.dt, draws, measures);
  pass.set_globals(globals_);
}

// A chunk whose cells have changed in this tick or the last is still awake, and has noted where.
void Fields::watch_terrain() {
  Activity& activity = terrain_->grid.activity;
  activity.awake().list_columns(0, awake_columns_);
  for (const int x : awake_columns_) {
    for (int word = 0; word < activity.awake().words(); ++word) {
      for_each_bit(activity.awake().word(x, word), [&](int i) {
        const ChunkCoord chunk{x, 64 * word + i};
        const std::uint64_t version = terrain_->version(chunk);
        if (std::exchange(versions_seen_[store.shape.index_of(chunk)], version) == version) return;
        const auto [rows, columns] = activity.changes(chunk, 1);
        const auto [left, bottom] = cell_of(chunk, std::countr_zero(columns), std::countr_zero(rows));
        const auto [right, top] =
            cell_of(chunk, chunk_side - std::countl_zero(columns), chunk_side - std::countl_zero(rows));
        shared_.announce(language::only_layer(layers::material), {left, bottom, right, top});
      });
    }
  }
}

void Fields::raise_failure(std::optional<std::size_t> stage) const {
  const CellRunner::Failure* first = nullptr;
  for (const Pass::Shared::Worker& worker : shared_.workers) {
    const auto& own = worker.runner.failure;
    if (own && (first == nullptr || own->is_before(first->cell))) first = &*own;
  }
  if (first == nullptr) return;
  throw SimulationError(
      failure_of(first->fault, stage ? stage_of(settings_.cells, *stage) : start_of(settings_.cells),
                 settings_.sources, clock_.tick, fmt::format("cell ({}, {})", first->cell.x, first->cell.y)));
}

std::uint64_t Fields::awake_chunks() const {
  std::uint64_t most = 0;
  for (const Pass& it : passes_) most = std::max(most, it.due_chunks());
  return most;
}

CellWork Fields::work() const {
  CellWork sum;
  for (const Pass::Shared::Worker& it : shared_.workers)
    sum = {sum.updates + it.work.updates, sum.operations + it.work.operations};
  return sum;
}

std::uint64_t Fields::held_bytes() const {
  std::uint64_t bytes =
      store.held_bytes() + shared_.transmutations.held_bytes() + resident_bytes_of(versions_seen_);
  for (const Pass& it : passes_) bytes += it.held_bytes();
  for (const Pass::Shared::Worker& it : shared_.workers)
    bytes += it.runner.held_bytes() + resident_bytes_of(it.diffused);
  return bytes;
}

}  // namespace loam
