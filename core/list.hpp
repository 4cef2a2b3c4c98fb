#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

namespace loam {

// A vector that is filled anew in each tick, and kept for its memory. It starts with room for more than a
// usual tick brings, or a rare busy one would make it grow long after the world is steady.
template <class Item, std::size_t Room = std::max<std::size_t>(2048 / sizeof(Item), 32)>
struct List : std::vector<Item> {
  List() { this->reserve(Room); }
};

// For one of these for each job. It also makes room for those that a few more jobs would want.
template <class Item>
void make_room_for(std::vector<Item>& items, std::size_t count) {
  if (count > items.size()) items.resize(count + std::min<std::size_t>(count / 2 + 1, 32));
}

}  // namespace loam
