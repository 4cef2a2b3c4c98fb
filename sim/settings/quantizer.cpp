// Color quantization to a fixed palette: a pixel takes the material of the nearest color. That alone would
// line an antialiased edge with a third material, since halfway from stone to air lies obsidian. So a pixel
// that is a blend of two pure ones nearby chooses between those two.

#include "sim/settings/quantizer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <functional>
#include <limits>
#include <map>
#include <optional>

#include "core/text.hpp"
#include "sim/settings/limits.hpp"
#include "sim/settings/map.hpp"

namespace loam {
namespace {

constexpr int far_from_a_color = 32 * 32;  // Squared, in steps of 8 bits.
constexpr int off_a_blend = 16 * 16;
constexpr int softest_edge = 3;  // In pixels to each side.

struct Rgb {
  int red, green, blue;

  static Rgb of(Pixels::Pixel it) { return {it.red, it.green, it.blue}; }
  static Rgb of(const PaletteEntry& it) {
    const auto color = static_cast<int>(it.color);
    return {color >> 16, color >> 8 & 0xff, color & 0xff};
  }
  Rgb operator-(Rgb other) const { return {red - other.red, green - other.green, blue - other.blue}; }
  std::int64_t dot(Rgb other) const { return red * other.red + green * other.green + blue * other.blue; }
  std::int64_t squared() const { return dot(*this); }
};

// Its squared distance from the line between two others, if it lies between them.
std::int64_t distance_from_blends(Rgb it, Rgb one, Rgb other) {
  const std::int64_t along = (it - one).dot(other - one);
  const std::int64_t length = (other - one).squared();
  if (along <= 0 || along >= length) return std::numeric_limits<std::int64_t>::max();
  return (it - one).squared() - along * along / length;
}

class Quantizer {
 public:
  Quantizer(const Pixels& picture, const std::vector<PaletteEntry>& palette)
      : picture_(picture), palette_(palette), clear_(static_cast<Index>(palette.size())) {
    std::map<std::uint32_t, Index> by_color;
    for (Index i = 0; i < clear_; ++i) by_color.emplace(palette[i].color, i);
    pure_.reserve(picture.all.size());
    for (const Pixels::Pixel& it : picture.all) {
      if (!pure_.empty() && it == *(&it - 1)) {
        pure_.push_back(pure_.back());
      } else if (it.alpha < 128) {
        pure_.push_back(clear_);
      } else {
        const auto found = by_color.find(it.red << 16 | it.green << 8 | it.blue);
        pure_.push_back(found == by_color.end() ? impure : found->second);
      }
    }
  }

  QuantizedImage quantize() {
    std::vector<std::uint8_t> cells(picture_.width);
    for (int y = 0; y < picture_.height; ++y) {
      for (int x = 0; x < picture_.width; ++x)
        cells[x] = cell_of(pure_at(x, y) == impure ? choose(x, y) : pure_at(x, y));
      map_.rows.push_back(map_row_of(cells));
    }
    return {map_, warning()};
  }

 private:
  using Index = std::uint16_t;  // An entry, or `clear_`.
  static constexpr Index impure = 0xffff;

  Index pure_at(int x, int y) const { return pure_[static_cast<std::size_t>(y) * picture_.width + x]; }
  Rgb rgb_of(Index choice) const { return Rgb::of(palette_[choice]); }
  std::string material_of(Index choice) const { return choice == clear_ ? "air" : palette_[choice].material; }

  // The legend lists materials as they come, so that it does not depend on those that go unused.
  std::uint8_t cell_of(Index choice) {
    if (!cells_[choice]) {
      std::vector<std::string>& legend = map_.legend;
      cells_[choice] =
          static_cast<std::uint8_t>(std::ranges::find(legend, material_of(choice)) - legend.begin());
      if (cells_[choice] == legend.size()) legend.push_back(material_of(choice));
    }
    return *cells_[choice];
  }

  Index choose(int x, int y) {
    const Rgb color = Rgb::of(picture_(x, y));
    const std::optional<Index> side = side_of_edge(x, y, color);
    const Index nearest = nearest_to(color);
    if ((color - rgb_of(nearest)).squared() <= far_from_a_color) return side.value_or(nearest);
    ++far_;
    if (side) {
      ++far_on_edges_;
    } else if (example_.empty()) {
      example_ = fmt::format("; #{:02x}{:02x}{:02x} at cell ({}, {}) became {}", color.red, color.green,
                             color.blue, x, picture_.height - 1 - y, material_of(nearest));
    }
    return side.value_or(nearest);
  }

  Index nearest_to(Rgb color) const {
    std::pair<std::int64_t, Index> best{std::numeric_limits<std::int64_t>::max(), 0};
    for (Index i = 0; i < clear_; ++i) {
      if (palette_[i].matches_nearby) best = std::min(best, {(color - rgb_of(i)).squared(), i});
    }
    return best.second;
  }

  void list_pure_ones_around(int x, int y) {
    around_.clear();
    for (int row = std::max(y - softest_edge, 0); row <= std::min(y + softest_edge, picture_.height - 1);
         ++row) {
      for (int column = std::max(x - softest_edge, 0);
           column <= std::min(x + softest_edge, picture_.width - 1); ++column) {
        const Index it = pure_at(column, row);
        if (it < clear_ && std::ranges::find(around_, it) == around_.end()) around_.push_back(it);
      }
    }
  }

  std::optional<Index> side_of_edge(int x, int y, Rgb color) {
    list_pure_ones_around(x, y);
    std::optional<Index> side;
    std::int64_t least = off_a_blend;
    for (const Index one : around_) {
      for (const Index other : around_) {
        if (other <= one) continue;
        const std::int64_t distance = distance_from_blends(color, rgb_of(one), rgb_of(other));
        if (distance >= least) continue;
        least = distance;
        side = (color - rgb_of(one)).squared() <= (color - rgb_of(other)).squared() ? one : other;
      }
    }
    return side;
  }

  std::string warning() const {
    const bool has_colors =
        std::ranges::adjacent_find(picture_.all, std::not_equal_to{}) != picture_.all.end();
    if (far_ == 0 && map_.legend.size() == 1 && has_colors)
      return fmt::format("its colors are so alike that every pixel became {}", map_.legend[0]);
    if (far_ == 0) return "";
    std::string text = fmt::format("{} of {} {} far from every color", counted(far_, "pixel"),
                                   with_commas(pure_.size()), far_ == 1 ? "is" : "are");
    if (far_on_edges_ > 0)
      text += fmt::format("; {} on soft edges took the nearer side", with_commas(far_on_edges_));
    return example_.empty() ? text : fmt::format("{}{}. terrain.palette can name the colors", text, example_);
  }

  const Pixels& picture_;
  const std::vector<PaletteEntry>& palette_;
  const Index clear_;
  std::vector<Index> pure_;  // For each pixel, the entry whose exact color it has.
  std::vector<Index> around_;
  std::array<std::optional<std::uint8_t>, limits::palette + max_materials + 1>
      cells_{};  // For each choice, once it is used.
  Map map_;
  std::uint64_t far_ = 0;
  std::uint64_t far_on_edges_ = 0;
  std::string example_;
};

}  // namespace

QuantizedImage quantized(const Pixels& picture, const std::vector<PaletteEntry>& palette) {
  return Quantizer(picture, palette).quantize();
}

}  // namespace loam
