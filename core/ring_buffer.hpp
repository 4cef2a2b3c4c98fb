#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "core/pages.hpp"

namespace loam {

// The last `capacity` items pushed.
template <class Item>
class RingBuffer {
 public:
  explicit RingBuffer(std::size_t capacity) : capacity_(capacity) {
    // A huge capacity is a way to say "keep everything", so it takes its memory as it fills.
    items_.reserve(std::min<std::size_t>(capacity, 1 << 16));
  }

  std::size_t capacity() const { return capacity_; }
  std::uint64_t held_bytes() const { return resident_bytes_of(items_); }

  // The copy is valid until the next push, even where the capacity is 0.
  [[gnu::always_inline]] Item& push(const Item& item) { return next_place() = item; }

  // As if so many were pushed. The last `capacity` of them must then be set, which jobs may do at the same
  // time.
  void advance(std::size_t count) {
    const std::size_t growth = std::min(count, capacity_ - items_.size());
    items_.resize(items_.size() + growth);
    if (count > growth && capacity_ > 0) oldest_ = (oldest_ + count - growth) % capacity_;
  }
  // The newest is 1 from the end.
  Item& from_end(std::size_t place) {
    return items_[oldest_ - place + (place > oldest_ ? items_.size() : 0)];
  }

  std::array<std::span<const Item>, 2> oldest_first() const {
    return {std::span(items_).subspan(oldest_), std::span(items_).first(oldest_)};
  }

 private:
  [[gnu::always_inline]] Item& next_place() {
    if (items_.size() < capacity_) return items_.emplace_back();
    if (capacity_ == 0) return unkept_;
    Item& place = items_[oldest_];
    if (++oldest_ == capacity_) oldest_ = 0;
    return place;
  }

  std::size_t capacity_;
  std::vector<Item> items_;
  std::size_t oldest_ = 0;
  Item unkept_{};
};

}  // namespace loam
