#pragma once

// The organisms of a species lie in blocks of columns, by ascending id. A block is a job: it reads shared
// food, and writes its own columns and the new lanes of its children. Each block has its own count, so that
// deaths close their gaps in parallel. No result depends on where one block ends and the next begins.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/list.hpp"
#include "core/pages.hpp"
#include "core/prefetch.hpp"
#include "jobs/executor.hpp"
#include "loam/controller.hpp"
#include "loam/snapshot.hpp"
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
  FIELD(organisms, double, wander)            \
  FIELD(species, std::uint8_t, species)

struct OrganismRow {
  LOAM_FIELDS(LOAM_ORGANISM_FIELDS)

  void set_traits(const Traits& traits) {
    speed = traits.speed;
    sight = traits.sight;
    turn_rate = traits.turn_rate;
    wander = traits.wander;
  }

  // What the public headers promise of it.
  Organism published() const {
    return {id, x, y, vx, vy, heading, age, energy, {speed, sight, turn_rate, wander}, generation, species};
  }
};

// Ancestry is public, so its header spells the members out.
#define LOAM_ANCESTRY_FIELDS(FIELD) \
  FIELD(ancestry, EntityId, parent) \
  FIELD(ancestry, EntityId, founder) FIELD(ancestry, std::uint64_t, born) FIELD(mates, EntityId, mate)

struct AncestryFields {
  LOAM_FOR_EACH_FIELD(LOAM_ANCESTRY_FIELDS)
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

  // For a loop that computes much and reads little: it fetches what the move and the next block's look will
  // need.
  [[gnu::always_inline]] void prefetch_ahead(std::size_t lane) const {
    const auto in_next_block = [](const auto& value) {
      return reinterpret_cast<const char*>(&value) + sizeof(OrganismBlock);
    };
    prefetch_far(&vx[lane]);
    prefetch_far(&vy[lane]);
    for (const Column<double>* column : {&x, &y, &heading}) prefetch_far(in_next_block((*column)[lane]));
    TargetCache::for_each_column([&](const auto& column) { prefetch_far(in_next_block(column[lane])); },
                                 targets);
  }

  OrganismRow at(std::size_t lane) const {
    OrganismRow row;
    for_each_field([&](FieldId /*id*/, auto& field, const auto& column) { field = column[lane]; }, row,
                   *this);
    return row;
  }
  void set(std::size_t lane, const OrganismRow& row) {
    for_each_field([&](FieldId /*id*/, const auto& field, auto& column) { column[lane] = field; }, row,
                   *this);
    targets.forget(lane, lane + 1);
  }
  OrganismColumns published() const;
};

// Where an organism is in its store, until one is removed.
struct RowRef {
  std::size_t block;
  std::size_t lane;
};

// How many organisms to put in a block. Small ones make more jobs, and large ones waste less.
struct BlockSizes {
  std::size_t least = block_capacity;
  std::size_t most = block_capacity;
  std::size_t wanted_blocks = 1;

  std::size_t for_population(std::size_t count) const {
    return std::clamp(padded_count(count / wanted_blocks), least, most);
  }
};

class OrganismStore {
 public:
  // Each organism has a genome of this size, and so many numbers for its rules. Where none seeks food, their
  // targets mean nothing.
  explicit OrganismStore(BlockSizes sizes = {}, std::size_t genome_size = 0, std::size_t state_size = 0,
                         bool seeks_food = true);

  std::size_t size() const { return size_; }
  std::uint64_t held_bytes() const { return storage_.held_bytes() + spare_.held_bytes(); }
  std::span<OrganismBlock> blocks() { return storage_.blocks; }
  std::span<const OrganismBlock> blocks() const { return storage_.blocks; }
  WritesGenomes genomes(std::size_t block) {
    return {storage_.genomes.data() + genomes_before(storage_, block), storage_.stride};
  }
  ReadsGenomes genomes(std::size_t block) const {
    return {storage_.genomes.data() + genomes_before(storage_, block), storage_.stride};
  }

