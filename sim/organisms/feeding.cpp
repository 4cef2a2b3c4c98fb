#include "sim/organisms/feeding.hpp"

#include "sim/organisms/senses/nearest.hpp"

namespace loam {
namespace {

// Beyond its radius, to a cell's center. So it reaches the cells that stop it.
constexpr double grazing_reach = 1.5;

EventType event_for(Prize::Kind kind) {
  switch (kind) {
    case Prize::Kind::food: return EventType::resource_consumed;
    case Prize::Kind::prey: return EventType::prey_consumed;
    case Prize::Kind::cell: break;
  }
  return EventType::cell_consumed;
}

}  // namespace

// The nearest meal so far of each organism that has one. Of two as near, it keeps the first.
class Feeding::Choices {
 public:
  void offer(std::size_t lane, Prize prize, Point offset) {
    if (lanes_.contains(lane) && squared_length(offset) >= distances_[lane]) return;
    lanes_.insert(lane);
    prizes_[lane] = prize;
    distances_[lane] = squared_length(offset);
  }

  void for_each(auto visit) const {
    lanes_.for_each([&](std::size_t lane) { visit(lane, prizes_[lane]); });
  }

 private:
  LaneSet lanes_;
  Column<Prize> prizes_;
  Column<double> distances_;
};

Feeding::Feeding(const Life& life, std::span<const Niche> niches, const Sensing& sensing, Contests& contests,
                 KernelChoice choice)
    : life_(life),
      niches_(niches),
      sensing_(sensing),
      contests_(contests),
      kernel_(choice.kernel),
      claim_food_(interaction::claim_food(choice)),
      nearest_cell_(cell_search::nearest(choice)) {}

void Feeding::claim(std::size_t job, const Troop& troop, std::span<const std::size_t> first_troops,
                    std::vector<interaction::Claim>& scratch) const {
  const Kinds& eats = niches_[troop.population->index].eats;
  Choices choices;
  if (eats.food && life_.food.store.size() > 0) reach_for_food(troop, scratch, choices);
  if (eats.cells) reach_for_cells(troop, choices);
  if (!eats.species.empty()) strike(troop, first_troops, choices);
  choices.for_each([&](std::size_t lane, Prize prize) { contests_.claim(job, lane, prize); });
}

void Feeding::reach_for_food(const Troop& troop, std::vector<interaction::Claim>& scratch,
                             Choices& choices) const {
  const Positions positions = troop.block().positions();
  const FoodSearch food = life_.food_search();
  const double reach = troop.rules().reach;
  claim_food_(food, reach, positions, troop.block().targets, scratch);
  for (const interaction::Claim& it : scratch) food.store.prefetch_position(it.slot);
  for (const interaction::Claim& it : scratch) {
    const Point at = food.store.position(it.slot);
    choices.offer(it.lane, Prize::food(it.slot), {at.x - positions.x[it.lane], at.y - positions.y[it.lane]});
  }
  const Space space = troop.rules().space();
  for (std::size_t lane = 0; space.wraps && lane < positions.count; ++lane) {
    food.for_each_over_an_edge(space, positions[lane], reach, [&](Slot slot, Point offset) {
      choices.offer(lane, Prize::food(slot), offset);
    });
  }
}

void Feeding::reach_for_cells(const Troop& troop, Choices& choices) const {
  const Positions positions = troop.block().positions();
  const SoughtCells& sought = *niches_[troop.population->index].eats.cells;
  const Dice lots = life_.lots();
  Column<double> reach;
  std::fill_n(reach.begin(), positions.count, troop.rules().organisms.radius + grazing_reach);
  Column<CellCoord> cells;
  nearest_cell_(sought, positions, reach, lots, cells).for_each([&](std::size_t lane) {
    choices.offer(lane, Prize::cell(cells[lane]), Habitat::offset_to(cells[lane], positions[lane]));
  });
}

void Feeding::strike(const Troop& troop, std::span<const std::size_t> first_troops, Choices& choices) const {
  const OrganismBlock& block = troop.block();
  const Population& hunters = *troop.population;
  const Dice luck = life_.rules.dice(LifePurpose::strike, life_.clock.tick);
  const Dice lots = life_.lots();
  for (std::size_t lane = 0; lane < block.count; ++lane) {
    if (!luck.with(block.id[lane]).chance(hunters.species.catch_chance)) continue;
    NearestOrganism nearest({block.positions()[lane], &hunters, {troop.index, lane}}, life_.habitat(), lots,
                            kernel_);
    for (const std::size_t prey : niches_[hunters.index].eats.species) {
      const PlaceIndex& index = sensing_.index_of(prey);
      nearest.look_among(index, hunters.rules.organisms.radius + index.population().rules.organisms.radius);
    }
    if (const Placed* victim = nearest.found())
      choices.offer(lane, Prize::prey(first_troops[nearest.population().index] + victim->block, victim->lane),
                    nearest.offset());
  }
}

std::uint64_t Feeding::eat(const Troop& troop, std::span<const Claim> wins, Chronicle& chronicle) {
  OrganismBlock& block = troop.block();
  const Rules& rules = troop.rules();
  std::uint64_t eaten = 0;
  for (const Claim& it : wins) {
    prefetch_line(&block.energy[it.lane]);
    prefetch_line(&block.id[it.lane]);
    prefetch_line(&block.x[it.lane]);
    prefetch_line(&block.y[it.lane]);
  }
  chronicle.open(Chapter::meals);
  for (const Claim& it : wins) {
    if (it.is_dig) continue;
    const Prize::Kind kind = it.prize.kind;
    const double edible =
        kind == Prize::Kind::prey ? it.worth * troop.population->species.efficiency : it.worth;
    const double before = block.energy[it.lane];
    const double gained = std::min(edible, std::max(0.0, rules.organisms.max_energy - before));
    block.energy[it.lane] = before + gained;
    eaten += rules.quanta.in(before + gained) - rules.quanta.in(before);
    chronicle.record({.type = event_for(kind),
                      .organism = block.id[it.lane],
                      .resource = it.meal,
                      .position = kind == Prize::Kind::cell ? Habitat::center_of(it.prize.as_cell())
                                                            : block.positions()[it.lane],
                      .amount = it.worth,
                      .gained = gained,
                      .wasted = it.worth - gained});
    if (!rules.verbose()) continue;
    chronicle.record({.type = EventType::energy_changed,
                      .cause = Cause::consumption,
                      .organism = block.id[it.lane],
                      .previous = before,
                      .current = before + gained});
  }
  return eaten;
}

}  // namespace loam
