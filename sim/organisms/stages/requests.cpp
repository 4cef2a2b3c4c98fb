// Actions, up to who wins.

#include "sim/organisms/stages/actions.hpp"
#include "sim/organisms/stores/variables.hpp"
#include "sim/organisms/stores/winners.hpp"

namespace loam {
namespace {

constexpr auto is_a_move = is_one_of(Calls::Kind::move_to, Calls::Kind::move_to_vacancy);

}  // namespace

Actions::Actions(Life& life, std::size_t stage, const Neighborhood& neighborhood, Journals& journals)
    : life_(life), stage_(stage), neighborhood_(neighborhood), journals_(journals) {
  for (const Population& population : life.populations) {
    if (stage >= population.code.stages.size()) continue;
    for (const language::Action& it : population.code.stages[stage].actions) {
      kinds_ |= 1U << static_cast<unsigned>(it.kind);
      if (population.species.exclusive && (is_a_move(it.kind) || it.kind == Kind::spawn) && !lattice_)
        lattice_.emplace(life.rules.width, life.rules.height);
    }
  }
}

void Actions::begin(std::span<const SpeciesBlock> blocks) {
  constexpr std::size_t blocks_per_band = 2;
  blocks_ = blocks;
  dice_ = life_.rules.dice(LifePurpose::action, life_.clock.tick).with(stage_);
  band_count_ = std::min(blocks.size() / blocks_per_band + 1, most_bands);
  make_room_for(requests_, blocks.size());
  make_room_for(children_, blocks.size());
  make_room_for(bands_, band_count_);
  partition_.prepare(blocks.size(), band_count_);
}

void Actions::clear_cells(std::size_t stripe) {
  lattice_->clear(stripe);
  const Habitat* habitat = life_.habitat();
  if (habitat && has(Kind::move_to_vacancy))
    lattice_->take_walls(stripe, [&](Point it) { return habitat->at(it).blocks; });
}

void Actions::take_cells(std::size_t job) {
  if (!lattice_ || !blocks_[job].population->species.exclusive) return;
  const Positions positions = blocks_[job].organisms().positions();
  const bool is_shared = life_.executor.can_share();
  for (std::size_t lane = 0; lane < positions.count; ++lane) {
    if (is_shared) {
      lattice_->take_atomically(positions[lane]);
    } else {
      lattice_->take(positions[lane]);
    }
  }
}

Actions::Target Actions::cell_at(Target::What what, Point point) const {
  const Point center = Occupancy::center_at(point, life_.rules.space());
  return {what, static_cast<std::int64_t>(center.y), static_cast<std::int64_t>(center.x)};
}

void Actions::ask_for_room(Request& request, const SpeciesBlock& block, Point wanted) const {
  const std::optional<Point> place = life_.landing_at(wanted, block.population->species);
  if (!place) return;
  if (!block.population->species.exclusive) {
    request.place = *place;
    request.has_won = true;
    return;
  }
  const Point center = Occupancy::center_at(*place, life_.rules.space());
  request.needs_parents_cell = request.kind == Kind::spawn && center == request.place;
  request.place = center;
  if (!lattice_->is_taken(center)) request.target = cell_at(Target::What::room, center);
}

Actions::Target Actions::target_of_put(Point own, Point wanted) const {
  const auto touches = [](double one, double other) {
    return std::abs(std::floor(one) - std::floor(other)) <= 1;
  };
  const bool is_in_reach = life_.contains(wanted) && touches(wanted.x, own.x) && touches(wanted.y, own.y);
  return is_in_reach ? cell_at(Target::What::matter, wanted) : Target{};
}

Actions::Request Actions::request_for(std::size_t job, const Calls::Call& call) const {
  const OrganismBlock& block = blocks_[job].organisms();
  return {.claimant = block.id[call.lane],
          .place = block.positions()[call.lane],
          .lane = static_cast<std::uint16_t>(call.lane),
          .site = static_cast<std::uint8_t>(call.site),
          .kind = call.action.kind};
}

// `won` is of each lane's last call. One that cannot fail has won, and the others may do so later.
void Actions::presume_outcomes(std::size_t job, const Calls& calls) {
  double* const won = outcomes_of(job);
  if (won == nullptr) return;
  std::vector<std::uint8_t>& sites = requests_[job].last_sites;
  sites.resize(blocks_[job].organisms().count);
  calls.for_each_last([](Kind /*any*/) { return true; },
                      [&](const Calls::Call& call) {
                        sites[call.lane] = static_cast<std::uint8_t>(call.site);
                        won[call.lane] = is_one_of(Kind::die, Kind::emit)(call.action.kind) ? 1 : 0;
                      });
}

void Actions::ask_for_claims(std::size_t job, const Calls& calls) {
  calls.for_each(is_one_of(Kind::claim, Kind::kill, Kind::put), [&](const Calls::Call& call) {
    Request& it = requests_[job].claims.emplace_back(request_for(job, call));
    if (it.kind == Kind::claim) {
      it.target = cell_at(Target::What::claim, it.place);
    } else if (it.kind == Kind::kill) {
      const Neighborhood::Location victim = neighborhood_.locate(call[0]);
      it.target = {Target::What::victim, static_cast<std::int64_t>(victim.job),
                   static_cast<std::int64_t>(victim.lane)};
    } else {
      it.target = target_of_put(it.place, call.action.arguments > 1 ? Point{call[1], call[2]} : it.place);
      it.material = life_.habitat()->materials().number_of(static_cast<std::uint8_t>(call[0]));
    }
  });
}

void Actions::ask_for_children(std::size_t job, const Calls& calls) {
  Requests& own = requests_[job];
  calls.for_each(is_one_of(Kind::spawn), [&](const Calls::Call& call) {
    Request& it = own.spawns.emplace_back(request_for(job, call));
    it.first_argument = static_cast<std::uint32_t>(own.arguments.size());
    for (std::size_t i = 0; i < call.action.arguments; ++i) own.arguments.push_back(call[i]);
    Point wanted = it.place;
    for (std::size_t i = 0; i < call.action.named.size(); ++i) {
      if (call.action.named[i] == variables::x) wanted.x = call[i];
      if (call.action.named[i] == variables::y) wanted.y = call[i];
    }
    ask_for_room(it, blocks_[job], wanted);
  });
}

void Actions::ask_for_moves(std::size_t job, const Calls& calls) {
  Requests& own = requests_[job];
  calls.for_each_last(is_a_move, [&](const Calls::Call& call) {
    Request& it = own.moves.emplace_back(request_for(job, call));
    if (it.kind == Kind::move_to) ask_for_room(it, blocks_[job], {call[0], call[1]});
    if (it.kind == Kind::move_to_vacancy) ++own.seekers;
  });
}

// The others see where each stood, so off the lattice nobody need wait.
void Actions::move_at_once(std::size_t job, const Calls& calls) {
  const Species& species = blocks_[job].population->species;
  const Jumps jumps = jumps_of(job);
  double* const won = outcomes_of(job);
  calls.for_each_last(is_a_move, [&](const Calls::Call& call) {
    const std::optional<Point> place = life_.landing_at({call[0], call[1]}, species);
    if (!place) return;
    jumps.make(call.lane, *place);
    if (won != nullptr && requests_[job].last_sites[call.lane] == call.site) won[call.lane] = 1;
  });
}

void Actions::ask(std::size_t job, const Calls& calls) {
  static_assert(language::most_actions * block_capacity <= 0xffff,
                "a block counts its requests and events in 16 bits");
  Requests& own = requests_[job];
  for (auto* list : {&own.claims, &own.spawns, &own.moves}) list->clear();
  own.arguments.clear();
  own.seekers = 0;
  own.dying = calls.callers(is_one_of(Kind::die));
  own.killed = {};
  if (has(Kind::kill)) own.hunters.resize(blocks_[job].organisms().count);
  presume_outcomes(job, calls);
  ask_for_claims(job, calls);
  ask_for_children(job, calls);
  if (blocks_[job].population->species.exclusive) {
    ask_for_moves(job, calls);
  } else {
    move_at_once(job, calls);
  }
  send_contested(job);
}

void Actions::send_contested(std::size_t job) {
  Requests& own = requests_[job];
  own.contested.clear();
  own.bands.clear();
  for (auto* list : {&own.claims, &own.spawns, &own.moves}) {
    for (Request& it : *list) {
      if (it.target.what == Target::What::nothing) continue;
      own.contested.push_back(&it);
      own.bands.push_back(static_cast<std::uint8_t>(band_of(it.target)));
    }
  }
  partition_.send(job, own.bands,
                  [&](std::size_t i, std::uint16_t /*place*/, Request*& sent) { sent = own.contested[i]; });
}

// One job has all cells of a chunk, and one all victims in a block.
std::size_t Actions::band_of(const Target& target) const {
  if (target.what == Target::What::matter)
    return static_cast<std::size_t>(target.major / chunk_side) * band_count_ /
           life_.habitat()->cells().chunk_rows();
  const auto key = static_cast<std::uint32_t>(target.major * 0x10001 +
                                              (target.what == Target::What::victim ? 0 : target.minor / 512));
  const std::uint32_t hash = key * 0x9e3779b9U;
  return hash * band_count_ >> 32;
}

std::size_t Actions::plan_contests() {
  const auto competes = [](const Requests& it) { return !it.contested.empty(); };
  return std::ranges::any_of(std::span(requests_).first(blocks_.size()), competes) ? band_count_ : 0;
}

// For one target, different ids have different priorities.
std::uint64_t Actions::priority_of(const Request& request) const {
  const Target& it = request.target;
  const EntityId victim = it.what == Target::What::victim ? blocks_[it.major].organisms().id[it.minor] : 0;
  return (it.what == Target::What::victim ? dice_.with(it.what, victim)
                                          : dice_.with(it.what, it.major, it.minor))
      .with(request.claimant)
      .bits();
}

void Actions::settle(std::size_t band) {
  Band& own = bands_[band];
  own.requests.clear();
  partition_.for_each_in(
      band, [&](std::size_t /*sender*/, Request* it) { prefetch_line(own.requests.emplace_back(it)); });
  // Of an organism's own requests for one target, the later wins.
  mark_winners(
      own.requests, own.leaders,
      [](const Request& it) { return Dice(it.target.major).with(it.target.minor).bits(); },
      [&](const Request& it, const Request& leader) {
        return std::pair(priority_of(it), it.site) > std::pair(priority_of(leader), leader.site);
      });
  for (const Request* it : own.requests) {
    if (it->has_won) award(*it, own);
  }
}

void Actions::award(const Request& request, Band& band) {
  const auto [what, major, minor] = request.target;
  if (what == Target::What::victim) {
    requests_[major].killed.insert(minor);
    requests_[major].hunters[minor] = request.claimant;
  }
  if (what == Target::What::room) lattice_->take_atomically(request.place);
  if (what != Target::What::matter) return;
  const CellCoord cell{static_cast<int>(minor), static_cast<int>(major)};
  Habitat& habitat = *life_.habitat();
  if (habitat.cells()[cell] == request.material) return;
  band.replaced.emplace_back(habitat.cells()[cell], request.material);
  habitat.put(cell, request.material);
}

std::uint64_t Actions::held_bytes() const {
  std::uint64_t bytes = partition_.held_bytes() + resident_bytes_of(requests_, children_, bands_) +
                        (lattice_ ? lattice_->held_bytes() : 0);
  for (const Requests& it : requests_)
    bytes += resident_bytes_of(it.claims, it.spawns, it.moves, it.arguments, it.last_sites, it.contested,
                               it.bands, it.hunters);
  for (const reproduction::Candidates& it : children_) bytes += resident_bytes_of(it.list);
  for (const Band& it : bands_) bytes += resident_bytes_of(it.requests, it.leaders, it.replaced);
  return bytes;
}

}  // namespace loam
