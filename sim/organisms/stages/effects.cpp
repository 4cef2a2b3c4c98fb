// Actions, from when their contests are settled.

#include "core/shuffle.hpp"
#include "sim/organisms/stages/actions.hpp"
#include "sim/organisms/stores/variables.hpp"
#include "sim/organisms/systems/heredity.hpp"

namespace loam {

std::size_t Actions::plan_counting_vacancies() {
  seekers_ = 0;
  for (Requests& it : std::span(requests_).first(blocks_.size()))
    it.first_seeker = std::exchange(seekers_, seekers_ + it.seekers);
  return seekers_ > 0 ? lattice_->plan_counting() : 0;
}

std::size_t Actions::plan_moves() {
  has_built_ = false;
  for (Band& band : std::span(bands_).first(band_count_)) {
    for (const auto& [before, after] : band.replaced)
      life_.habitat()->book(&Account::placed, before, after, 1);
    has_built_ = has_built_ || !band.replaced.empty();
    band.replaced.clear();
  }
  if (seekers_ > 0) vacancies_ = lattice_->finish_counting();

  std::array<std::uint64_t, max_species> wanted{};
  crowded_ = 0;
  for (std::size_t job = 0; job < blocks_.size(); ++job) {
    const Population& population = *blocks_[job].population;
    wanted[population.index] += requests_[job].spawns.size() + blocks_[job].organisms().count;
    if (wanted[population.index] > *population.rules.organisms.max_count)
      crowded_ |= language::SpeciesSet{1} << population.index;
  }
  return blocks_.size();
}

void Actions::move_and_die(std::size_t job) {
  move(job);
  record_deaths(job);
  find_children(job);
}

Actions::Jumps Actions::jumps_of(std::size_t job) {
  return {blocks_[job].organisms(), life_.rules.verbose() ? &journals_[job].events : nullptr,
          blocks_[job].population->eats_food};
}

void Actions::Jumps::record(std::size_t lane, Point place) const {
  events->record(EventGroup::moves, {.type = EventType::organism_moved,
                                     .organism = block.id[lane],
                                     .position = place,
                                     .from = block.positions()[lane]});
}

// The seekers of a vacancy are dealt the free cells by a random permutation, which may leave some without.
void Actions::move(std::size_t job) {
  std::uint64_t seeker = requests_[job].first_seeker;
  const Dice deal = dice_.with(Kind::move_to_vacancy, 0);
  const Jumps jumps = jumps_of(job);
  for (Request& it : requests_[job].moves) {
    if (it.kind == Kind::move_to_vacancy) {
      const std::uint64_t rank = shuffled(seeker++, std::max(seekers_, vacancies_), deal);
      it.has_won = rank < vacancies_;
      if (it.has_won) it.place = lattice_->free_cell(rank);
    }
    if (it.has_won) jumps.make(it.lane, it.place);
  }
}

void Actions::record_deaths(std::size_t job) {
  const OrganismBlock& block = blocks_[job].organisms();
  const Requests& own = requests_[job];
  Journal& journal = journals_[job];
  journal.dying = own.dying;
  journal.dying.insert_all(own.killed);
  journal.dying.for_each([&](std::size_t lane) {
    const EntityId hunter = own.killed.contains(lane) ? own.hunters[lane] : no_entity;
    journal.events.record(EventGroup::deaths, {.type = EventType::organism_died,
                                               .cause = hunter == no_entity ? Cause::rule : Cause::predation,
                                               .organism = block.id[lane],
                                               .position = block.positions()[lane],
                                               .hunter = hunter});
  });
}

void Actions::find_children(std::size_t job) {
  std::vector<Request>& requests = requests_[job].spawns;
  std::vector<reproduction::Candidate>& children = children_[job].list;
  const bool is_crowded = (crowded_ >> blocks_[job].population->index & 1) != 0;
  children.clear();
  std::size_t handed_on = block_capacity;  // The last lane whose cell a child has got.
  for (std::size_t i = 0; i < requests.size(); ++i) {
    Request& it = requests[i];
    if (it.needs_parents_cell &&
        (journals_[job].dying.contains(it.lane) || blocks_[job].organisms().positions()[it.lane] != it.place))
      it.has_won = std::exchange(handed_on, it.lane) != it.lane;
    if (std::exchange(it.has_won, false))
      children.push_back({is_crowded ? dice_.with(Kind::spawn, it.site, it.claimant).bits() : 0, i});
  }
  // No ties: a priority has 64 bits.
  if (is_crowded) std::ranges::sort(children, std::greater{}, &reproduction::Candidate::priority);
}

// Children get their ids and rows in the order of their parents. Those who die in this stage leave them room.
std::size_t Actions::plan_births() {
  EntityId& next_id = life_.totals.next_id;
  for (std::size_t first = 0, end = 0; has(Kind::spawn) && first < blocks_.size(); first = end) {
    const Population& parents = *blocks_[first].population;
    std::uint64_t room = *parents.rules.organisms.max_count;
    for (; end < blocks_.size() && blocks_[end].population->index == parents.index; ++end)
      room -= blocks_[end].organisms().count - journals_[end].deaths();
    const std::size_t births = reproduction::grant(std::span(children_).subspan(first, end - first), room);
    if (births == 0) continue;

    OrganismStore& nursery = life_.nursery_of(parents.index)->organisms;
    RowRef row = nursery.extend(births);
    for (std::size_t job = first; job < end; ++job) {
      requests_[job].first_child_id = std::exchange(next_id, next_id + children_[job].granted);
      requests_[job].first_child_row = std::exchange(row, nursery.after(row, children_[job].granted));
    }
  }
  return blocks_.size();
}

void Actions::give_birth(std::size_t job) {
  Requests& own = requests_[job];
  const SpeciesBlock& block = blocks_[job];
  if (!own.spawns.empty()) {
    const OrganismStore& nursery = life_.nursery_of(block.population->index)->organisms;
    for (std::size_t i = 0; const reproduction::Candidate& child : reproduction::parents(children_[job])) {
      own.spawns[child.lane].has_won = true;
      bear(job, own.spawns[child.lane], nursery.after(own.first_child_row, i), own.first_child_id + i);
      ++i;
    }
  }
  double* const won = outcomes_of(job);
  if (won == nullptr) return;
  for (const auto* list : {&own.claims, &own.spawns, &own.moves}) {
    for (const Request& it : *list) {
      if (own.last_sites[it.lane] == it.site) won[it.lane] = it.has_won ? 1 : 0;
    }
  }
}

double* Actions::outcomes_of(std::size_t job) const {
  const auto& stages = blocks_[job].population->code.stages;
  const bool is_read =
      stage_ + 1 < stages.size() && std::ranges::count(stages[stage_ + 1].variables_read, variables::won) > 0;
  return is_read ? variables::column_of(blocks_[job], variables::won) : nullptr;
}

void Actions::bear(std::size_t job, const Request& request, RowRef row, EntityId id) {
  const heredity::Individual parent{*blocks_[job].population, {blocks_[job].index, request.lane}};
  const heredity::Individual child{*life_.nursery_of(parent.population.index), row};
  const SpeciesBlock cradle{&child.population, row.block};
  const Rules& rules = cradle.rules();

  OrganismRow values = blocks_[job].organisms().at(request.lane);
  values.id = id;
  values.x = request.place.x;
  values.y = request.place.y;
  values.vx = values.vy = values.age = 0;
  ++values.generation;
  cradle.organisms().set(row.lane, values);

  const language::Action& spawn = parent.population.code.stages[stage_].actions[request.site];
  const auto arguments = std::span(requests_[job].arguments).subspan(request.first_argument, spawn.arguments);
  std::optional<heredity::Individual> mate;
  if (arguments.size() > spawn.named.size()) {
    const Neighborhood::Location it = neighborhood_.locate(arguments.back());
    mate.emplace(heredity::Individual{*it.block.population, {it.block.index, it.lane}});
  }
  heredity::pass_on(parent, mate ? *mate : parent, child);
  for (std::size_t i = 0; i < spawn.named.size(); ++i) {
    const std::uint32_t variable = spawn.named[i];
    if (variable != variables::x && variable != variables::y)
      variables::assign(rules, variable, arguments.subspan(i, 1),
                        variables::column_of(cradle, variable) + row.lane);
  }
  double& energy = cradle.organisms().energy[row.lane];
  energy = std::max(energy, 0.0);
  journals_[job].ledger.given += rules.quanta.in(energy);

  const Ancestry ancestry{request.claimant, parent.population.organisms.ancestry(parent.row).founder,
                          life_.clock.tick, mate ? mate->id() : no_entity};
  child.population.organisms.set_ancestry(row, ancestry);
  journals_[job].events.record(EventGroup::births, {.type = EventType::organism_born,
                                                    .organism = id,
                                                    .parent = ancestry.parent,
                                                    .position = request.place,
                                                    .mate = ancestry.mate});
}

}  // namespace loam
