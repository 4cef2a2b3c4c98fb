#include "sim/evo/meals.hpp"

#include <algorithm>

#include "loam/error.hpp"
#include "sim/organisms/systems/metabolism.hpp"

namespace loam::evo {
namespace {

constexpr Slot undecided = no_slot - 1;  // Every real slot is below it.

// A rank is a block and a place in its list, inverted, so that a lower id ranks higher and 0 is nobody.
constexpr std::size_t ranks_per_block = 1024;

}  // namespace

void Meals::plan() {
  blocks_ = life_.populations.front().organisms.blocks().size();
  if (blocks_ > ~0U / ranks_per_block) throw SimulationError("the organism store is full");
  make_room_for(notes_, blocks_);
  holders_.resize(life_.food.store.end());
}

Point Meals::place_of(std::size_t block, const Claim& claim) const {
  return life_.populations.front().organisms.blocks()[block].positions()[claim.lane];
}

// Perception has just checked every cached target, so few organisms need a search.
void Meals::claim(const SpeciesBlock& block) {
  const Positions positions = block.organisms().positions();
  const TargetCache& cache = block.organisms().targets;
  const double reach = life_.rules.reach;
  std::vector<Claim>& claims = notes_[block.index].claims;
  claims.clear();
  food_kernels_.may_reach(block.organisms(), reach, block.traits().speed, {life_.rules.space(), 0})
      .for_each([&](std::size_t lane) {
        const bool is_alone = cache.clearance[lane] > reach;
        Slot slot = squared_distance(positions[lane], cache.food_at(lane)) <= reach * reach ? cache.food[lane]
                                                                                            : no_slot;
        if (!is_alone && !cache.is_nearest(lane, positions[lane]))
          slot = life_.food_search().nearest(positions[lane], reach);
        if (slot == no_slot) return;
        claims.push_back({slot, static_cast<std::uint16_t>(lane), is_alone});
        prefetch_line(&holders_[slot]);
      });
  contest(block.index);
}

// Returns the rank that has lost by it, or 0.
std::uint32_t Meals::outrank(Slot slot, std::uint32_t rank) {
  const std::atomic_ref holder(holders_[slot]);
  std::uint32_t rival = holder.load(std::memory_order_relaxed);
  while (rank > rival && !holder.compare_exchange_weak(rival, rank, std::memory_order_acq_rel)) {
  }
  return std::min(rank, rival);
}

Slot Meals::next_choice(Point from, std::uint32_t rank) {
  constexpr std::size_t most_passed_over = 100;
  if (is_crowded_.load(std::memory_order_relaxed)) return undecided;
  std::size_t passed_over = 0;
  const Slot found = life_.food_search().nearest(from, life_.rules.reach, [&](Slot other) {
    const bool can_win = std::atomic_ref(holders_[other]).load(std::memory_order_relaxed) < rank;
    passed_over += can_win ? 0 : 1;
    return can_win;
  });
  if (passed_over > most_passed_over) is_crowded_.store(true, std::memory_order_relaxed);
  return found;
}

void Meals::contest(std::size_t block) {
  const std::span<const Claim> own = notes_[block].claims;
  for (std::size_t i = 0; i < own.size(); ++i) {
    auto rank = ~static_cast<std::uint32_t>(block * ranks_per_block + i);
    for (Slot slot = own[i].slot; slot < undecided && (rank = outrank(slot, rank)) != 0;) {
      const std::size_t losers_block = ~rank / ranks_per_block;
      Claim& loser = notes_[losers_block].claims[~rank % ranks_per_block];
      slot = loser.slot = loser.is_only_choice ? no_slot : next_choice(place_of(losers_block, loser), rank);
    }
  }
}

// Food that a lower id has ever claimed gets eaten by a lower id. So a claim on food that is still there
// stands. Each meal is taken out of the next search's way.
void Meals::settle_if_crowded() {
  if (!is_crowded_.load(std::memory_order_relaxed)) return;
  is_crowded_ = false;
  Food& food = life_.food;
  std::size_t food_left = food.store.size();
  for (std::size_t block = 0; block < blocks_; ++block) {
    for (Claim& claim : notes_[block].claims) {
      if (claim.slot == undecided || (claim.slot != no_slot && !food.store.holds(claim.slot)))
        claim.slot =
            food_left == 0 ? no_slot : life_.food_search().nearest(place_of(block, claim), life_.rules.reach);
      if (claim.slot == no_slot) continue;
      food.grid.erase(claim.slot, food.store.position(claim.slot));
      food.store.remove_in_job(claim.slot);
      --food_left;
    }
  }
}

void Meals::eat(const SpeciesBlock& block, EnergyLedger& ledger, BlockEvents& events) {
  const OrganismBlock& it = block.organisms();
  Food& food = life_.food;
  auto& [claims, portions] = notes_[block.index];
  std::erase_if(claims, [](const Claim& claim) { return claim.slot == no_slot; });
  Column<Slot> slots;
  for (std::size_t i = 0; const Claim& claim : claims) {
    food.store.prefetch_row(slots[i++] = claim.slot);
    prefetch_line(&holders_[claim.slot]);
    prefetch_line(&it.id[claim.lane]);
    for (const double* column : {it.energy.data(), it.x.data(), it.y.data()})
      prefetch_line(column + claim.lane);
  }
  portions.clear();
  for (const Claim& claim : claims) {
    const double amount = food.store.columns().remaining[claim.slot];
    const metabolism::Meal meal{EventType::resource_consumed,
                                it.id[claim.lane],
                                food.store.id(claim.slot),
                                it.positions()[claim.lane],
                                amount,
                                amount};
    const double gained = metabolism::eat(block, claim.lane, meal, ledger, events);
    portions.push_back({gained, amount - gained});
    holders_[claim.slot] = 0;
  }
  food.unindex(std::span(slots).first(claims.size()));
  for (const Claim& claim : claims) food.store.remove_in_job(claim.slot);
}

void Meals::add_to_metrics() {
  constexpr std::size_t lookahead = 4;  // Each block's list lies somewhere else in memory.
  Metrics& metrics = life_.totals.metrics;
  double consumed = metrics.energy_consumed;
  double wasted = metrics.energy_wasted;
  for (std::size_t block = 0; block < blocks_; ++block) {
    const std::span<const Portion> later = notes_[std::min(block + lookahead, blocks_ - 1)].portions;
    for (std::size_t i = 0; i < later.size(); i += 64 / sizeof(Portion)) prefetch_line(&later[i]);
    for (const Portion& it : notes_[block].portions) {
      consumed += it.gained;
      wasted += it.wasted;
    }
    life_.food.store.note_removed(notes_[block].portions.size());
  }
  metrics.energy_consumed = consumed;
  metrics.energy_wasted = wasted;
}

std::uint64_t Meals::held_bytes() const {
  std::uint64_t bytes = resident_bytes_of(notes_, holders_);
  for (const Notes& it : notes_) bytes += resident_bytes_of(it.claims, it.portions);
  return bytes;
}

}  // namespace loam::evo
