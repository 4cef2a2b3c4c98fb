#include "sim/fields/grid_view.hpp"

#include <cstring>

#include "core/bitmap.hpp"
#include "sim/particles/terrain.hpp"

namespace loam {
namespace {

// Calls copy(from, count, to) for each row of each part. A chunk's rows lie end to end from first_at(cell).
void copy_rows(const GridShape& shape, const CellBox& box, float* to, std::size_t stride, auto first_at,
               auto copy) {
  shape.for_each_part(box, [&](const CellBox& part, CellCoord first) {
    const auto* from = first_at(first);
    float* row = to + (part.bottom - box.bottom) * stride + (part.left - box.left);
    for (int y = part.bottom; y < part.top; ++y, from += chunk_side, row += stride)
      copy(from, part.width(), row);
  });
}

}  // namespace

GridView::GridView(const Settings& settings, const Terrain* its_terrain, const FieldStore* its_fields)
    : shape(has_cells(settings) ? GridShape(settings) : GridShape({})),
      terrain(its_terrain),
      fields(its_fields) {
  for (Cell cell = 0; terrain != nullptr && cell < terrain->materials().wall(); ++cell)
    listed_[cell] = terrain->materials().listed_at(cell);
}

float GridView::at(std::uint32_t layer, CellCoord place) const {
  const CellCoord cell = shape.resolved(place);
  switch (layer) {
    case layers::inside: return shape.wraps || cell == place ? 1 : 0;
    case layers::x: return static_cast<float>(cell.x);
    case layers::y: return static_cast<float>(cell.y);
    case layers::material: return listed_[terrain->at(cell)];
    default: return fields->at(layer - layers::first_field, cell);
  }
}

void GridView::read(std::uint32_t layer, const CellBox& box, float* to, std::size_t stride) const {
  if (layer == layers::material) {
    read_by_material(listed_, box, to, stride);
  } else if (layer >= layers::first_field) {
    const auto first_at = [&](CellCoord cell) { return &fields->at(layer - layers::first_field, cell); };
    copy_rows(shape, box, to, stride, first_at, [](const float* from, int count, float* row) {
      if (count == 1) {
        *row = *from;
      } else {
        std::copy_n(from, count, row);
      }
    });
  } else {
    // Each of the others is one number for the row, times one for the column.
    std::array<float, std::size_t{2} * chunk_side> columns;
    for (int x = box.left; x < box.right; ++x)
      columns[x - box.left] = layer == layers::y ? 1 : at(layer, CellCoord{x, 0});
    for (int y = box.bottom; y < box.top; ++y, to += stride) {
      const float of_row = layer == layers::x ? 1 : at(layer, CellCoord{0, y});
      std::transform(columns.begin(), columns.begin() + box.width(), to,
                     [&](float it) { return it * of_row; });
    }
  }
}

void GridView::read_by_material(std::span<const float, 256> table, const CellBox& box, float* to,
                                std::size_t stride) const {
  const auto first_at = [&](CellCoord cell) {
    return &terrain->grid.cells.row(cell.chunk(), cell.row())[cell.column()];
  };
  copy_rows(shape, box, to, stride, first_at, [table](const Cell* cells, int count, float* row) {
    // Materials mostly lie in long runs.
    for (std::uint64_t eight = 0; count >= 8; count -= 8, cells += 8, row += 8) {
      std::memcpy(&eight, cells, sizeof eight);
      if (eight == std::rotl(eight, 8)) {
        std::fill_n(row, 8, table[*cells]);
      } else {
        std::transform(cells, cells + 8, row, [&](Cell it) { return table[it]; });
      }
    }
    for (; count > 0; --count) *row++ = table[*cells++];
  });
}

bool GridView::is_blank(language::LayerSet set, const CellBox& box) const {
  bool is_so = set % language::only_layer(layers::first_field) == 0;
  const ChunkCoord middle = shape.resolved({(box.left + box.right) / 2, (box.bottom + box.top) / 2}).chunk();
  for_each_bit(set >> layers::first_field, [&](int field) {
    is_so = is_so && fields->is_blank(field, middle) && fields->is_blank(field, box);
  });
  return is_so;
}

}  // namespace loam
