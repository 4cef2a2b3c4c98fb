// Holds the food that a cell of the grid has no room for, however densely it lies.
//
// Each such cell has a tree. A node holds one place, and has a child for each quarter of its square. All food
// at that place is one pile, oldest first. Eaten food stays until a search or new food comes across it.

#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <cstdint>

#include "sim/organisms/stores/resource_store.hpp"

namespace loam {

class FoodTrees {
 public:
  struct Square {
    Point center;
    double side;

    int quarter_of(Point point) const {
      return (point.x >= center.x ? 1 : 0) | (point.y >= center.y ? 2 : 0);
    }
    Square quarter(int number) const {
      const auto shift = [&](int bit) { return (number & bit) != 0 ? side / 4 : -side / 4; };
      return {{center.x + shift(1), center.y + shift(2)}, side / 2};
    }
  };

  bool empty() const { return nodes_.empty(); }
  std::uint64_t held_bytes() const { return resident_bytes_of(nodes_, next_in_pile_); }
  void clear() { nodes_.resize(0); }

  // Returns the root of a new tree.
  std::uint32_t plant() {
    nodes_.push_back({nowhere, no_slot});
    return static_cast<std::uint32_t>(nodes_.size() - 1);
  }
  // The slot must be above all in that tree.
  void insert(std::uint32_t root, Square square, const ResourceStore& resources, Slot slot) {
    const Point place = resources.position(slot);
    next_in_pile_.resize(std::max<std::size_t>(next_in_pile_.size(), slot + std::size_t{1}));
    next_in_pile_[slot] = no_slot;
    std::uint32_t index = root;
    while (oldest_of(nodes_[index], resources) != no_slot && nodes_[index].place != place) {
      const int quarter = square.quarter_of(place);
      if (nodes_[index].children[quarter] == 0) {
        const std::uint32_t child = plant();
        nodes_[index].children[quarter] = child;
      }
      index = nodes_[index].children[quarter];
      square = square.quarter(quarter);
    }
    Node& node = nodes_[index];
    (node.first == no_slot ? node.first : next_in_pile_[node.last]) = slot;
    node.place = place;
    node.last = slot;
  }

  // Calls seeker.visit(place, oldest) for each pile, the nearer first, but for squares that lie beyond
  // seeker.farthest() when squared. Jobs may search at the same time.
  void search(std::uint32_t index, Square square, const ResourceStore& resources, Point from, auto& seeker,
              Point gap = {}) const {
    const Node& node = nodes_[index];
    if (const Slot oldest = oldest_of(node, resources); oldest != no_slot) seeker.visit(node.place, oldest);
    const int own = square.quarter_of(from);
    for (int away = 0; away < 4; ++away) {
      if (node.children[own ^ away] == 0) continue;
      const Point least{(away & 1) != 0 ? std::max(gap.x, std::abs(square.center.x - from.x)) : gap.x,
                        (away & 2) != 0 ? std::max(gap.y, std::abs(square.center.y - from.y)) : gap.y};
      if (least.x * least.x + least.y * least.y <= seeker.farthest())
        search(node.children[own ^ away], square.quarter(own ^ away), resources, from, seeker, least);
    }
  }
  // Or no_slot. It may have been eaten.
  Slot next_in_pile(Slot slot) const { return next_in_pile_[slot]; }

 private:
  struct Node {
    Point place;
    mutable Slot first;
    Slot last;
    std::array<std::uint32_t, 4> children;  // 0 for none.
  };

  // Nothing is eaten during a search, so all who shorten a pile write the same.
  Slot oldest_of(const Node& node, const ResourceStore& resources) const {
    const std::atomic_ref first(node.first);
    Slot slot = first.load(std::memory_order_relaxed);
    if (slot == no_slot || resources.holds(slot)) return slot;
    while (slot != no_slot && !resources.holds(slot)) slot = next_in_pile_[slot];
    first.store(slot, std::memory_order_relaxed);
    return slot;
  }

  PageVector<Node> nodes_;
  PageVector<Slot> next_in_pile_;  // By slot.
};

}  // namespace loam
