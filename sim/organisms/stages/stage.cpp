#include "sim/organisms/stages/stage.hpp"

#include <fmt/format.h>

#include "loam/error.hpp"
#include "sim/organisms/stores/variables.hpp"
#include "sim/settings/rule_sources.hpp"

namespace loam {
namespace {

constexpr std::size_t longest_run = 256;

language::CompiledStage compile_stage(const Rulebook& rulebook, std::size_t number) {
  static const language::Program nothing;
  std::vector<const language::Program*> programs;
  programs.reserve(rulebook.species.size());
  for (const SpeciesCode& it : rulebook.species)
    programs.push_back(number < it.stages.size() ? &it.stages[number] : &nothing);
  return compile(programs);
}

}  // namespace

Stage::Stage(Life& life, const Settings& settings, Fields* fields, std::size_t number, KernelChoice choice,
             const std::vector<double>& measures)
    : life_(life),
      number_(number),
      measures_(measures),
      compiled_(compile_stage(life.rulebook, number)),
      plans_(plans_without_senses(settings, life.habitat())),
      decision_(choice, no_controller_),
      neighborhood_(life.rules.space(), life.habitat(), compiled_.publisher.outputs.size(),
                    life.executor.threads()),
      runners_(life.executor.threads(), Runner(choice)),
      journals_(life),
      actions_(life, number, neighborhood_, journals_) {
  language::SpeciesSet sought = 0;
  for (const Population& it : life.populations) {
    if (const auto routine = routine_of(it)) {
      sought |= routine->program.sought;
      plans_[it.index].senses = senses_in(routine->program);
      if (routine->program.sought != 0) result_size_ = std::max(result_size_, 1 + routine->program.outputs());
    }
  }
  for (Population& it : life.populations) {
    const bool is_sought = (sought >> it.index & 1) != 0;
    if (is_sought || (routine_of(it) && routine_of(it)->program.sought != 0)) neighborhood_.add_source(it);
    if (Population* nursery = life.nursery_of(it.index); nursery && is_sought && number > 0)
      neighborhood_.add_source(*nursery);
  }
  if (std::ranges::any_of(plans_, [](const SpeciesPlan& it) { return it.senses != Senses{.meal = false}; }))
    sensing_.emplace(life, plans_, choice);
  if (actions_.has(Actions::Kind::emit)) emissions_.emplace(*fields, settings, life.clock);
}

jobs::TaskGraph::Node Stage::add_phases(jobs::TaskGraph& graph, jobs::TaskGraph::Node last) {
  const auto named = [&](std::string_view phase) { return fmt::format("stage {}: {}", number_ + 1, phase); };
  const auto blocks = [&] { return blocks_.size(); };
  last = graph.serial(named("begin"), last, [&] { begin(); });
  if (sensing_) {
    last = graph.parallel(
        named("sense"), sensing_->add_phases(graph, last, adults_), [&] { return adults_.size(); },
        [&](auto job) { sense(job); });
  }
  if (actions_.uses_lattice()) {
    last = graph.parallel(
        named("clear cells"), last, [&] { return actions_.stripe_count(); },
        [&](auto job) { actions_.clear_cells(job); });
  }
  if (actions_.uses_lattice() || result_size_ > 0)
    last = graph.parallel(named("publish"), last, blocks,
                          [&](auto job, auto worker) { publish(job, runners_[worker]); });
  if (result_size_ > 0) {
    last = graph.parallel(
        named("sort by place"), last, [&] { return neighborhood_.band_count(); },
        [&](auto job, auto worker) { neighborhood_.sort(job, worker); });
    last = graph.parallel(
        named("run among neighbors"), last, [&] { return plan_runs(); },
        [&](auto job, auto worker) { run_among_neighbors(runs_[job], runners_[worker]); });
  }
  last = graph.parallel(
      named("apply"), last, [&] { return plan_applying(); },
      [&](auto job, auto worker) { apply(job, runners_[worker]); });
  last = graph.serial(named("check"), last, [&] { raise_failure(); });
  if (emissions_) {
    last = graph.parallel(
        named("emit"), last, [&] { return emissions_->band_count(); },
        [&](auto job) { emissions_->add(job); });
    last = graph.serial(named("check emissions"), last, [&] { emissions_->raise_overflow(); });
  }
  if (actions_.has_any()) last = add_action_phases(graph, last);
  last = graph.parallel(
      named("record and remove dead"), last, [&] { return plan_records(); },
      [&](auto job) { journals_.record_and_remove_dead(job); });
  last = graph.serial(named("finish"), last, [&] { journals_.finish(); });
  if (!actions_.has(Actions::Kind::put) || life_.map() == nullptr) return last;
  return life_.map()->add_phase(graph, last, [&] { return actions_.has_built(); });
}

jobs::TaskGraph::Node Stage::add_action_phases(jobs::TaskGraph& graph, jobs::TaskGraph::Node last) {
  const auto add = [&](std::string_view name, std::size_t (Actions::*plan)(),
                       void (Actions::*work)(std::size_t)) {
    last = graph.parallel(
        fmt::format("stage {}: {}", number_ + 1, name), last, [this, plan] { return (actions_.*plan)(); },
        [this, work](std::size_t job) { (actions_.*work)(job); });
  };
  add("settle contests", &Actions::plan_contests, &Actions::settle);
  if (actions_.has(Actions::Kind::move_to_vacancy))
    add("count vacancies", &Actions::plan_counting_vacancies, &Actions::count_vacancies);
  add("move and die", &Actions::plan_moves, &Actions::move_and_die);
  add("give birth", &Actions::plan_births, &Actions::give_birth);
  return last;
}

std::optional<Routine> Stage::routine_of(const Population& population) const {
  if (&population != &life_.populations[population.index] || number_ >= population.code.stages.size())
    return std::nullopt;
  return Routine{population.code.stages[number_], compiled_.programs[population.index]};
}

// Of the last tick that had a search.
double Stage::usual_radius() {
  double sum = 0;
  double searches = 0;
  for (Runner& it : runners_) {
    sum += std::exchange(it.search.sum_of_radii, 0);
    searches += std::exchange(it.search.searches, 0);
  }
  return searches > 0 ? usual_radius_ = sum / searches : usual_radius_;
}

void Stage::begin() {
  const Clock& clock = life_.clock;
  life_.rulebook.set_globals(globals_, clock.tick, clock.dt,
                             life_.rules.dice(LifePurpose::stage, clock.tick).with(number_), measures_);
  life_.list_blocks(blocks_, true);
  if (sensing_) {
    life_.list_blocks(adults_);
    sensing_->begin_tick();
  }
  neighborhood_.plan(blocks_, usual_radius(), life_.executor.cuts_finely());
  journals_.prepare(blocks_);
  actions_.begin(blocks_);
  if (emissions_) emissions_->begin(blocks_.size());
}

void Stage::sense(std::size_t job) {
  const SpeciesBlock& block = adults_[job];
  const Senses& senses = plans_[block.population->index].senses;
  if (senses == Senses{.meal = false} || block.organisms().count == 0) return;
  Percepts percepts;
  sensing_->perceive(block, percepts);
  decision_.with_perception(block, senses, life_.clock.tick, percepts, [&](const Perception& it) {
    const std::array<std::span<const double>, sense_names.size()> columns{
        it.food_distance,      it.food_bearing,        it.threat.length,
        it.threat.bearing,     it.kin.count,           it.kin.center.length,
        it.kin.center.bearing, it.kin.crowding.length, it.kin.crowding.bearing,
        it.kin.heading.length, it.kin.heading.bearing, it.wall.ahead,
        it.wall.left,          it.wall.right,          it.harm.ahead,
        it.harm.left,          it.harm.right};
    for (std::uint32_t variable = variables::first_sense; const std::span<const double> column : columns) {
      if (double* stored = variables::column_of(block, variable++)) std::ranges::copy(column, stored);
    }
  });
}

void Stage::publish(std::size_t job, Runner& runner) {
  actions_.take_cells(job);
  if (neighborhood_.source_of(*blocks_[job].population) != nullptr)
    neighborhood_.publish(job, runner.interpret(compiled_.publisher, context(), blocks_[job]));
}

std::size_t Stage::plan_runs() {
  results_.resize(neighborhood_.first_row(blocks_.size()) * result_size_);
  runs_.clear();
  for (const Neighborhood::Source& source : neighborhood_.sources()) {
    const auto routine = routine_of(source.population);
    if (!routine || routine->program.sought == 0) continue;
    const auto count = static_cast<std::uint32_t>(source.index.entries().size());
    const auto size = static_cast<std::uint32_t>(std::clamp<std::size_t>(
        padded_count(count / 128), life_.executor.cuts_finely() ? 16 : 64, longest_run));
    for (std::uint32_t first = 0; first < count; first += size)
      runs_.push_back({&source, first, std::min(size, count - first)});
  }
  return runs_.size();
}

void Stage::run_among_neighbors(const Run& run, Runner& runner) {
  const Neighborhood::Source& source = *run.source;
  const auto entries = source.index.entries().subspan(run.first, run.count);
  const std::size_t above =
      source.first_place + run.first + source.index.prefetch_above(run.first, run.first + run.count);
  for (const language::Plane& plane : neighborhood_.planes()) {
    for (std::size_t place = above; place < std::min(above + run.count, plane.size()); place += 4)
      prefetch_far(&plane[place]);
  }
  std::array<double*, longest_run> results;
  for (std::size_t row = 0; row < entries.size(); ++row) {
    results[row] =
        &results_[(neighborhood_.first_row(source.first_job + entries[row].block) + entries[row].place) *
                  result_size_];
    prefetch_far(results[row]);
  }
  const Runner::Outputs outputs =
      runner.run(*routine_of(source.population), context(), source.first_place + run.first, run.count);
  for (std::size_t row = 0; row < entries.size(); ++row) *results[row] = entries[row].lane;
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    for (std::size_t row = 0; row < entries.size(); ++row) results[row][1 + i] = outputs[i][row];
  }
}

