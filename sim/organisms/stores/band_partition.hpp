// A parallel partition, as in one pass of a radix sort: it regroups items from blocks, which are in the order
// of ids, into bands, such as strips of the world.
//
// Each block sorts its own items by band. A band's job then takes its share from each block in turn. No job
// writes where another does, no serial phase lies between them, and the order is that of the blocks.
//
//              band 0   band 1   band 2
//   block 0  | a a    | b      | c c c |
//   block 1  | a      | b b b  |       |

#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

#include "core/list.hpp"
#include "core/pages.hpp"
#include "core/prefetch.hpp"
#include "sim/organisms/stores/column.hpp"

namespace loam {

inline constexpr std::size_t most_bands = 128;

template <class Item>
class BandPartition {
 public:
  // Every sender must then send, even if it has nothing.
  void prepare(std::size_t senders, std::size_t bands) {
    make_room_for(boxes_, senders);
    senders_ = senders;
    bands_ = bands;
  }

  // Item i goes to bands[i], and fill(i, place, item) writes it. Its place is its rank among the sender's
  // items once they are sorted.
  template <class Fill>
  void send(std::size_t sender, std::span<const std::uint8_t> bands, Fill fill) {
    Outbox& box = boxes_[sender];
    std::array<std::uint16_t, most_bands + 1> next;
    std::fill_n(next.begin(), bands_ + 1, 0);
    for (const std::uint8_t band : bands) ++next[band + 1];
    std::partial_sum(next.begin(), next.begin() + bands_ + 1, next.begin());
    std::copy_n(next.begin(), bands_ + 1, box.starts.begin());
    if (bands.size() > box.items.size())
      box.items.resize(std::max(bands.size(), std::min(2 * box.items.size(), block_capacity)));
    for (std::size_t i = 0; i < bands.size(); ++i) prefetch_far(static_cast<const void*>(&box.items[i]));
    for (std::size_t i = 0; i < bands.size(); ++i) {
      const std::uint16_t place = next[bands[i]]++;
      fill(i, place, box.items[place]);
    }
  }

  std::span<const Item> sent_by(std::size_t sender) const {
    return std::span(boxes_[sender].items).first(boxes_[sender].starts[bands_]);
  }

  // Calls visit(sender, item).
  void for_each_in(std::size_t band, auto visit) {
    constexpr std::size_t lookahead = 8;  // Each box has its items somewhere else in memory.
    for (std::size_t sender = 0; sender < senders_; ++sender) {
      const Outbox& later = boxes_[std::min(sender + lookahead, senders_ - 1)];
      if (later.starts[band] != later.starts[band + 1])
        prefetch_line(static_cast<const void*>(&later.items[later.starts[band]]));
      Outbox& box = boxes_[sender];
      for (Item& item :
           std::span(box.items.data() + box.starts[band], box.items.data() + box.starts[band + 1]))
        visit(sender, item);
    }
  }

  // How many items the bands before this one have.
  std::size_t count_before(std::size_t band) const {
    std::size_t count = 0;
    for (const Outbox& box : std::span(boxes_).first(senders_)) count += box.starts[band];
    return count;
  }

  std::uint64_t held_bytes() const {
    std::uint64_t bytes = resident_bytes_of(boxes_);
    for (const Outbox& box : boxes_) bytes += resident_bytes_of(box.items);
    return bytes;
  }

 private:
  struct alignas(64) Outbox {
    List<Item, 256> items;
    std::array<std::uint16_t, most_bands + 1> starts{};
  };

  std::vector<Outbox> boxes_;
  std::size_t senders_ = 0;
  std::size_t bands_ = 0;
};

}  // namespace loam
