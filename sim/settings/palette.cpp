#include "sim/settings/palette.hpp"

#include <array>
#include <set>

namespace loam {
namespace {

constexpr auto hues = std::to_array<std::uint32_t>(
    {0xe8e2d0, 0xff5a4d, 0x4da6ff, 0xffd23f, 0xc77dff, 0x2ee6d6, 0xff9a2e, 0xff7ac8, 0xb4f03c, 0x7b7bff,
     0xc9976b, 0xa8e0ff, 0xf02ef0, 0x3ddc84, 0xffb8a8, 0x9aa5b1});

// Each round of the hues is darker than the last.
std::uint32_t color_at(std::size_t index) {
  const auto eighths = static_cast<std::uint32_t>(8 - index / hues.size() % 5);
  std::uint32_t color = 0;
  for (const unsigned shift : {0U, 8U, 16U})
    color |= (hues[index % hues.size()] >> shift & 0xff) * eighths / 8 << shift;
  return color;
}

}  // namespace

void assign_colors(std::vector<Species>& all, FunctionRef<bool(const Species&)> has_color) {
  static_assert(5 * hues.size() > max_species);
  std::set<std::uint32_t> taken;
  for (const Species& species : all) {
    if (has_color(species)) taken.insert(species.color);
  }
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (has_color(all[i])) continue;
    // Each starts from its own place, so that choosing one's colour leaves the others theirs.
    std::size_t index = i;
    while (!taken.insert(color_at(index)).second) ++index;
    all[i].color = color_at(index);
  }
}

}  // namespace loam
