#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <string>

#include "core/function_ref.hpp"
#include "outputs/pictures/coloring.hpp"

namespace loam {
namespace {

// A bitmap font. It has ASCII's letters, digits and a few signs. The `?` is a box, which stands for all else.
constexpr int letter_height = 9;
constexpr int advance = 6;
constexpr std::size_t letters_per_band = 14;
constexpr std::string_view alphabet = "abcdefghijklmnopqrstuvwxyz0123456789.-+_ ?ABCDEFGHIJKLMNOPQRSTUVWXYZ";

constexpr auto shapes = std::to_array<std::string_view>({
    "..... #.... ..... ....# ..... ..##. ..... #.... ..#.. ...#. #.... .##.. ..... .....",
    "..... #.... ..... ....# ..... .#... ..... #.... ..... ..... #.... ..#.. ..... .....",
    ".###. ####. .#### .#### .###. ####. .#### ####. .##.. ..##. #..#. ..#.. ####. ####.",
    "....# #...# #.... #...# #...# .#... #...# #...# ..#.. ...#. #.#.. ..#.. #.#.# #...#",
    ".#### #...# #.... #...# ##### .#... #...# #...# ..#.. ...#. ###.. ..#.. #.#.# #...#",
    "#...# #...# #.... #...# #.... .#... #...# #...# ..#.. ...#. #..#. ..#.. #.#.# #...#",
    ".#### ####. .#### .#### .###. .#... .#### #...# .###. ...#. #...# .###. #.#.# #...#",
    "..... ..... ..... ..... ..... ..... ....# ..... ..... #..#. ..... ..... ..... .....",
    "..... ..... ..... ..... ..... ..... .###. ..... ..... .##.. ..... ..... ..... .....",

    "..... ..... ..... ..... ..... .#... ..... ..... ..... ..... ..... ..... .###. ..#..",
    "..... ..... ..... ..... ..... .#... ..... ..... ..... ..... ..... ..... #...# .##..",
    ".###. ####. .#### #.##. .#### ####. #...# #...# #...# #...# #...# ##### #...# ..#..",
    "#...# #...# #...# ##..# #.... .#... #...# #...# #...# .#.#. #...# ...#. #...# ..#..",
    "#...# #...# #...# #.... .###. .#... #...# #...# #.#.# ..#.. #...# ..#.. #...# ..#..",
    "#...# #...# #...# #.... ....# .#... #...# .#.#. #.#.# .#.#. #...# .#... #...# ..#..",
    ".###. ####. .#### #.... ####. ..##. .#### ..#.. .#.#. #...# .#### ##### .###. .###.",
    "..... #.... ....# ..... ..... ..... ..... ..... ..... ..... ....# ..... ..... .....",
    "..... #.... ....# ..... ..... ..... ..... ..... ..... ..... .###. ..... ..... .....",

    ".###. ####. ...#. ##### .###. ##### .###. .###. ..... ..... ..... ..... ..... .....",
    "#...# ....# ..##. #.... #.... ....# #...# #...# ..... ..... ..... ..... ..... #####",
    "....# ....# .#.#. ####. #.... ...#. #...# #...# ..... ..... ..#.. ..... ..... #...#",
    "...#. .###. #..#. ....# ####. ...#. .###. .#### ..... ..... ..#.. ..... ..... #...#",
    "..#.. ....# ##### ....# #...# ..#.. #...# ....# ..... .###. ##### ..... ..... #...#",
    ".#... ....# ...#. ....# #...# ..#.. #...# ....# .##.. ..... ..#.. ..... ..... #...#",
    "##### ####. ...#. ####. .###. ..#.. .###. .###. .##.. ..... ..#.. ..... ..... #####",
    "..... ..... ..... ..... ..... ..... ..... ..... ..... ..... ..... ##### ..... .....",
    "..... ..... ..... ..... ..... ..... ..... ..... ..... ..... ..... ..... ..... .....",

    ".###. ####. .###. ####. ##### ##### .###. #...# .###. ..### #...# #.... #...# #...#",
    "#...# #...# #...# #...# #.... #.... #...# #...# ..#.. ...#. #..#. #.... ##.## #...#",
    "#...# #...# #.... #...# #.... #.... #.... #...# ..#.. ...#. #.#.. #.... #.#.# ##..#",
    "##### ####. #.... #...# ####. ####. #.### ##### ..#.. ...#. ##... #.... #.#.# #.#.#",
    "#...# #...# #.... #...# #.... #.... #...# #...# ..#.. ...#. #.#.. #.... #...# #..##",
    "#...# #...# #...# #...# #.... #.... #...# #...# ..#.. #..#. #..#. #.... #...# #...#",
    "#...# ####. .###. ####. ##### #.... .#### #...# .###. .##.. #...# ##### #...# #...#",
    "..... ..... ..... ..... ..... ..... ..... ..... ..... ..... ..... ..... ..... .....",
    "..... ..... ..... ..... ..... ..... ..... ..... ..... ..... ..... ..... ..... .....",

    ".###. ####. .###. ####. .#### ##### #...# #...# #...# #...# #...# #####",
    "#...# #...# #...# #...# #.... ..#.. #...# #...# #...# #...# #...# ....#",
    "#...# #...# #...# #...# #.... ..#.. #...# #...# #...# .#.#. .#.#. ...#.",
    "#...# ####. #...# ####. .###. ..#.. #...# #...# #.#.# ..#.. ..#.. ..#..",
    "#...# #.... #.#.# #.#.. ....# ..#.. #...# #...# #.#.# .#.#. ..#.. .#...",
    "#...# #.... #..#. #..#. ....# ..#.. #...# .#.#. ##.## #...# ..#.. #....",
    ".###. #.... .##.# #...# ####. ..#.. .###. ..#.. #...# #...# ..#.. #####",
    "..... ..... ..... ..... ..... ..... ..... ..... ..... ..... ..... .....",
    "..... ..... ..... ..... ..... ..... ..... ..... ..... ..... ..... .....",
});

bool starts_a_letter(char byte) { return (byte & 0xc0) != 0x80; }

int width_of(std::string_view text) {
  return advance * static_cast<int>(std::ranges::count_if(text, starts_a_letter)) - 1;
}

// Calls dot(x, y) for each, with rows from the top.
void for_each_dot(std::string_view text, FunctionRef<void(int, int)> dot) {
  int left = 0;
  for (const char byte : text) {
    if (!starts_a_letter(byte)) continue;
    const std::size_t letter = alphabet.find(alphabet.find(byte) == std::string_view::npos ? '?' : byte);
    for (int y = 0; y < letter_height; ++y) {
      const std::string_view row =
          shapes[letter / letters_per_band * letter_height + y].substr(letter % letters_per_band * advance);
      for (int x = 0; x < advance - 1; ++x) {
        if (row[x] == '#') dot(left + x, y);
      }
    }
    left += advance;
  }
}

// In dots of the font.
constexpr int padding = 4;
constexpr int line_height = letter_height + 2;
constexpr int swatch_side = 7;

constexpr Rgb paper = palette::legend_paper.color;

Image sheet_for(int width, int lines) {
  return {width + 2 * padding, lines * line_height - 3 + 2 * padding, paper};
}

void write_on(Image& sheet, int left, int line, std::string_view text) {
  for_each_dot(text, [&](int x, int y) {
    sheet(padding + left + x, padding + line * line_height + y) = palette::legend_ink;
  });
}

void fill_on(Image& sheet, int line, int width, FunctionRef<Rgb(int)> color_at) {
  PixelBox{0, 0, width, swatch_side}.for_each(
      [&](int x, int y) { sheet(padding + x, padding + line * line_height + y) = color_at(x); });
}

struct Swatch {
  std::string label;
  Rgb color;
};

std::vector<Swatch> swatches_of(const Coloring& coloring) {
  std::vector<Swatch> all;
  const ColorChoice& choice = *coloring.choice();
  if (choice.by == ColorBy::state_boolean)
    all = {{choice.name, palette::boolean(true)}, {"not " + choice.name, palette::boolean(false)}};
  if (coloring.has_neutrals()) all.push_back({"other species", palette::neutral});
  if (choice.by == ColorBy::species) {
    for (const Species& it : coloring.species())
      all.push_back({it.name.empty() ? "organisms" : it.name, Rgb::from_hex(it.color)});
  }
  for (const auto& [founder, size] : coloring.families()) {
    all.push_back(
        {fmt::format("{} of founder {}", size, founder == no_entity ? "unknown" : std::to_string(founder)),
         palette::family(palette::family_index(founder))});
  }
  return all;
}

// A title, a ramp and the values of its ends and middle.
struct Scale {
  static constexpr int lines = 3;

