// Every color of a drawn world but those that its scenario gives to materials and species. Pictures read
// them here, and the viewer sends them to its page.

#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "core/dice.hpp"
#include "loam/events.hpp"
#include "loam/matter.hpp"
#include "outputs/pictures/image.hpp"

namespace loam::palette {

// A color that lets some of what lies beneath it through.
struct Tint {
  Rgb color;
  double opacity;

  constexpr Rgb over(Rgb beneath, double coverage = 1) const {
    return mixed(beneath, color, opacity * coverage);
  }
};

inline constexpr Rgb background = Rgb::from_hex(0x10131c);  // Of a world without terrain.
inline constexpr Tint food{Rgb::from_hex(0x58d68d), 0.85};
inline constexpr Tint food_speck{food.color, 0.2};            // Smaller than a pixel.
inline constexpr Tint outline{Rgb::from_hex(0x0a0c12), 0.6};  // Of an organism.
inline constexpr Tint awake{Rgb::from_hex(0x3cffb4), 0.08};
inline constexpr Tint awake_edge{awake.color, 0.45};
inline constexpr Tint legend_paper{outline.color, 0.85};
inline constexpr Rgb legend_ink = Rgb::from_hex(0xe8e2d0);

// For values that the user has chosen. The hue turns all along it. Each stop shows on rock and on the
// background, and none is the green of food.
inline constexpr auto scale =
    std::to_array<std::uint32_t>({0x8a63ff, 0x22d3ee, 0xfff6c8, 0xffa51f, 0xff2e6e});
// For the share of `max_energy`, in a world without species where the user has chosen nothing.
inline constexpr auto energy = std::to_array<std::uint32_t>({0xc23a9c, 0xff8f66, 0xfff3c4});

// For state that is true or false. Orange and blue stay apart for the color-blind.
constexpr Rgb boolean(bool value) { return Rgb::from_hex(value ? 0xffa51f : 0x4a7dff); }
// For a species that lacks the chosen state.
inline constexpr Rgb neutral = Rgb::from_hex(0x6b7280);

// From the first of the stops at 0 to the last at 1.
constexpr Rgb along(std::span<const std::uint32_t> stops, double share) {
  const double place = std::clamp(share, 0.0, 1.0) * static_cast<double>(stops.size() - 1);
  const std::size_t before = std::min(static_cast<std::size_t>(place), stops.size() - 2);
  return mixed(Rgb::from_hex(stops[before]), Rgb::from_hex(stops[before + 1]),
               place - static_cast<double>(before));
}

// A family is all who have one founder. Founders' ids mostly follow each other, so each color lies a golden
// section of the hues beyond the last. The one after them all is for those whose founder is unknown.
inline constexpr int family_colors = 60;

constexpr int family_index(EntityId founder) {
  return founder == no_entity ? family_colors : static_cast<int>(founder % family_colors);
}

constexpr Rgb family(int index) {
  constexpr auto hues =
      std::to_array<std::uint32_t>({0x22d3ee, 0x4a7dff, 0xa45cff, 0xff4fd8, 0xff3b3b, 0xff9a1f, 0xf2f230});
  if (index == family_colors) return Rgb::from_hex(0x9ba1ad);
  return mixed(along(hues, index * 618 % 1000 / 1000.0), Rgb::from_hex(0xffffff), 0.25 * (index % 3));
}

// A field glows over terrain, is a dim ground under organisms, or has the picture to itself.
enum class FieldLook : std::uint8_t { glow, ground, alone };
// Of the values on its scale.
enum class Signs : std::uint8_t { positive, negative, both };

// Odd, so that 0 has a step of its own between both signs.
inline constexpr int field_steps = 255;

// Warm for positive values and cold for negative ones. They begin at the background, and their lightness in
// Oklab rises evenly.
inline constexpr auto warm = std::to_array<std::uint32_t>(
    {0x10131c, 0x331f48, 0x68245c, 0xa0285a, 0xcf3f47, 0xeb6d37, 0xf99e37, 0xfbcf69, 0xfdf6d4});
inline constexpr auto cold = std::to_array<std::uint32_t>(
    {0x10131c, 0x192a48, 0x1a4377, 0x13629a, 0x0e85b2, 0x1ba9c3, 0x43ccd0, 0x8de9dd, 0xddfdf6});
// A glow is saturated, since what shows through it dulls it.
inline constexpr auto warm_glow =
    std::to_array<std::uint32_t>({0xc01a8c, 0xff1f4b, 0xff431c, 0xff7018, 0xffa028});
inline constexpr auto cold_glow =
    std::to_array<std::uint32_t>({0x3a3cff, 0x1f6bff, 0x14a0ff, 0x1ad2f0, 0x50f5dc});
// A ground keeps clear of the reds and yellows that organisms mostly have.
inline constexpr auto moss = std::to_array<std::uint32_t>({0x10131c, 0x15272b, 0x173d35, 0x285238, 0x426635});
inline constexpr auto heather =
    std::to_array<std::uint32_t>({0x10131c, 0x1e2237, 0x322f57, 0x4c3b75, 0x69498c});

// A strength runs from -1 to 1.
constexpr Tint field_tint(FieldLook look, double strength) {
  const double size = std::max(strength, -strength);
  if (look == FieldLook::alone) return {along(strength < 0 ? cold : warm, size), 1};
  if (look == FieldLook::ground) return {along(strength < 0 ? heather : moss, size), 1};
  // The opacity rises soon, and levels off at 0.6.
  return {along(strength < 0 ? cold_glow : warm_glow, size), 0.75 * size / (size + 0.25)};
}

// From the low end of a scale to the high.
constexpr std::array<Tint, field_steps> field_tints(FieldLook look, Signs signs) {
  const double first = signs == Signs::positive ? 0 : -1;
  const double last = signs == Signs::negative ? 0 : 1;
  std::array<Tint, field_steps> tints{};
  for (int step = 0; step < field_steps; ++step)
    tints[step] = field_tint(look, first + (last - first) * step / (field_steps - 1));
  return tints;
}

// Cells are lit from above. A cell's *light* is the sum of its phase's terms below: above 0 it is that share
// of the way from its material's color to the highlight, and below 0 to black.
inline constexpr Rgb highlight = Rgb::from_hex(0xfff8ec);
inline constexpr int deepest = 6;

// A texture that belongs to the place and not to the tick, so that what rests looks still and costs a video
// nothing. It repeats, and has few values, which keeps files small.
inline constexpr int texture_side = 128;
inline constexpr int texture_values = 25;

constexpr int texture_at(int x, int y) {
  x %= texture_side;
  y %= texture_side;
  const int stratum = Dice(0).with((x + 5 * (y / 3)) / 7, -1 - y / 3).between(0, 4);
  return 5 * stratum + Dice(0).with(x, y).between(0, 4);
}

struct Shading {
  int opacity;  // A cell has depth 0 if the one above has less, and is else one deeper than that.
  std::array<double, deepest + 1> by_depth;
  double grain;
  double strata;
  double overhang;  // If the cell beneath has less opacity.

  constexpr double by_texture(int texture) const {
    const int stratum = texture / 5;
    return (grain * (texture % 5 - 2) + strata * (stratum - 2)) / 2;
  }
};

inline constexpr int opaque = 2;  // As is all outside the world.

constexpr Shading shading_of(Phase phase) {
  constexpr std::array in_ground{0.13, 0.05, 0.0, -0.06, -0.06, -0.06, -0.06};
  switch (phase) {
    case Phase::empty: return {};
    case Phase::gas: return {.grain = 0.07};
    case Phase::liquid: return {.opacity = 1, .by_depth = {0.24, 0.1, 0.05, 0.02, -0.02, -0.05, -0.08}};
    case Phase::powder: return {.opacity = opaque, .by_depth = in_ground, .grain = 0.07};
    case Phase::solid: break;
  }
  return {.opacity = opaque, .by_depth = in_ground, .grain = 0.04, .strata = 0.04, .overhang = -0.2};
}

}  // namespace loam::palette
