#include "sim/organisms/stores/organism_store.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

namespace loam {
namespace {

constexpr std::size_t rounded_up(std::size_t count, std::size_t step) {
  return (count + step - 1) / step * step;
}

}  // namespace

OrganismColumns OrganismBlock::published() const {
  return {used(id),        used(x),      used(y),          used(vx),     used(vy),
          used(heading),   used(age),    used(energy),     used(speed),  used(sight),
          used(turn_rate), used(wander), used(generation), used(species)};
}

OrganismStore::OrganismStore(BlockSizes sizes, std::size_t genome_size, std::size_t state_size,
                             bool seeks_food)
    : sizes_(sizes), genome_size_(genome_size), state_size_(state_size), seeks_food_(seeks_food) {
  fit(storage_, 0);
}

void OrganismStore::fit(Storage& storage, std::size_t organisms) const {
  storage.block_size = sizes_.for_population(organisms);
  storage.stride = rounded_up(storage.block_size, genome_vector);
}

std::optional<RowRef> OrganismStore::find(EntityId id) const {
  std::optional<std::size_t> last_before;
  for (std::size_t low = 0, high = blocks().size(); low < high;) {
    const std::size_t middle = (low + high) / 2;
    std::size_t probe = middle;
    while (probe < high && blocks()[probe].count == 0) ++probe;
    if (probe == high || blocks()[probe].id[0] > id) {
      high = middle;
    } else {
      last_before = probe;
      low = probe + 1;
    }
  }
  if (!last_before) return std::nullopt;
  const OrganismBlock& block = blocks()[*last_before];
  const auto ids = block.used(block.id);
  const auto found = std::ranges::lower_bound(ids, id);
  if (found == ids.end() || *found != id) return std::nullopt;
  return RowRef{*last_before, static_cast<std::size_t>(found - ids.begin())};
}

std::vector<std::size_t> OrganismStore::first_rows() const {
  std::vector<std::size_t> rows{0};
  for (const OrganismBlock& block : blocks()) rows.push_back(rows.back() + block.count);
  return rows;
}

std::vector<OrganismColumns> OrganismStore::views() const {
  std::vector<OrganismColumns> all;
  for (const OrganismBlock& block : blocks()) {
    if (block.count > 0) all.push_back(block.published());
  }
  return all;
}

void OrganismStore::reserve(std::size_t organisms, jobs::Executor& executor) {
  fit(storage_, organisms);
  resize(storage_, rounded_up(organisms, storage_.block_size) / storage_.block_size);
  executor.touch_first(std::as_writable_bytes(std::span(storage_.blocks)));
  executor.touch_first(std::as_writable_bytes(std::span(storage_.genomes)));
  executor.touch_first(std::as_writable_bytes(std::span(storage_.states)));
  executor.touch_first(std::as_writable_bytes(std::span(storage_.ancestries)));
  resize(storage_, 0);
}

void OrganismStore::clear() {
  resize(storage_, 0);
  size_ = 0;
}

void OrganismStore::resize(Storage& storage, std::size_t blocks) const {
  storage.blocks.resize(blocks);
  storage.genomes.resize(genomes_before(storage, blocks));
  storage.states.resize(blocks * state_size_ * storage.stride);
  if (keeps_ancestry_) storage.ancestries.resize(blocks * storage.block_size);
}

void OrganismStore::keep_ancestry() {
  keeps_ancestry_ = true;
  resize(storage_, blocks().size());
}

Ancestry OrganismStore::ancestry(RowRef ref) const {
  const PackedAncestry it = keeps_ancestry_ ? storage_.ancestries[storage_.place_of(ref)] : PackedAncestry{};
  return {~it.inverse_of_parent, id_at(ref) - it.ids_since_founder, it.born, ~it.inverse_of_mate};
}

void OrganismStore::set_ancestry(RowRef ref, const Ancestry& ancestry) {
  if (!keeps_ancestry_) {
    if (ancestry == this->ancestry(ref)) return;
    keep_ancestry();
  }
  storage_.ancestries[storage_.place_of(ref)] = {~ancestry.parent, id_at(ref) - ancestry.founder,
                                                 ancestry.born, ~ancestry.mate};
}

// Vector code computes on the lanes behind the last, so they must hold harmless numbers.
void OrganismStore::pad(Storage& storage, std::size_t block) const {
  OrganismBlock& it = storage.blocks[block];
  for (std::size_t lane = it.count; lane < padded_count(it.count); ++lane) it.set(lane, {});
  const WritesGenomes columns{storage.genomes.data() + genomes_before(storage, block), storage.stride};
  for (std::size_t i = 0; i < genome_size_; ++i)
    std::fill(columns[i] + it.count, columns[i] + rounded_up(it.count, genome_vector), 0);
}

RowRef OrganismStore::append(const OrganismRow& organism) {
  const RowRef ref = extend(1);
  blocks()[ref.block].set(ref.lane, organism);
  return ref;
}

RowRef OrganismStore::extend(std::size_t count) {
  const std::size_t known = blocks().size();
  const RowRef first = known == 0 ? RowRef{} : after({known - 1, 0}, blocks().back().count);
  const std::size_t lanes = first.lane + count;
  resize(storage_, first.block + rounded_up(lanes, storage_.block_size) / storage_.block_size);
  for (std::size_t block = first.block; block < blocks().size(); ++block) {
    const std::size_t before = block == first.block ? first.lane : 0;
    const std::size_t now =
        std::min(storage_.block_size, lanes - (block - first.block) * storage_.block_size);
    blocks()[block].count = now;
    if (padded_count(now) > padded_count(before)) pad(storage_, block);
  }
  size_ += count;
  return first;
}

void OrganismStore::for_each_column(std::size_t from, Storage& target, std::size_t to, auto visit) {
  const auto visit_arrays = [&](const auto& source, auto& column) { visit(source.data(), column.data()); };
  const OrganismBlock& source_block = blocks()[from];
  OrganismBlock& target_block = target.blocks[to];
  OrganismBlock::for_each_field([&](FieldId /*id*/, auto&... columns) { visit_arrays(columns...); },
                                source_block, target_block);
  if (seeks_food_) TargetCache::for_each_column(visit_arrays, source_block.targets, target_block.targets);
  const WritesGenomes target_genomes{target.genomes.data() + genomes_before(target, to), target.stride};
  for (std::size_t i = 0; i < genome_size_; ++i) visit(genomes(from)[i], target_genomes[i]);
  for (std::size_t i = 0; i < state_size_; ++i) visit(states(from)[i], states_in(target, to)[i]);
  if (keeps_ancestry_)
    visit(&storage_.ancestries[storage_.place_of({from, 0})], &target.ancestries[target.place_of({to, 0})]);
}

// The ranges may overlap.
void OrganismStore::move_lanes(RowRef from, Storage& target, RowRef to, std::size_t count) {
  for_each_column(from.block, target, to.block, [&](const auto* source, auto* column) {
    std::memmove(column + to.lane, source + from.lane, count * sizeof *source);
  });
}

void OrganismStore::copy_block(OrganismStore& other, std::size_t block, RowRef first) {
  for (std::size_t done = 0, all = other.blocks()[block].count; done < all;) {
    const RowRef to = after(first, done);
    const std::size_t count = std::min(all - done, storage_.block_size - to.lane);
    other.move_lanes({block, std::exchange(done, done + count)}, storage_, to, count);
  }
}

void OrganismStore::remove(std::size_t block, const LaneSet& lanes) {
  OrganismBlock& it = blocks()[block];
  std::size_t kept = 0;
  if (48 * lanes.size() > it.count) {  // The runs between them are too short to move one by one.
    const LaneList survivors(lanes.others(it.count));
    for_each_column(block, storage_, block, [&](const auto* source, auto* column) {
#pragma GCC unroll 8
      for (const std::size_t lane : survivors) *column++ = source[lane];
    });
    kept = survivors.size();
  } else {
    std::size_t next = 0;
    const auto keep_until = [&](std::size_t end) {
      if (kept != next && end != next) move_lanes({block, next}, storage_, {block, kept}, end - next);
      kept += end - next;
      next = end + 1;
    };
    lanes.for_each(keep_until);
    keep_until(it.count);
  }
  if (seeks_food_) it.targets.forget(kept, it.count);
  it.count = kept;
}

std::size_t OrganismStore::plan_packing() {
  fit(spare_, size_);
  const bool is_thin = blocks().size() > 1 && (blocks().size() - 1) * spare_.block_size > size_ + size_ / 2;
  if (!is_thin && storage_.block_size <= 2 * spare_.block_size) return 0;
  starts_.assign(1, 0);
  for (const OrganismBlock& block : blocks()) starts_.push_back(starts_.back() + block.count);
  resize(spare_, std::max<std::size_t>(rounded_up(size_, spare_.block_size) / spare_.block_size, 1));
  return spare_.blocks.size();
}

void OrganismStore::pack_block(std::size_t block) {
  const std::size_t first = block * spare_.block_size;
  const std::size_t end = std::min(first + spare_.block_size, size_);
  std::size_t source = std::ranges::upper_bound(starts_, first) - starts_.begin() - 1;
  for (std::size_t next = first; next < end; ++source) {
    const std::size_t count = std::min(starts_[source + 1], end) - next;
    if (count > 0) move_lanes({source, next - starts_[source]}, spare_, {block, next - first}, count);
    next += count;
  }
  spare_.blocks[block].count = end - first;
  pad(spare_, block);
}

void OrganismStore::finish_packing() {
  if (spare_.blocks.empty()) return;
  std::swap(storage_, spare_);
  spare_.blocks.release();
  spare_.genomes.release();
  spare_.states.release();
  spare_.ancestries.release();
}

}  // namespace loam
