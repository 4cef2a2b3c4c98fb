#include "sim/organisms/stores/food_trees.hpp"

namespace loam {

void FoodTrees::insert(std::uint32_t root, Square square, const ResourceStore& resources, Slot slot) {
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

}  // namespace loam
