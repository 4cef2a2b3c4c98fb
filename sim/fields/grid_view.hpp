#pragma once

#include "sim/fields/field_store.hpp"
#include "sim/language/program.hpp"

namespace loam {

class Terrain;
namespace layers = language::layers;

// The layers of the grid as rules read them. A material is its index among the settings'.
struct GridView {
  // Either may be null. With neither, the shape means nothing.
  GridView(const Settings& settings, const Terrain* its_terrain, const FieldStore* its_fields);

  // These take any place.
  float at(std::uint32_t layer, CellCoord place) const;
  double at(std::uint32_t layer, double x, double y) const { return at(layer, shape.cell_at(x, y)); }
  // Copies a box, with rows that lie `stride` apart.
  void read(std::uint32_t layer, const CellBox& box, float* to, std::size_t stride) const;
  // The same for a number that the material decides. The table goes by the terrain's own numbers.
  void read_by_material(std::span<const float, 256> table, const CellBox& box, float* to,
                        std::size_t stride) const;

  // Whether these are all fields, and have no page in the box.
  bool is_blank(language::LayerSet set, const CellBox& box) const;

  GridShape shape;
  const Terrain* terrain;
  const FieldStore* fields;

 private:
  std::array<float, 256> listed_{};
};

}  // namespace loam
