#pragma once

#include <cstddef>
#include <memory>
#include <type_traits>
#include <vector>

namespace loam {

// Asks for huge pages behind untouched memory. The system may decline.
void advise_huge_pages(void* memory, std::size_t bytes);

template <class Item>
struct HugePageAllocator {
  using value_type = Item;

  HugePageAllocator() = default;
  template <class Other>
  explicit HugePageAllocator(HugePageAllocator<Other> /*other*/) {}

  Item* allocate(std::size_t count) {
    Item* items = std::allocator<Item>().allocate(count);
    advise_huge_pages(items, count * sizeof(Item));
    return items;
  }
  void deallocate(Item* items, std::size_t count) { std::allocator<Item>().deallocate(items, count); }

  // resize() leaves plain data untouched, so that the job that fills it is the first to write there.
  void construct(Item* /*place*/) { static_assert(std::is_trivially_copyable_v<Item>); }

  friend bool operator==(HugePageAllocator, HugePageAllocator) = default;
};

// For large arrays that are read at random, where a miss in the TLB would double each miss in the cache.
template <class Item>
using HugeVector = std::vector<Item, HugePageAllocator<Item>>;

}  // namespace loam
