#include "jobs/block_pool.hpp"

#include <algorithm>
#include <bit>
#include <memory>
#include <utility>

#include "core/pages.hpp"

namespace loam::jobs {

void BlockPool::reallocate(std::span<std::byte>& block, std::size_t bytes) {
  constexpr std::size_t first_slab = 4 << 20;
  const std::scoped_lock lock(mutex_);
  if (const auto old = std::exchange(block, {}); !old.empty()) {
    Free*& first = free_[std::countr_zero(old.size())];
    first = std::construct_at(reinterpret_cast<Free*>(old.data()), first);
  }
  const std::size_t size = std::bit_ceil(std::max(bytes, smallest));
  if (Free*& first = free_[std::countr_zero(size)]; first != nullptr) {
    block = {reinterpret_cast<std::byte*>(std::exchange(first, first->next)), size};
    return;
  }
  if (slabs_.empty() || slabs_.back().size() + size > slabs_.back().capacity()) {
    PageVector<std::byte> slab;
    slab.reserve(std::max(size, first_slab << slabs_.size() / 2));
    slabs_.push_back(std::move(slab));
  }
  PageVector<std::byte>& slab = slabs_.back();
  block = {slab.end(), size};
  slab.resize(slab.size() + size);
}

std::uint64_t BlockPool::held_bytes() const {
  std::uint64_t bytes = 0;
  for (const PageVector<std::byte>& slab : slabs_) bytes += resident_bytes_of(slab);
  return bytes;
}

}  // namespace loam::jobs