  Scale(const ColorChoice& choice, const ColorRange& range)
      : title(unit_of(choice.by).empty() ? choice.name
                                         : fmt::format("{} in {}", choice.name, unit_of(choice.by))),
        low(fmt::format("{:.5g}", range.low)),
        middle(
            fmt::format("{:.{}g}", range.middle(), range.is_logarithmic() && range.middle() < 999 ? 3 : 5)),
        high(fmt::format("{:.5g}", range.high)) {}

  int least_width() const {
    const int ends = std::max(width_of(low), width_of(high));
    return std::max({90, width_of(title), 2 * (ends + 8) + width_of(middle)});
  }

  void draw_on(Image& sheet, int width) const {
    write_on(sheet, 0, 0, title);
    fill_on(sheet, 1, width, [&](int x) { return palette::along(palette::scale, x / (width - 1.0)); });
    write_on(sheet, 0, 2, low);
    write_on(sheet, (width - width_of(middle)) / 2, 2, middle);
    write_on(sheet, width - width_of(high), 2, high);
  }

  std::string title;
  std::string low;
  std::string middle;
  std::string high;
};

Image legend_of(const std::optional<Scale>& scale, const std::vector<Swatch>& swatches) {
  constexpr int indent = swatch_side + 4;
  int width = scale ? scale->least_width() : 0;
  for (const Swatch& it : swatches) width = std::max(width, indent + width_of(it.label));
  int line = scale ? Scale::lines : 0;
  Image sheet = sheet_for(width, line + static_cast<int>(swatches.size()));
  if (scale) scale->draw_on(sheet, width);
  for (const Swatch& it : swatches) {
    fill_on(sheet, line, swatch_side, [&](int /*x*/) { return it.color; });
    write_on(sheet, indent, line++, it.label);
  }
  return sheet;
}

}  // namespace

void draw_legend(const Coloring& coloring, Image& image) {
  const ColorChoice& choice = *coloring.choice();
  std::optional<Scale> scale;
  if (has_scale(choice.by) && coloring.range()) scale.emplace(choice, *coloring.range());
  const std::vector<Swatch> swatches = swatches_of(coloring);
  if (!scale && swatches.empty()) return;
  const Image sheet = legend_of(scale, swatches);
  for (int dot = 1 + std::max(image.width, image.height) / 700; dot > 0; --dot) {
    const PixelBox box{padding * dot, padding * dot, (padding + sheet.width) * dot,
                       (padding + sheet.height) * dot};
    if (box.right > image.width || box.bottom > image.height ||
        3 * box.width() * box.height() > image.width * image.height)
      continue;
    box.for_each([&](int x, int y) {
      const Rgb color = sheet(x / dot - padding, y / dot - padding);
      image(x, y) = color == paper ? palette::legend_paper.over(image(x, y)) : color;
    });
    return;
  }
}

}  // namespace loam
