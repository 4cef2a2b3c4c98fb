// Every contest for a resource, a victim or a cell goes to the highest priority, which is drawn anew in each
// tick.
//
// Blocks list their claims, and partition them by target into bands. Each band's job then sees all claims to
// its targets, picks the winners and takes the targets away.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/list.hpp"
#include "sim/organisms/coupling/habitat.hpp"
#include "sim/organisms/stores/band_partition.hpp"
#include "sim/organisms/stores/food.hpp"
#include "sim/organisms/stores/population.hpp"

namespace loam {

struct ClaimTarget {
  enum class Kind : std::uint8_t { food, prey, cell };

  static ClaimTarget food(Slot slot) { return {Kind::food, 0, slot}; }
  static ClaimTarget prey(std::size_t job, std::size_t lane) {
    return {Kind::prey, static_cast<std::uint32_t>(job), static_cast<std::uint32_t>(lane)};
  }
  static ClaimTarget cell(CellCoord cell) {
    return {Kind::cell, static_cast<std::uint32_t>(cell.y), static_cast<std::uint32_t>(cell.x)};
  }
  CellCoord as_cell() const { return {static_cast<int>(item), static_cast<int>(group)}; }

  friend bool operator==(const ClaimTarget&, const ClaimTarget&) = default;

  Kind kind;
  std::uint32_t group;
  std::uint32_t item;
};

struct Claim {
  ClaimTarget target;
  std::uint32_t job;
  std::uint16_t lane;
  bool is_dig;
  bool has_won;
  EntityId claimant;  // These two are copies, which spare later phases three cache misses.
  Point position;
  double worth;   // Of a winner: the energy in the target, or the cost of the dig,
  EntityId meal;  // and the resource or the victim.
};

// A job is a block's number among those of all species.
class Contests {
 public:
  Contests(Food& food, Habitat* habitat) : food_(food), habitat_(habitat) {}

  // Serial. The blocks must last for the tick.
  void plan(std::span<const SpeciesBlock> blocks, Dice priorities);
  // Each block takes these steps in order. An organism may claim one meal, and cells to dig.
  void open(std::size_t job, bool is_hunted);
  void claim(std::size_t job, std::size_t lane, ClaimTarget target, bool is_dig = false);
  void close(std::size_t job);
  // It counts the jobs of the next.
  std::size_t plan_settling() const;
  void settle(std::size_t band);
  // Serial: books the food and cells that are gone.
  void book();

  // In the order in which they were made.
  std::span<const Claim> claims(std::size_t job) const { return claimants_[job].claims; }
  // Who has caught each of a block, or no_entity. Empty unless its species is hunted.
  std::span<const EntityId> hunters(std::size_t job) const { return claimants_[job].hunters; }

  std::uint64_t held_bytes() const;

 private:
  struct alignas(64) Claimants {
    List<Claim, 96> claims;
    List<std::uint8_t> bands;           // Of each claim.
    std::vector<ClaimTarget> quarries;  // Of a hunted species: whom each strikes at.
    List<EntityId> hunters;
  };

  struct alignas(64) Band {
    List<Claim*> claims;
    List<Claim*> leaders;  // A hash table of the best claim to each target.
    std::size_t food_eaten = 0;
    bool has_cleared_cells = false;
    PerCell<std::int64_t> cells_eaten{};
    PerCell<std::int64_t> cells_dug{};
  };

  std::size_t band_of(ClaimTarget target) const;
  EntityId id_of(std::size_t job, std::size_t lane) const { return blocks_[job].organisms().id[lane]; }
  std::uint64_t priority_of(EntityId id) const { return priorities_.with(id).bits(); }
  bool is_outfought(const Claim& claim) const;
  void award(Claim& claim, Band& band);

  Food& food_;
  Habitat* habitat_;
  std::span<const SpeciesBlock> blocks_;
  Dice priorities_{0};
  std::size_t band_count_ = 0;
  std::vector<Claimants> claimants_;
  std::vector<Band> bands_;
  BandPartition<Claim*> partition_;
};

}  // namespace loam
