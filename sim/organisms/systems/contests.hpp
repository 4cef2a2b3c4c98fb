// With species, every contest for a resource, a victim or a cell goes to the highest lot.
//
// Blocks post their claims to the band of the world that the prize lies in. Each band's job then sees all
// claims to its prizes, picks the winners and takes the prizes away. In terrain a band is whole rows of
// chunks.

#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/list.hpp"
#include "sim/organisms/coupling/habitat.hpp"
#include "sim/organisms/stores/food.hpp"
#include "sim/organisms/stores/population.hpp"
#include "sim/organisms/stores/post.hpp"

namespace loam {

// What a claim is for.
struct Prize {
  enum class Kind : std::uint8_t { food, prey, cell };

  static Prize food(Slot slot) { return {Kind::food, 0, slot}; }
  static Prize prey(std::size_t troop, std::size_t lane) {
    return {Kind::prey, static_cast<std::uint32_t>(troop), static_cast<std::uint32_t>(lane)};
  }
  static Prize cell(CellCoord cell) {
    return {Kind::cell, static_cast<std::uint32_t>(cell.y), static_cast<std::uint32_t>(cell.x)};
  }

  CellCoord as_cell() const { return {static_cast<int>(item), static_cast<int>(group)}; }
  friend auto operator<=>(const Prize&, const Prize&) = default;

  Kind kind;
  std::uint32_t group;
  std::uint32_t item;
};

struct Claim {
  Prize prize;
  std::uint32_t troop;
  std::uint64_t lot;
  std::uint16_t lane;
  bool is_dig;
  // Of a winner:
  bool has_won;
  double worth;   // The energy in the prize, or the cost of the dig.
  EntityId meal;  // The resource or the victim.
};

class Contests {
 public:
  Contests(Food& food, Habitat* habitat, double height) : food_(food), habitat_(habitat), height_(height) {}

  // Serial. The troops must last for the tick.
  void plan(std::span<const Troop> troops, Dice lots);

  // Each troop takes these steps in order. An organism may claim one meal and one dig.
  void open(std::size_t troop, bool is_hunted);
  void claim(std::size_t troop, std::size_t lane, Prize prize, bool is_dig = false);
  void close(std::size_t troop);

  // It counts the jobs of the next.
  std::size_t plan_settling() const;
  void settle(std::size_t band);
  // Serial: books the food and cells that are gone.
  void book();

  // A troop's claims that won, by ascending lane.
  std::span<const Claim> wins(std::size_t troop);
  // Who has caught each of a troop, or no_entity. Empty unless its species is hunted.
  std::span<const EntityId> hunters(std::size_t troop) const { return desks_[troop].hunters; }

  std::uint64_t held_bytes() const;

 private:
  struct alignas(64) Desk {
    List<Claim> claims;
    List<std::uint8_t> bands;
    std::vector<Prize> quarries;  // Of a hunted species: whom each strikes at.
    List<EntityId> hunters;
  };

  struct alignas(64) Band {
    List<Claim*> claims;
    std::size_t food_eaten = 0;
    bool has_cleared_cells = false;
    PerCell<std::int64_t> cells_eaten{};
    PerCell<std::int64_t> cells_dug{};
  };

  std::size_t band_of(Prize prize) const;
  EntityId id_of(std::size_t troop, std::size_t lane) const { return troops_[troop].block().id[lane]; }
  bool is_outfought(const Claim& claim) const;
  void award(Claim& claim, Band& band);

  Food& food_;
  Habitat* habitat_;
  double height_;
  std::span<const Troop> troops_;
  Dice lots_{0};
  std::size_t band_count_ = 0;
  std::vector<Desk> desks_;
  std::vector<Band> bands_;
  Post<Claim> post_;
};

}  // namespace loam