  StridedColumns<double> states(std::size_t block) { return states_in(storage_, block); }
  StridedColumns<const double> states(std::size_t block) const {
    return {storage_.states.data() + block * state_size_ * storage_.stride, storage_.stride};
  }

  // Until this is called, all are founders of tick 0, and their ancestry takes no memory.
  void keep_ancestry();
  Ancestry ancestry(RowRef ref) const;
  // Jobs may do this at the same time, once it is kept.
  void set_ancestry(RowRef ref, const Ancestry& ancestry);
  void note_birth(RowRef child, RowRef parent, std::uint64_t tick) {
    set_ancestry(child, {id_at(parent), ancestry(parent).founder, tick});
  }

  // By ascending id.
  template <class Visit>
  void for_each(Visit&& visit) const {
    for (const OrganismBlock& block : blocks()) {
      for (std::size_t lane = 0; lane < block.count; ++lane) visit(block.at(lane));
    }
  }

  std::optional<RowRef> find(EntityId id) const;
  // How many organisms come before each block.
  std::vector<std::size_t> first_rows() const;
  // Without the blocks that are empty.
  std::vector<OrganismColumns> views() const;

  // For an empty store. Each block's memory comes to lie near the thread that will work on it.
  void reserve(std::size_t organisms, jobs::Executor& executor);
  void clear();
  // Its id must be above all others. Its genome is left to the caller.
  RowRef append(const OrganismRow& organism);
  // The same for many: it returns the row of the first. Each must then be set, which jobs may do at the same
  // time.
  RowRef extend(std::size_t count);
  RowRef after(RowRef first, std::size_t later) const {
    return {first.block + (first.lane + later) / storage_.block_size,
            (first.lane + later) % storage_.block_size};
  }

  // Fills such rows with a block of another store of this species.
  void copy_block(OrganismStore& other, std::size_t block, RowRef first);

  // The others keep their order. Blocks may do this at the same time, and the total must then be noted.
  void remove(std::size_t block, const LaneSet& lanes);
  void note_removed(std::size_t count) { size_ -= count; }

  // Blocks that have grown thin, or do not suit the population, are packed into new ones by a job for each.
  // The plan counts those jobs.
  std::size_t plan_packing();
  void pack_block(std::size_t block);
  void finish_packing();

 private:
  // An Ancestry, coded so that a founder of tick 0 has only zeros.
  struct PackedAncestry {
    EntityId inverse_of_parent;
    EntityId ids_since_founder;
    std::uint64_t born;
    EntityId inverse_of_mate;
  };

  struct Storage {
    std::size_t block_size = 0;
    std::size_t stride = 0;  // Of a column of genomes or states.
    HugeVector<OrganismBlock> blocks;
    HugeVector<std::int16_t> genomes;
    HugeVector<double> states;
    HugeVector<PackedAncestry> ancestries;

    std::uint64_t held_bytes() const { return resident_bytes_of(blocks, genomes, states, ancestries); }
    std::size_t place_of(RowRef ref) const { return ref.block * block_size + ref.lane; }
  };

  EntityId id_at(RowRef ref) const { return blocks()[ref.block].id[ref.lane]; }

  std::size_t genomes_before(const Storage& storage, std::size_t block) const {
    return block * genome_size_ * storage.stride;
  }
  StridedColumns<double> states_in(Storage& storage, std::size_t block) const {
    return {storage.states.data() + block * state_size_ * storage.stride, storage.stride};
  }
  void fit(Storage& storage, std::size_t organisms) const;
  void resize(Storage& storage, std::size_t blocks) const;
  // Calls visit(source, target) with the start of each column of two blocks.
  void for_each_column(std::size_t from, Storage& target, std::size_t to, auto visit);
  void move_lanes(RowRef from, Storage& target, RowRef to, std::size_t count);
  void pad(Storage& storage, std::size_t block) const;

  BlockSizes sizes_;
  std::size_t genome_size_;
  std::size_t state_size_;
  bool seeks_food_;
  bool keeps_ancestry_ = false;
  Storage storage_;
  Storage spare_;             // To pack into.
  List<std::size_t> starts_;  // While packing, how many organisms come before each block.
  std::size_t size_ = 0;
};

}  // namespace loam
