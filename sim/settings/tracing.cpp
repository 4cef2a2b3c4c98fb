#include "sim/settings/tracing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <functional>
#include <limits>
#include <map>

#include "core/text.hpp"
#include "sim/settings/limits.hpp"
#include "sim/settings/map.hpp"

namespace loam {
namespace {

constexpr int far_from_a_color = 32 * 32;  // Squared, in steps of 8 bits.
constexpr int off_a_blend = 16 * 16;
constexpr int softest_edge = 3;  // In pixels to each side.

struct Shade {
  int red, green, blue;

  static Shade of(Pixels::Pixel it) { return {it.red, it.green, it.blue}; }
  static Shade of(const Swatch& it) {
    const auto color = static_cast<int>(it.color);
    return {color >> 16, color >> 8 & 0xff, color & 0xff};
  }
  Shade operator-(Shade other) const { return {red - other.red, green - other.green, blue - other.blue}; }
  std::int64_t dot(Shade other) const { return red * other.red + green * other.green + blue * other.blue; }
  std::int64_t squared() const { return dot(*this); }
};

// Its squared distance from the line between two others, if it lies between them.
std::int64_t distance_from_blends(Shade it, Shade one, Shade other) {
  const std::int64_t along = (it - one).dot(other - one);
  const std::int64_t length = (other - one).squared();
  if (along <= 0 || along >= length) return std::numeric_limits<std::int64_t>::max();
  return (it - one).squared() - along * along / length;
}

class Tracer {
 public:
  Tracer(const Pixels& picture, const std::vector<Swatch>& swatches)
      : picture_(picture), swatches_(swatches), clear_(static_cast<Choice>(swatches.size())) {
    std::map<std::uint32_t, Choice> by_color;
    for (Choice i = 0; i < clear_; ++i) by_color.emplace(swatches[i].color, i);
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

  Tracing trace() {
    std::vector<std::uint8_t> cells(picture_.width);
    for (int y = 0; y < picture_.height; ++y) {
      for (int x = 0; x < picture_.width; ++x)
        cells[x] = cell_of(pure_at(x, y) == impure ? choose(x, y) : pure_at(x, y));
      map_.rows.push_back(map_row_of(cells));
    }
    return {map_, doubts()};
  }

 private:
  using Choice = std::uint16_t;  // A swatch, or `clear_`.
  static constexpr Choice impure = 0xffff;

  Choice pure_at(int x, int y) const { return pure_[static_cast<std::size_t>(y) * picture_.width + x]; }
  Shade shade_of(Choice choice) const { return Shade::of(swatches_[choice]); }
  std::string material_of(Choice choice) const {
    return choice == clear_ ? "air" : swatches_[choice].material;
  }

  // The legend lists materials as they come, so that it does not depend on those that go unused.
  std::uint8_t cell_of(Choice choice) {
    if (!cells_[choice]) {
      std::vector<std::string>& legend = map_.legend;
      cells_[choice] =
          static_cast<std::uint8_t>(std::ranges::find(legend, material_of(choice)) - legend.begin());
      if (cells_[choice] == legend.size()) legend.push_back(material_of(choice));
    }
    return *cells_[choice];
  }

  Choice choose(int x, int y) {
    const Shade shade = Shade::of(picture_(x, y));
    const std::optional<Choice> side = side_of_edge(x, y, shade);
    const Choice nearest = nearest_to(shade);
    if ((shade - shade_of(nearest)).squared() <= far_from_a_color) return side.value_or(nearest);
    ++far_;
    if (side) {
      ++far_on_edges_;
    } else if (example_.empty()) {
      example_ = fmt::format("; #{:02x}{:02x}{:02x} at cell ({}, {}) became {}", shade.red, shade.green,
                             shade.blue, x, picture_.height - 1 - y, material_of(nearest));
    }
    return side.value_or(nearest);
  }

  Choice nearest_to(Shade shade) const {
    std::pair<std::int64_t, Choice> best{std::numeric_limits<std::int64_t>::max(), 0};
    for (Choice i = 0; i < clear_; ++i) {
      if (swatches_[i].attracts) best = std::min(best, {(shade - shade_of(i)).squared(), i});
    }
    return best.second;
  }

  void list_pure_ones_around(int x, int y) {
    around_.clear();
    for (int row = std::max(y - softest_edge, 0); row <= std::min(y + softest_edge, picture_.height - 1);
         ++row) {
      for (int column = std::max(x - softest_edge, 0);
           column <= std::min(x + softest_edge, picture_.width - 1); ++column) {
        const Choice it = pure_at(column, row);
        if (it < clear_ && std::ranges::find(around_, it) == around_.end()) around_.push_back(it);
      }
    }
  }

  std::optional<Choice> side_of_edge(int x, int y, Shade shade) {
    list_pure_ones_around(x, y);
    std::optional<Choice> side;
    std::int64_t least = off_a_blend;
    for (const Choice one : around_) {
      for (const Choice other : around_) {
        if (other <= one) continue;
        const std::int64_t distance = distance_from_blends(shade, shade_of(one), shade_of(other));
        if (distance >= least) continue;
        least = distance;
        side = (shade - shade_of(one)).squared() <= (shade - shade_of(other)).squared() ? one : other;
      }
    }
    return side;
  }

  std::string doubts() const {
    const bool has_shades =
        std::ranges::adjacent_find(picture_.all, std::not_equal_to{}) != picture_.all.end();
    if (far_ == 0 && map_.legend.size() == 1 && has_shades)
      return fmt::format("its colors are so alike that every pixel became {}", map_.legend[0]);
    if (far_ == 0) return "";
    std::string text = fmt::format("{} of {} {} far from every color", counted(far_, "pixel"),
                                   with_commas(pure_.size()), far_ == 1 ? "is" : "are");
    if (far_on_edges_ > 0)
      text += fmt::format("; {} on soft edges took the nearer side", with_commas(far_on_edges_));
    return example_.empty() ? text : fmt::format("{}{}. terrain.palette can name the colors", text, example_);
  }

  const Pixels& picture_;
  const std::vector<Swatch>& swatches_;
  const Choice clear_;
  std::vector<Choice> pure_;  // For each pixel, the swatch whose exact color it has.
  std::vector<Choice> around_;
  std::array<std::optional<std::uint8_t>, limits::palette + max_materials + 1>
      cells_{};  // For each choice, once it is used.
  Map map_;
  std::uint64_t far_ = 0;
  std::uint64_t far_on_edges_ = 0;
  std::string example_;
};

}  // namespace

Tracing traced(const Pixels& picture, const std::vector<Swatch>& swatches) {
  return Tracer(picture, swatches).trace();
}

}  // namespace loam
