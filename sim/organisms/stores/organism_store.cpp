#include "sim/organisms/stores/organism_store.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "loam/error.hpp"

namespace loam {
namespace {

// The ranges may overlap.
void move_lanes(const OrganismBlock& source, std::size_t from, OrganismBlock& target, std::size_t to,
                std::size_t count) {
  const auto move = [&](const auto& source_column, auto& target_column) {
    std::memmove(target_column.data() + to, source_column.data() + from, count * sizeof source_column[0]);
  };
  OrganismBlock::for_each_field([&](FieldId /*id*/, auto&... columns) { move(columns...); }, source, target);
  TargetCache::for_each_column(move, source.targets, target.targets);
}

}  // namespace

OrganismColumns OrganismBlock::published() const {
  return {used(id),     used(x),     used(y),     used(vx),        used(vy),     used(heading),   used(age),
          used(energy), used(speed), used(sight), used(turn_rate), used(wander), used(generation)};
}

void OrganismBlock::remove(const LaneSet& lanes) {
  std::size_t kept = 0;
  std::size_t next = 0;
  const auto keep_until = [&](std::size_t end) {
    if (kept != next && end != next) move_lanes(*this, next, *this, kept, end - next);
    kept += end - next;
    next = end + 1;
  };
  lanes.for_each(keep_until);
  keep_until(count);
  targets.forget(kept, count);
  count = kept;
}

std::vector<Organism> OrganismStore::published() const {
  std::vector<Organism> all;
  all.reserve(size_);
  for_each([&](const OrganismRow& row) { all.push_back(row.published()); });
  return all;
}

void OrganismStore::append(const OrganismRow& organism) {
  if (organism.id < lowest_new_id_ || organism.id == no_entity) {
    throw InputError(fmt::format("organism {} is out of order: ids must ascend", organism.id));
  }
  lowest_new_id_ = organism.id + 1;
  if (blocks_.empty() || blocks_.back().count == block_size_) {
    // Vector code computes on the lanes behind the last, so they must hold harmless numbers.
    std::memset(static_cast<void*>(&blocks_.emplace_back()), 0, sizeof(OrganismBlock));
    blocks_.back().targets.forget(0, block_capacity);
  }
  OrganismBlock& block = blocks_.back();
  const std::size_t lane = block.count++;
  OrganismBlock::for_each_field(
      [&](FieldId /*id*/, const auto& field, auto& column) { column[lane] = field; }, organism, block);
  block.targets.forget(lane, lane + 1);
  ++size_;
}

void OrganismStore::note_removed(std::size_t count) {
  size_ -= count;
  const bool thin = blocks_.size() > 1 && (blocks_.size() - 1) * block_size_ > size_ + size_ / 2;
  if (thin) pack();
}

void OrganismStore::pack() {
  std::size_t packed = 0;
  for (const OrganismBlock& source : blocks_) {
    for (std::size_t from = 0; from < source.count;) {
      const std::size_t to = packed % block_size_;
      const std::size_t count = std::min(source.count - from, block_size_ - to);
      move_lanes(source, from, blocks_[packed / block_size_], to, count);
      from += count;
      packed += count;
    }
  }
  blocks_.resize((size_ + block_size_ - 1) / block_size_);
  for (OrganismBlock& block : blocks_) {
    block.count = std::min(packed, block_size_);
    block.targets.forget(block.count, block_size_);
    packed -= block.count;
  }
}

}  // namespace loam
