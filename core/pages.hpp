// Memory straight from the system, for the arrays that grow with a world.
//
// A page reads as 0 and takes no memory until it is first written. It then lies near the thread that wrote
// it. To grow, the pages are mapped elsewhere, so nothing is copied and each stays where it lies. A small
// array is on the heap.

#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <ranges>
#include <span>
#include <type_traits>
#include <utility>

namespace loam {

// Huge ones suit large arrays that are read at random, where a miss in the TLB would double each miss in the
// cache. The system may decline.
enum class PageSize : std::uint8_t { small, huge };
inline constexpr std::size_t huge_page_bytes = std::size_t{2} << 20;

class Pages {
 public:
  Pages() = default;
  Pages(Pages&& other) noexcept { *this = std::move(other); }
  Pages& operator=(Pages&& other) noexcept {
    std::swap(memory_, other.memory_);
    std::swap(bytes_, other.bytes_);
    return *this;
  }
  ~Pages();

  void* data() const { return memory_; }
  std::size_t size() const { return bytes_; }
  // To at least so many. Throws std::bad_alloc.
  void grow(std::size_t bytes, PageSize size);
  // Gives the memory back, unless it is too little to be worth fetching again, and keeps the addresses.
  void release();

 private:
  std::byte* memory_ = nullptr;
  std::size_t bytes_ = 0;
};

// Resizing writes nothing: a new item holds 0, or what an earlier one left there.
template <class Item, PageSize Size = PageSize::small>
class PageVector {
 public:
  PageVector() = default;
  explicit PageVector(std::size_t size) { resize(size); }

  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  std::size_t capacity() const { return pages_.size() / sizeof(Item); }
  Item* data() { return static_cast<Item*>(pages_.data()); }
  const Item* data() const { return static_cast<const Item*>(pages_.data()); }
  Item* begin() { return data(); }
  const Item* begin() const { return data(); }
  Item* end() { return data() + size_; }
  const Item* end() const { return data() + size_; }
  Item& operator[](std::size_t index) { return data()[index]; }
  const Item& operator[](std::size_t index) const { return data()[index]; }

  void reserve(std::size_t count) {
    static_assert(std::is_trivially_copyable_v<Item>);
    if (count > capacity()) pages_.grow(count * sizeof(Item), Size);
  }
  void resize(std::size_t size) {
    if (size > capacity()) reserve(std::max(size, 2 * capacity()));
    size_ = size;
  }
  void push_back(const Item& item) {
    resize(size_ + 1);
    data()[size_ - 1] = item;
  }
  void release() {
    size_ = 0;
    pages_.release();
  }

 private:
  Pages pages_;
  std::size_t size_ = 0;
};

template <class Item>
using HugeVector = PageVector<Item, PageSize::huge>;

// How much of this memory the system has really provided. Room that was reserved and never used takes none.
std::uint64_t resident_bytes_at(const void* memory, std::size_t bytes);

// The same for all the room of some vectors.
template <std::ranges::contiguous_range... Vectors>
std::uint64_t resident_bytes_of(const Vectors&... vectors) {
  const auto of_one = [](const auto& it) {
    const std::span room(it.data(), it.capacity());
    return resident_bytes_at(std::as_bytes(room).data(), room.size_bytes());
  };
  return (of_one(vectors) + ...);
}

}  // namespace loam
