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
#include "sim/organisms/column.hpp"
#include "sim/organisms/life_state.hpp"
#include "sim/organisms/memory.hpp"

namespace loam {

struct TraitColumns {
  Column<double> speed;
  Column<double> sight;
  Column<double> turn_rate;
  Column<double> wander;
};

struct alignas(64) OrganismBlock {
  Column<EntityId> id;
  Column<double> x;
  Column<double> y;
  Column<double> vx;
  Column<double> vy;
  Column<double> heading;
  Column<double> age;
  Column<double> energy;
  TraitColumns traits;
  Column<std::uint64_t> generation;
  Memory memory;
  std::size_t count;

  // The part of a column that is in use.
  template <class AnyColumn>
  auto used(AnyColumn& column) const {
    return std::span(column.data(), count);
  }

  Point position(std::size_t lane) const { return {x[lane], y[lane]}; }
  Organism at(std::size_t lane) const {
    Organism organism;
    for_each_organism_field(
        [&](const char* /*name*/, auto& field, const auto& column) { field = column[lane]; }, organism,
        *this);
    return organism;
  }
  OrganismColumns columns() const;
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

  std::vector<Organism> list() const;

  void reserve(std::size_t organisms) { blocks_.reserve(organisms / block_size_ + 1); }
  // Throws InputError unless its id is above all that came before.
  void append(const Organism& organism);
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
