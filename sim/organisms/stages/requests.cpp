// Actions, up to who wins.

#include "sim/organisms/stages/actions.hpp"
#include "sim/organisms/stores/winners.hpp"

namespace loam {
namespace {

bool is_a_move(language::Action::Kind kind) {
  return kind == Actions::Kind::move_to || kind == Actions::Kind::move_to_vacancy;
}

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
  for (std::size_t lane = 0; lane < positions.count; ++lane) lattice_->take(positions[lane]);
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

Actions::Request Actions::request_for(const SpeciesBlock& block, std::size_t lane,
                                      const language::Action& action, Runner::Outputs arguments) const {
  const Point own = block.organisms().positions()[lane];
  Request it{.claimant = block.organisms().id[lane],
             .place = own,
             .lane = static_cast<std::uint16_t>(lane),
             .kind = action.kind};
  const auto named_or = [&](std::uint32_t variable, double otherwise) {
    const auto found = std::ranges::find(action.named, variable);
    return found == action.named.end() ? otherwise : arguments[found - action.named.begin()][lane];
  };
  switch (action.kind) {
    case Kind::kill: {
      const Neighborhood::Location victim = neighborhood_.locate(arguments[0][lane]);
      it.target = {Target::What::victim, static_cast<std::int64_t>(victim.job),
                   static_cast<std::int64_t>(victim.lane)};
      break;
    }
    case Kind::claim: it.target = cell_at(Target::What::claim, own); break;
    case Kind::put: {
      const Point at = arguments.size() > 1 ? Point{arguments[1][lane], arguments[2][lane]} : own;
      const auto touches = [](double one, double other) {
        return std::abs(std::floor(one) - std::floor(other)) <= 1;
      };
      if (life_.contains(at) && touches(at.x, own.x) && touches(at.y, own.y))
        it.target = cell_at(Target::What::matter, at);
      it.material = life_.habitat()->materials().number_of(static_cast<std::uint8_t>(arguments[0][lane]));
      break;
    }
    case Kind::move_to: ask_for_room(it, block, {arguments[0][lane], arguments[1][lane]}); break;
    case Kind::spawn:
      ask_for_room(it, block, {named_or(variables::x, own.x), named_or(variables::y, own.y)});
      break;
    case Kind::emit:
    case Kind::die: it.has_won = true; break;
    case Kind::move_to_vacancy:
    case Kind::report: break;
  }
  return it;
}

void Actions::ask(std::size_t job, const language::Program* program, Runner::Outputs outputs) {
  static_assert(language::most_actions * block_capacity <= 0xffff,
                "a block counts its requests and events in 16 bits");
  const SpeciesBlock& block = blocks_[job];
  Requests& own = requests_[job];
  own.program = program;
  own.list.clear();
  own.arguments.clear();
  own.seekers = own.children = 0;
  own.hunters.assign(has(Kind::kill) ? block.organisms().count : 0, no_entity);

  const auto actions = program ? std::span(program->actions) : std::span<const language::Action>();
  for (std::size_t lane = 0; !actions.empty() && lane < block.organisms().count; ++lane) {
    const auto is_made = [&](const language::Action& it) { return outputs[it.first_output][lane] != 0; };
    for (std::size_t site = 0; site < actions.size(); ++site) {
      const language::Action& action = actions[site];
      if (!is_made(action)) continue;
      // Only its last move counts.
      if (is_a_move(action.kind) && std::ranges::any_of(actions.subspan(site + 1), [&](const auto& it) {
            return is_a_move(it.kind) && is_made(it);
          }))
        continue;
      const Runner::Outputs arguments = outputs.subspan(action.first_output + 1, action.arguments);
      Request& request = own.list.emplace_back(request_for(block, lane, action, arguments));
      request.site = static_cast<std::uint8_t>(site);
      own.seekers += action.kind == Kind::move_to_vacancy ? 1 : 0;
      if (action.kind != Kind::spawn) continue;
      ++own.children;
      request.first_argument = static_cast<std::uint32_t>(own.arguments.size());
      for (const double* column : arguments) own.arguments.push_back(column[lane]);
    }
  }

  own.contested.clear();
  own.bands.clear();
  for (Request& it : own.list) {
    if (it.target.what == Target::What::nothing) continue;
    own.contested.push_back(&it);
    own.bands.push_back(static_cast<std::uint8_t>(band_of(it.target)));
  }
  partition_.send(job, own.bands,
                  [&](std::size_t i, std::uint16_t /*place*/, Request*& sent) { sent = own.contested[i]; });
}

// One job has all cells of a chunk.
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
      [&](const Request& it, const Request& leader) { return priority_of(it) >= priority_of(leader); });
  for (const Request* it : own.requests) {
    if (it->has_won) award(*it, own);
  }
}

void Actions::award(const Request& request, Band& band) {
  const auto [what, major, minor] = request.target;
  if (what == Target::What::victim) requests_[major].hunters[minor] = request.claimant;
  if (what == Target::What::room) lattice_->take(request.place);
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
    bytes += resident_bytes_of(it.list, it.arguments, it.contested, it.bands, it.hunters);
  for (const reproduction::Candidates& it : children_) bytes += resident_bytes_of(it.list);
  for (const Band& it : bands_) bytes += resident_bytes_of(it.requests, it.leaders, it.replaced);
  return bytes;
}

}  // namespace loam
