#include "sim/organisms/systems/contests.hpp"

#include "sim/organisms/stores/winners.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace loam {

void Contests::plan(std::span<const SpeciesBlock> blocks, Dice priorities) {
  constexpr std::size_t blocks_per_band = 8;
  blocks_ = blocks;
  priorities_ = priorities;
  band_count_ = std::min(blocks.size() / blocks_per_band + 1, most_bands);
  make_room_for(claimants_, blocks.size());
  make_room_for(bands_, band_count_);
  partition_.prepare(blocks.size(), band_count_);
}

void Contests::open(std::size_t job, bool is_hunted) {
  Claimants& it = claimants_[job];
  for (const Claim& last : it.claims) prefetch_to_write(&last);
  it.claims.clear();
  it.quarries.clear();
  it.hunters.assign(is_hunted ? blocks_[job].organisms().count : 0, no_entity);
}

void Contests::claim(std::size_t job, std::size_t lane, ClaimTarget target, bool is_dig) {
  Claimants& it = claimants_[job];
  Claim& claim = it.claims.emplace_back();
  claim.target = target;
  claim.job = static_cast<std::uint32_t>(job);
  claim.lane = static_cast<std::uint16_t>(lane);
  claim.is_dig = is_dig;
  claim.claimant = id_of(job, lane);
  claim.position = blocks_[job].organisms().positions()[lane];
  if (target.kind != ClaimTarget::Kind::prey || it.hunters.empty()) return;
  it.quarries.resize(it.hunters.size());
  it.quarries[lane] = target;
}

// One job has all cells of a chunk, and all food of a line of the store's bitmap.
std::size_t Contests::band_of(ClaimTarget target) const {
  if (target.kind == ClaimTarget::Kind::cell)
    return target.as_cell().chunk().y * band_count_ / habitat_->cells().chunk_rows();
  const std::uint32_t key = target.kind == ClaimTarget::Kind::food ? target.item / 512 : target.group;
  const std::uint32_t hash = key * 0x9e3779b9U;
  return hash * band_count_ >> 32;
}

void Contests::close(std::size_t job) {
  std::vector<Claim>& claims = claimants_[job].claims;
  std::vector<std::uint8_t>& bands = claimants_[job].bands;
  bands.resize(claims.size());
  std::ranges::transform(claims, bands.begin(),
                         [&](const Claim& it) { return static_cast<std::uint8_t>(band_of(it.target)); });
  partition_.send(job, bands,
                  [&](std::size_t i, std::uint16_t /*place*/, Claim*& sent) { sent = &claims[i]; });
}

std::size_t Contests::plan_settling() const {
  const auto has_claims = [](const Claimants& it) { return !it.claims.empty(); };
  return std::ranges::any_of(std::span(claimants_).first(blocks_.size()), has_claims) ? band_count_ : 0;
}

// Of two who strike at each other, only the higher priority lands its blow.
bool Contests::is_outfought(const Claim& claim) const {
  if (claim.target.kind != ClaimTarget::Kind::prey) return false;
  const std::vector<ClaimTarget>& quarries = claimants_[claim.target.group].quarries;
  return !quarries.empty() && quarries[claim.target.item] == ClaimTarget::prey(claim.job, claim.lane) &&
         priority_of(id_of(claim.target.group, claim.target.item)) > priority_of(claim.claimant);
}

void Contests::settle(std::size_t band) {
  Band& it = bands_[band];
  it.claims.clear();
  partition_.for_each_in(
      band, [&](std::size_t /*sender*/, Claim* claim) { prefetch_line(it.claims.emplace_back(claim)); });
  for (const Claim* claim : it.claims) {
    if (claim->target.kind == ClaimTarget::Kind::food) food_.store.prefetch_row(claim->target.item);
  }
  std::erase_if(it.claims, [&](const Claim* claim) { return is_outfought(*claim); });
  // Different ids have different priorities. One who would both eat and dig a cell claims the meal first, and
  // eats it.
  mark_winners(
      it.claims, it.leaders,
      [](const Claim& claim) {
        return Dice(std::uint64_t{claim.target.group} << 32 | claim.target.item).bits();
      },
      [&](const Claim& claim, const Claim& leader) {
        return priority_of(claim.claimant) > priority_of(leader.claimant);
      });
  for (const Claim* claim : it.claims) {
    if (claim->target.kind == ClaimTarget::Kind::food)
      food_.grid.prefetch(food_.store.position(claim->target.item));
  }
  for (Claim* claim : it.claims) {
    if (claim->has_won) award(*claim, it);
  }
}

void Contests::award(Claim& claim, Band& band) {
  const auto [kind, group, item] = claim.target;
  switch (kind) {
    case ClaimTarget::Kind::food:
      claim.worth = food_.store.columns().remaining[item];
      claim.meal = food_.store.id(item);
      food_.store.remove_as_owner(item);
      food_.grid.erase(item, food_.store.position(item));
      ++band.food_eaten;
      break;
    case ClaimTarget::Kind::prey:
      claim.worth = std::max(blocks_[group].organisms().energy[item], 0.0);  // Rules may leave a debt.
      claim.meal = id_of(group, item);
      claimants_[group].hunters[item] = claim.claimant;
      break;
    case ClaimTarget::Kind::cell: {
      const CellCoord cell = claim.target.as_cell();
      claim.worth = claim.is_dig ? habitat_->at(cell).dig_cost : habitat_->at(cell).nutrition;
      claim.meal = no_entity;
      ++(claim.is_dig ? band.cells_dug : band.cells_eaten)[habitat_->cells()[cell]];
      band.has_cleared_cells = true;
      habitat_->put(cell, habitat_->materials().air());
    }
  }
}

void Contests::book() {
  for (Band& band : std::span(bands_).first(band_count_)) {
    food_.store.note_removed(std::exchange(band.food_eaten, 0));
    if (!std::exchange(band.has_cleared_cells, false)) continue;
    const Cell air = habitat_->materials().air();
    for (Cell material = 0; material < habitat_->materials().wall(); ++material) {
      if ((band.cells_eaten[material] | band.cells_dug[material]) == 0) continue;
      habitat_->book(&Account::eaten, material, air, std::exchange(band.cells_eaten[material], 0));
      habitat_->book(&Account::dug, material, air, std::exchange(band.cells_dug[material], 0));
    }
  }
}

std::uint64_t Contests::held_bytes() const {
  std::uint64_t bytes = partition_.held_bytes() + resident_bytes_of(claimants_, bands_);
  for (const Claimants& it : claimants_)
    bytes += resident_bytes_of(it.claims, it.bands, it.quarries, it.hunters);
  for (const Band& it : bands_) bytes += resident_bytes_of(it.claims, it.leaders);
  return bytes;
}

}  // namespace loam
