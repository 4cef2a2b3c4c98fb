#include "sim/organisms/senses/neighbors.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "sim/organisms/senses/food_search.hpp"

namespace loam {
namespace {

// `search` adds those within the radius of a point. On a torus, it may find one from several copies of the
// center.
template <class Entity>
std::vector<Entity> found_near(const Space& space, Point center, double radius,
                               FunctionRef<void(Point, std::vector<Entity>&)> search) {
  if (space.wraps) center = {Space::wrapped(center.x, space.width), Space::wrapped(center.y, space.height)};
  std::vector<Entity> found;
  search(center, found);
  space.for_each_copy(center, space.padded(radius),
                      [&](Point copy, int /*columns*/, int /*rows*/) { search(copy, found); });
  // No ties but between copies: ids are unique.
  std::ranges::sort(found, {}, [&](const Entity& it) {
    return std::pair(squared_length(space.offset(center, {it.x, it.y})), it.id);
  });
  found.erase(std::ranges::unique(found, {}, &Entity::id).begin(), found.end());
  return found;
}

}  // namespace

std::vector<Resource> resources_near(const Food& food, const Space& space, Point center, double radius) {
  return found_near<Resource>(space, center, radius, [&](Point from, std::vector<Resource>& found) {
    FoodSearch{food.store, food.grid, nullptr}.nearest(from, radius, [&](Slot slot) {
      found.push_back(food.store.at(slot).published());
      return false;
    });
  });
}

std::size_t OrganismIndex::line_of(double coordinate, std::size_t lines) const {
  return static_cast<std::size_t>(std::clamp(coordinate / side_, 0.0, static_cast<double>(lines - 1)));
}

void OrganismIndex::build(const OrganismStore& organisms) {
  const double cells = static_cast<double>(organisms.size()) / 2 + 1;
  side_ = std::max(std::sqrt(space_.width * space_.height / cells),
                   std::max(space_.width, space_.height) / cells);
  columns_ = static_cast<std::size_t>(space_.width / side_) + 1;
  rows_ = static_cast<std::size_t>(space_.height / side_) + 1;
  const auto for_each_entry = [&](auto visit) {
    const auto blocks = organisms.blocks();
    for (std::uint32_t block = 0; block < blocks.size(); ++block) {
      for (std::uint32_t lane = 0; lane < blocks[block].count; ++lane) {
        const Point at = blocks[block].positions()[lane];
        visit(starts_[line_of(at.y, rows_) * columns_ + line_of(at.x, columns_)], Entry{block, lane});
      }
    }
  };
  starts_.assign(columns_ * rows_ + 1, 0);
  entries_.resize(organisms.size());
  for_each_entry([](std::uint32_t& count, Entry /*entry*/) { ++count; });
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  for_each_entry([&](std::uint32_t& end, Entry entry) { entries_[--end] = entry; });
}

std::vector<Organism> OrganismIndex::near(const OrganismStore& organisms, Moment now, Point center,
                                          double radius) {
  if (built_at_ != now) build(organisms);
  built_at_ = now;
  return found_near<Organism>(space_, center, radius, [&](Point from, std::vector<Organism>& found) {
    search(organisms, from, radius, found);
  });
}

void OrganismIndex::search(const OrganismStore& organisms, Point center, double radius,
                           std::vector<Organism>& found) const {
  const double half = radius * (1 + 0x1p-40);
  const std::size_t left = line_of(center.x - half, columns_);
  const std::size_t right = line_of(center.x + half, columns_);
  for (std::size_t row = line_of(center.y - half, rows_); row <= line_of(center.y + half, rows_); ++row) {
    for (std::size_t i = starts_[row * columns_ + left]; i < starts_[row * columns_ + right + 1]; ++i) {
      const OrganismBlock& block = organisms.blocks()[entries_[i].block];
      if (squared_distance(center, block.positions()[entries_[i].lane]) <= radius * radius)
        found.push_back(block.at(entries_[i].lane).published());
    }
  }
}

}  // namespace loam
