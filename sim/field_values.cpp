// What World shows and takes of fields. An edit checks all that it is given before it changes anything.

#include <fmt/format.h>

#include "core/float_mode.hpp"
#include "loam/world.hpp"
#include "sim/fields/fields.hpp"
#include "sim/settings/memory.hpp"
#include "sim/settings/named.hpp"
#include "sim/simulation.hpp"

namespace loam {
namespace {

void check_value(std::string_view field, double value, CellCoord cell) {
  if (std::abs(value) <= max_field_value) return;
  throw InputError(fmt::format("{} cannot be {} at ({}, {}): a field holds numbers up to {:.2g} in magnitude",
                               field, value, cell.x, cell.y, max_field_value));
}

}  // namespace

std::vector<FieldSummary> World::fields() const {
  const DefaultFloatMode mode;
  return simulation_->fields ? simulation_->fields->store.summaries() : std::vector<FieldSummary>{};
}

std::vector<float> World::field(std::string_view name) const {
  const std::size_t index = field_named(name, settings());
  require_memory(sizeof(float) * settings().width * settings().height, fmt::format("a copy of {}", name));
  return simulation_->fields->store.listed(index);
}

float World::field_at(std::string_view name, int x, int y) const {
  const std::size_t index = field_named(name, settings());
  if (x < 0 || y < 0 || x >= settings().width || y >= settings().height)
    throw InputError(fmt::format("this world has no cell ({}, {})", x, y));
  return simulation_->fields->store.at(index, {x, y});
}

std::uint64_t World::awake_field_chunks() const {
  return simulation_->fields ? simulation_->fields->awake_chunks() : 0;
}

void World::paint_field(const FieldFill& fill) {
  const std::size_t index = field_named(fill.field, settings());
  Fields& layer = *simulation_->fields;
  const GridShape& shape = layer.store.shape;
  if (fill.x < 0 || fill.y < 0 || fill.width < 1 || fill.height < 1 || fill.width > shape.width - fill.x ||
      fill.height > shape.height - fill.y) {
    throw InputError(fmt::format("{} x {} cells from ({}, {}) are no rectangle within the world's {} x {}",
                                 fill.width, fill.height, fill.x, fill.y, shape.width, shape.height));
  }
  check_value(fill.field, fill.value, {fill.x, fill.y});
  if (fill.value != 0)
    PagePool::require_room_for(1.0 * chunks_to_cover(fill.width) * chunks_to_cover(fill.height));
  const CellBox box{fill.x, fill.y, fill.x + fill.width, fill.y + fill.height};
  simulation_->change([&] {
    layer.store.set(index, box, [&](CellCoord /*any*/) { return fill.value; });
    layer.announce(index, box);
  });
}

void World::set_field(std::string_view name, std::span<const float> values) {
  const std::size_t index = field_named(name, settings());
  Fields& layer = *simulation_->fields;
  const GridShape& shape = layer.store.shape;
  if (values.size() != shape.cell_count()) {
    throw InputError(
        fmt::format("{} takes {} x {} numbers, not {}", name, shape.width, shape.height, values.size()));
  }
  const auto value_at = [&](CellCoord cell) {
    return values[static_cast<std::size_t>(cell.y) * shape.width + cell.x];
  };
  for (int y = 0; y < shape.height; ++y) {
    for (int x = 0; x < shape.width; ++x) check_value(name, value_at({x, y}), {x, y});
  }
  const CellBox all{0, 0, shape.width, shape.height};
  simulation_->change([&] {
    layer.store.set(index, all, value_at);
    layer.announce(index, all);
  });
}

}  // namespace loam
