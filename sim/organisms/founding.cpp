// What comes into the organism layer from outside, or is changed from there: its founders, and edits.

#include <fmt/format.h>

#include <cmath>

#include "core/exact_math.hpp"
#include "loam/error.hpp"
#include "sim/organisms/starter.hpp"
#include "sim/organisms/systems/heredity.hpp"

namespace loam {
namespace {

// The parts of a region that lie in habitable cells.
std::vector<Region> room_in(const Region& region, const Habitat& habitat) {
  const double right = std::min<double>(region.x + region.width, habitat.cells().width());
  const double top = std::min<double>(region.y + region.height, habitat.cells().height());
  std::vector<Region> parts;
  for (auto y = static_cast<int>(region.y); y < top; ++y) {
    for (auto x = static_cast<int>(region.x); x < right; ++x) {
      if (!habitat.at(CellCoord{x, y}).is_habitable()) continue;
      const Point low{std::max<double>(x, region.x), std::max<double>(y, region.y)};
      parts.push_back({low.x, low.y, std::min(x + 1.0, right) - low.x, std::min(y + 1.0, top) - low.y});
    }
  }
  return parts;
}

// The centers of the cells that touch a region, and that an exclusive founder may take.
std::vector<Point> free_cells_in(const Region& region, const Population& population, const Life& life,
                                 const Starter& starter) {
  std::vector<Point> cells;
  for (auto y = static_cast<int>(region.y); y < std::min(region.y + region.height, life.rules.height); ++y) {
    for (auto x = static_cast<int>(region.x); x < std::min(region.x + region.width, life.rules.width); ++x) {
      const Point center = Habitat::center_of({x, y});
      if (life.has_room_at(center) && !starter.is_taken(population, center)) cells.push_back(center);
    }
  }
  if (!cells.empty()) return cells;
  throw InputError(
      fmt::format("species.{}.initial_count: only {} of its founders find a free cell; species take theirs "
                  "in the order of the file",
                  population.species.name, population.organisms.size()));
}

}  // namespace

void Life::populate() {
  std::uint64_t entities = rules.resources.initial_count;
  for (const Population& it : populations) entities += it.rules.organisms.initial_count;
  if (habitat_ && habitat_->room() == 0 && entities > 0)
    throw InputError("organisms and food have no room: every cell is solid, powder or harmful");
  totals.environment_stream = RandomStream::named(rules.seed, "environment");
  totals.world_stream = RandomStream::named(rules.seed, "world");
  log.expect(entities);

  food.store.reserve(rules.resources.initial_count, executor);
  for (std::uint64_t i = 0; i < rules.resources.initial_count; ++i)
    append_resource(place_anywhere(totals.environment_stream));
  Starter starter(*this);
  for (Population& it : populations) place_founders(it, starter);
  note_extinction();
  index_food(0);
}

Point Life::place_anywhere(RandomStream& stream) {
  const std::optional<Point> place = try_places_in(nullptr, stream);
  return place ? *place : habitat_->pick_place(stream.draw());
}

void Life::place_founders(Population& population, Starter& starter) {
  const std::optional<Region>& region = population.species.region;
  RandomStream& stream = totals.world_stream;
  std::vector<Region> room;  // Only listed once drawing at random has failed.
  const auto draw_place = [&] {
    if (!region) return place_anywhere(stream);
    if (room.empty()) {
      if (const auto place = try_places_in(&*region, stream)) return *place;
      room = room_in(*region, *habitat_);
    }
    if (room.empty()) {
      throw InputError(fmt::format(
          "species.{}.region: its founders have no room: every cell there is solid, powder or harmful",
          population.species.name));
    }
    const Region& part = room[static_cast<std::size_t>(stream.draw() * static_cast<double>(room.size()))];
    return Point{part.x + part.width / 2, part.y + part.height / 2};
  };

  std::vector<Point> free_cells;  // Likewise.
  const auto draw_free_place = [&] {
    constexpr int tries = 64;
    for (int attempt = 0; attempt < tries && free_cells.empty(); ++attempt) {
      if (const Point place = draw_place(); !starter.is_taken(population, place)) return place;
    }
    for (;;) {
      if (free_cells.empty())
        free_cells = free_cells_in(region.value_or(Region{0, 0, rules.width, rules.height}), population,
                                   *this, starter);
      const Point place = std::exchange(
          free_cells[static_cast<std::size_t>(stream.draw() * static_cast<double>(free_cells.size()))],
          free_cells.back());
      free_cells.pop_back();
      if (!starter.is_taken(population, place)) return place;
    }
  };

  population.organisms.reserve(population.rules.organisms.initial_count, executor);
  OrganismRow founder = population.founder();
  for (std::uint64_t i = 0; i < population.rules.organisms.initial_count; ++i) {
    const Point place = draw_free_place();
    founder.id = totals.next_id;
    founder.x = place.x;
    founder.y = place.y;
    founder.heading = exact::wrap(stream.draw() * exact::two_pi);
    add_founder(starter.ready(population, founder, draw_free_place));
  }
}

void Life::record_edit(Population& population, Event event) {
  event.species = population.index;
  if (has_species_) count_event(event, population.totals.metrics);
  log.record(event);
}

void Life::add_founder(const Founder& newcomer, std::span<const double> genes) {
  const OrganismRow& founder = newcomer.row;
  Population& population = populations[founder.species];
  ++edits_;
  ++totals.next_id;
  const RowRef ref = population.admit(founder);
  for (std::size_t i = 0; i < population.code.stored.size(); ++i)
    population.organisms.states(ref.block)[i][ref.lane] = i < newcomer.state.size() ? newcomer.state[i] : 0;
  population.organisms.set_ancestry(ref, {.founder = founder.id, .born = clock.tick});
  if (genes.empty()) {
    heredity::draw_genes(population, ref);
  } else {
    heredity::give_genes(population, ref, genes);
  }
  if (has_species_) ++population.totals.founders;
  totals.extinction_tick.reset();
  totals.ledger.founded += rules.quanta.in(founder.energy);
  record_edit(population,
              {.type = EventType::organism_born, .organism = founder.id, .position = {founder.x, founder.y}});
}

void Life::add_resources(std::span<const Point> positions) {
  const Slot first = food.store.end();
  for (const Point position : positions) append_resource(position);
  index_food(first);
}

void Life::append_resource(Point position) {
  const Slot slot = food.store.append(
      {.id = totals.next_id++, .x = position.x, .y = position.y, .remaining = rules.resources.energy_value});
  log.record({.type = EventType::resource_spawned, .resource = food.store.id(slot), .position = position});
}

void Life::remove_resources(std::span<const Slot> slots) {
  food.unindex(slots);
  for (const Slot slot : slots) {
    food.store.remove(slot);
    log.record({.type = EventType::resource_lost,
                .cause = Cause::edit,
                .resource = food.store.id(slot),
                .position = food.store.position(slot)});
  }
}

void Life::remove(Population& population, std::span<const RowRef> refs) {
  ++edits_;
  OrganismStore& store = population.organisms;
  LaneSet lanes;
  for (std::size_t i = 0; i < refs.size(); ++i) {
    const auto [block, lane] = refs[i];
    const OrganismRow it = store.blocks()[block].at(lane);
    totals.ledger.lost += rules.quanta.in(it.energy);
    record_edit(population, {.type = EventType::organism_died,
                             .cause = Cause::edit,
                             .organism = it.id,
                             .position = {it.x, it.y}});
    lanes.insert(lane);
    if (i + 1 == refs.size() || refs[i + 1].block != block) store.remove(block, std::exchange(lanes, {}));
  }
  store.note_removed(refs.size());
  for (std::size_t job = 0, jobs = store.plan_packing(); job < jobs; ++job) store.pack_block(job);
  store.finish_packing();
  note_extinction();
}

void Life::set_energy(Population& population, RowRef ref, double energy) {
  ++edits_;
  OrganismBlock& block = population.organisms.blocks()[ref.block];
  const double previous = std::exchange(block.energy[ref.lane], energy);
  totals.ledger.book_change(rules.quanta, previous, energy);
  if (!rules.verbose()) return;
  record_edit(population, {.type = EventType::energy_changed,
                           .cause = Cause::edit,
                           .organism = block.id[ref.lane],
                           .previous = previous,
                           .current = energy});
}

}  // namespace loam
