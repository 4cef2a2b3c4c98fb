#pragma once

// Organisms lie in blocks of columns, by ascending id. A block is a job: it reads shared food, and writes
// only its own columns. Each block has its own count, so that deaths close their gaps in parallel. No
// result depends on where one block ends and the next begins.

#include <cstddef>
#include <cstdint>
#include <span>

#include "core/huge_pages.hpp"
#include "core/resident_bytes.hpp"
#include "loam/controller.hpp"
#include "sim/organisms/stores/column.hpp"
#include "sim/organisms/stores/target_cache.hpp"
#include "sim/settings/sections.hpp"

namespace loam {

// A column is one line here, which begins with its section. It starts at 0 in founders and children.
#define LOAM_ORGANISM_FIELDS(FIELD)           \
  FIELD(organisms, EntityId, id)              \
  FIELD(organisms, double, x)                 \
  FIELD(organisms, double, y)                 \
  FIELD(organisms, double, vx)                \
  FIELD(organisms, double, vy)                \
  FIELD(organisms, double, heading)           \
  FIELD(organisms, double, age)               \
  FIELD(organisms, double, energy)            \
  FIELD(organisms, std::uint64_t, generation) \
  FIELD(organisms, double, speed)             \
  FIELD(organisms, double, sight)             \
  FIELD(organisms, double, turn_rate)         \
  FIELD(organisms, double, wander)

struct OrganismRow {
  LOAM_FIELDS(LOAM_ORGANISM_FIELDS)

  // What the public headers promise of it.
  Organism published() const {
    return {id, x, y, vx, vy, heading, age, energy, {speed, sight, turn_rate, wander}, generation};
  }
};

struct alignas(64) OrganismBlock {
  LOAM_COLUMNS(LOAM_ORGANISM_FIELDS, Column)

  alignas(64) TargetCache targets;
  std::size_t count;

  // The part of a column that is in use.
  template <class AnyColumn>
  auto used(AnyColumn& column) const {
    return std::span(column.data(), count);
  }

  Positions positions() const { return {x, y, count}; }
  TraitColumns traits() const { return {speed, sight, turn_rate, wander}; }
  OrganismRow at(std::size_t lane) const {
    OrganismRow row;
    for_each_field([&](FieldId /*id*/, auto& field, const auto& column) { field = column[lane]; }, row,
                   *this);
    return row;
  }
  OrganismColumns published() const;
  // The others keep their order.
  void remove(const LaneSet& lanes);
};

class OrganismStore {
 public:
  // Blocks are filled with up to so many organisms.
  explicit OrganismStore(std::size_t block_size) : block_size_(block_size) {}

  std::size_t size() const { return size_; }
  std::uint64_t held_bytes() const { return resident_bytes_of(blocks_); }
  std::span<OrganismBlock> blocks() { return blocks_; }
  std::span<const OrganismBlock> blocks() const { return blocks_; }

  // By ascending id.
  template <class Visit>
  void for_each(Visit&& visit) const {
    for (const OrganismBlock& block : blocks_) {
      for (std::size_t lane = 0; lane < block.count; ++lane) visit(block.at(lane));
    }
  }

  std::vector<Organism> published() const;

  void reserve(std::size_t organisms) { blocks_.reserve(organisms / block_size_ + 1); }
  // Throws InputError unless its id is above all that came before.
  void append(const OrganismRow& organism);
  // Accounts for organisms that their blocks have removed, and packs the blocks if they have grown thin.
  void note_removed(std::size_t count);

 private:
  void pack();

  std::size_t block_size_;
  HugeVector<OrganismBlock> blocks_;
  std::size_t size_ = 0;
  EntityId lowest_new_id_ = 0;
};

}  // namespace loam