// After a failure, the others only run to find one with a lower id.
std::size_t Stage::plan_applying() {
  for (Runner& it : runners_) life_.members_found += std::exchange(it.search.found, 0);
  has_failed_ = std::ranges::any_of(runners_, [](const Runner& it) { return it.failure.has_value(); });
  return blocks_.size();
}

void Stage::apply(std::size_t job, Runner& runner) {
  const SpeciesBlock& block = blocks_[job];
  const std::optional<Routine> routine = routine_of(*block.population);
  journals_.open(job);
  Runner::Outputs outputs;
  if (routine && routine->program.sought == 0) {
    outputs = runner.run(*routine, context(), block);
  } else if (routine) {
    const auto results = std::span(results_).subspan(neighborhood_.first_row(job) * result_size_,
                                                     block.organisms().count * result_size_);
    outputs = runner.by_lane(results, result_size_, routine->program.outputs());
  }
  if (has_failed_ || runner.failure) return;
  if (routine) store(job, routine->program, outputs);
  const Calls calls = routine ? Calls(routine->program, outputs, block.organisms().count) : Calls();
  if (emissions_) emissions_->ask(job, block.organisms().positions(), calls);
  if (actions_.has_any()) actions_.ask(job, calls);
}

void Stage::store(std::size_t job, const language::Program& program, Runner::Outputs outputs) {
  const SpeciesBlock& block = blocks_[job];
  OrganismBlock& it = block.organisms();
  const Rules& rules = block.rules();
  Journal& journal = journals_[job];
  const auto book = [&](std::size_t lane, double before, double after) {
    journal.ledger.book_change(rules.quanta, before, after);
    if (!rules.verbose()) return;
    journal.events.record(EventGroup::upkeep, {.type = EventType::energy_changed,
                                               .cause = Cause::rule,
                                               .organism = it.id[lane],
                                               .previous = before,
                                               .current = after});
  };
  for (std::size_t output = program.first_assigned; const std::uint32_t variable : program.assigned) {
    const double* const values = outputs[output++];
    double* const column = variables::column_of(block, variable);
    Column<double> before;
    const bool is_watched = variable == variables::energy || variable == variables::sight;
    if (is_watched) std::copy_n(column, it.count, before.begin());
    variables::assign(rules, variable, {values, it.count}, column);
    for (std::size_t lane = 0; is_watched && lane < it.count; ++lane) {
      if (column[lane] == before[lane]) continue;
      if (variable == variables::energy) book(lane, before[lane], column[lane]);
      if (variable == variables::sight) it.targets.forget(lane, lane + 1);
    }
  }
  if (double* won = variables::column_of(block, variables::won)) std::fill_n(won, it.count, 0);
}

void Stage::raise_failure() const {
  const auto lowest_id = [](const Runner& it) { return it.failure ? it.failure->organism : no_entity; };
  if (const auto& failure = std::ranges::min_element(runners_, {}, lowest_id)->failure) {
    const RuleText text = stage_of(life_.populations[failure->species].species, number_);
    throw SimulationError(failure_of(failure->fault, text, life_.sources, life_.clock.tick,
                                     fmt::format("organism {}", failure->organism)));
  }
}

std::size_t Stage::plan_records() {
  const std::uint64_t events = journals_.count_events();
  journals_.announce();
  life_.log.make_room(events);
  return journals_.job_count();
}

std::uint64_t Stage::held_bytes() const {
  std::uint64_t bytes = neighborhood_.held_bytes() + journals_.held_bytes() + actions_.held_bytes() +
                        (sensing_ ? sensing_->held_bytes() : 0) +
                        (emissions_ ? emissions_->held_bytes() : 0) +
                        resident_bytes_of(blocks_, adults_, runs_, results_);
  for (const Runner& it : runners_) bytes += it.held_bytes();
  return bytes;
}

}  // namespace loam
