#include "sim/organisms/systems/contests.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

namespace loam {

void Contests::plan(std::span<const Troop> troops, Dice lots) {
  constexpr std::size_t troops_per_band = 8;
  troops_ = troops;
  lots_ = lots;
  band_count_ = std::min(troops.size() / troops_per_band + 1, most_bands);
  make_room_for(desks_, troops.size());
  make_room_for(bands_, band_count_);
  post_.prepare(troops.size(), band_count_);
}

void Contests::open(std::size_t troop, bool is_hunted) {
  Desk& desk = desks_[troop];
  const std::size_t at_risk = is_hunted ? troops_[troop].block().count : 0;
  desk.claims.clear();
  desk.bands.clear();
  desk.quarries.clear();
  desk.hunters.assign(at_risk, no_entity);
}

std::size_t Contests::band_of(Prize prize) const {
  if (prize.kind == Prize::Kind::cell)
    return prize.as_cell().chunk().y * band_count_ / habitat_->cells().chunk_rows();
  const double y = prize.kind == Prize::Kind::food ? food_.store.position(prize.item).y
                                                   : troops_[prize.group].block().y[prize.item];
  return std::min(static_cast<std::size_t>(y / height_ * static_cast<double>(band_count_)), band_count_ - 1);
}

void Contests::claim(std::size_t troop, std::size_t lane, Prize prize, bool is_dig) {
  Desk& desk = desks_[troop];
  desk.claims.push_back({prize, static_cast<std::uint32_t>(troop), lots_.with(id_of(troop, lane)).bits(),
                         static_cast<std::uint16_t>(lane), is_dig});
  desk.bands.push_back(static_cast<std::uint8_t>(band_of(prize)));
  if (prize.kind != Prize::Kind::prey || desk.hunters.empty()) return;
  desk.quarries.resize(desk.hunters.size());
  desk.quarries[lane] = prize;
}

void Contests::close(std::size_t troop) {
  const Desk& desk = desks_[troop];
  post_.send(troop, desk.bands,
             [&](std::size_t i, std::uint16_t /*place*/, Claim& sent) { sent = desk.claims[i]; });
}

std::size_t Contests::plan_settling() const {
  const auto has_claims = [](const Desk& desk) { return !desk.claims.empty(); };
  return std::ranges::any_of(std::span(desks_).first(troops_.size()), has_claims) ? band_count_ : 0;
}

// Of two who strike at each other, only the higher lot lands its blow.
bool Contests::is_outfought(const Claim& claim) const {
  if (claim.prize.kind != Prize::Kind::prey) return false;
  const std::vector<Prize>& quarries = desks_[claim.prize.group].quarries;
  return !quarries.empty() && quarries[claim.prize.item] == Prize::prey(claim.troop, claim.lane) &&
         lots_.with(id_of(claim.prize.group, claim.prize.item)).bits() > claim.lot;
}

void Contests::settle(std::size_t band) {
  Band& it = bands_[band];
  post_.collect(band, it.claims);
  for (const Claim* claim : it.claims) {
    if (claim->prize.kind == Prize::Kind::food) food_.store.prefetch_row(claim->prize.item);
  }
  std::erase_if(it.claims, [&](const Claim* claim) { return is_outfought(*claim); });
  // No ties: different ids have different lots. One who would both eat and dig a cell eats it.
  std::ranges::sort(it.claims, {},
                    [](const Claim* claim) { return std::tuple(claim->prize, ~claim->lot, claim->is_dig); });
  for (const Claim* claim : it.claims) {
    if (claim->prize.kind == Prize::Kind::food) food_.grid.prefetch(food_.store.position(claim->prize.item));
  }
  for (std::size_t i = 0; i < it.claims.size(); ++i) {
    if (i == 0 || it.claims[i]->prize != it.claims[i - 1]->prize) award(*it.claims[i], it);
  }
}

void Contests::award(Claim& claim, Band& band) {
  const auto [kind, group, item] = claim.prize;
  claim.has_won = true;
  switch (kind) {
    case Prize::Kind::food:
      claim.worth = food_.store.columns().remaining[item];
      claim.meal = food_.store.id(item);
      food_.store.remove_in_job(item);
      food_.grid.erase(item, food_.store.position(item));
      ++band.food_eaten;
      break;
    case Prize::Kind::prey:
      claim.worth = troops_[group].block().energy[item];
      claim.meal = id_of(group, item);
      desks_[group].hunters[item] = id_of(claim.troop, claim.lane);
      break;
    case Prize::Kind::cell: {
      const CellCoord cell = claim.prize.as_cell();
      claim.worth = claim.is_dig ? habitat_->at(cell).dig_cost : habitat_->at(cell).nutrition;
      claim.meal = no_entity;
      ++(claim.is_dig ? band.cells_dug : band.cells_eaten)[habitat_->cells()[cell]];
      band.has_cleared_cells = true;
      habitat_->clear(cell);
    }
  }
}

void Contests::book() {
  for (Band& band : std::span(bands_).first(band_count_)) {
    food_.store.note_removed(std::exchange(band.food_eaten, 0));
    if (!std::exchange(band.has_cleared_cells, false)) continue;
    for (Cell material = 0; material < habitat_->materials().wall(); ++material) {
      if ((band.cells_eaten[material] | band.cells_dug[material]) == 0) continue;
      habitat_->book(&Account::eaten, material, std::exchange(band.cells_eaten[material], 0));
      habitat_->book(&Account::dug, material, std::exchange(band.cells_dug[material], 0));
    }
  }
}

std::span<const Claim> Contests::wins(std::size_t troop) {
  std::vector<Claim>& won = desks_[troop].claims;
  won.clear();
  std::ranges::copy_if(post_.sent_by(troop), std::back_inserter(won), &Claim::has_won);
  // No ties: an organism has at most one meal and one dig.
  std::ranges::sort(won, {}, [](const Claim& claim) { return std::pair(claim.lane, claim.is_dig); });
  return won;
}

std::uint64_t Contests::held_bytes() const {
  std::uint64_t bytes = post_.held_bytes() + resident_bytes_of(desks_, bands_);
  for (const Desk& it : desks_) bytes += resident_bytes_of(it.claims, it.bands, it.quarries, it.hunters);
  for (const Band& it : bands_) bytes += resident_bytes_of(it.claims);
  return bytes;
}

}  // namespace loam
