#pragma once

#include <cstddef>
#include <type_traits>

namespace loam {

// Throws std::bad_alloc.
void* map_zeroed_pages(std::size_t bytes);
void unmap_pages(void* memory, std::size_t bytes);

// For a vector of plain data that starts as 0. A page takes no memory until something is written to it.
template <class Item>
struct ZeroedPageAllocator {
  using value_type = Item;

  Item* allocate(std::size_t count) { return static_cast<Item*>(map_zeroed_pages(count * sizeof(Item))); }
  void deallocate(Item* items, std::size_t count) { unmap_pages(items, count * sizeof(Item)); }
  void construct(Item* /*place*/) { static_assert(std::is_trivially_copyable_v<Item>); }

  friend bool operator==(ZeroedPageAllocator, ZeroedPageAllocator) = default;
};

}  // namespace loam
