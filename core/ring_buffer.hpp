#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <vector>

namespace loam {

// The last `capacity` items pushed.
template <class Item>
class RingBuffer {
 public:
  explicit RingBuffer(std::size_t capacity) : capacity_(capacity) {
    // A huge capacity is a way to say "keep everything", so it takes its memory as it fills.
    items_.reserve(std::min<std::size_t>(capacity, 1 << 16));
  }

  void push(const Item& item) {
    if (items_.size() < capacity_) {
      items_.push_back(item);
    } else if (capacity_ > 0) {
      items_[oldest_] = item;
      if (++oldest_ == capacity_) oldest_ = 0;
    }
  }

  std::array<std::span<const Item>, 2> oldest_first() const {
    return {std::span(items_).subspan(oldest_), std::span(items_).first(oldest_)};
  }

 private:
  std::size_t capacity_;
  std::vector<Item> items_;
  std::size_t oldest_ = 0;
};

}  // namespace loam
