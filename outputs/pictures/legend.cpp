#include "outputs/pictures/legend.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <string>
#include <utility>

#include "core/function_ref.hpp"

namespace loam {
namespace {

// A bitmap font. It has ASCII's letters, digits and a few signs. The `?` is a box, which stands for all else.
constexpr int letter_height = 9;
constexpr int advance = 6;
constexpr std::size_t letters_per_band = 14;
constexpr std::string_view alphabet =
    "abcdefghijklmnopqrstuvwxyz0123456789.-+_ ?ABCDEFGHIJKLMNOPQRSTUVWXYZ<>";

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

    ".###. ####. .###. ####. .#### ##### #...# #...# #...# #...# #...# ##### ...#. .#...",
    "#...# #...# #...# #...# #.... ..#.. #...# #...# #...# #...# #...# ....# ..#.. ..#..",
    "#...# #...# #...# #...# #.... ..#.. #...# #...# #...# .#.#. .#.#. ...#. .#... ...#.",
    "#...# ####. #...# ####. .###. ..#.. #...# #...# #.#.# ..#.. ..#.. ..#.. ..#.. ..#..",
    "#...# #.... #.#.# #.#.. ....# ..#.. #...# #...# #.#.# .#.#. ..#.. .#... ...#. .#...",
    "#...# #.... #..#. #..#. ....# ..#.. #...# .#.#. ##.## #...# ..#.. #.... ..... .....",
    ".###. #.... .##.# #...# ####. ..#.. .###. ..#.. #...# #...# ..#.. ##### .###. .###.",
    "..... ..... ..... ..... ..... ..... ..... ..... ..... ..... ..... ..... ..... .....",
    "..... ..... ..... ..... ..... ..... ..... ..... ..... ..... ..... ..... ..... .....",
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

std::vector<Legend::Swatch> swatches_of(const Coloring& coloring) {
  std::vector<Legend::Swatch> all;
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

constexpr int ramp_lines = 3;
constexpr int indent = swatch_side + 4;

int width_of(const Legend& legend) {
  int width = 0;
  for (const Legend::Swatch& it : legend.swatches) width = std::max(width, indent + width_of(it.label));
  if (!legend.ramp) return width;
  // The labels at the ends lie wholly inward of their marks, and the others around theirs.
  const std::vector<std::string>& labels = legend.ramp->labels;
  const std::size_t gaps = labels.size() - 1;
  const auto halves_at = [&](std::size_t i) { return width_of(labels[i]) * (i == 0 || i == gaps ? 2 : 1); };
  for (std::size_t i = 0; i < gaps; ++i)
    width = std::max(width, static_cast<int>(gaps) * (halves_at(i) + halves_at(i + 1) + 16) / 2);
  return std::max({width, 90, width_of(legend.ramp->title)});
}

void draw_on(Image& sheet, int line, int width, const Legend::Ramp& ramp) {
  write_on(sheet, 0, line, ramp.title);
  fill_on(sheet, line + 1, width, [&](int x) { return palette::along(ramp.colors, x / (width - 1.0)); });
  const int gaps = static_cast<int>(ramp.labels.size()) - 1;
  for (int i = 0; i <= gaps; ++i) {
    const int length = width_of(ramp.labels[i]);
    write_on(sheet, std::clamp((2 * width * i / gaps - length) / 2, 0, width - length), line + 2,
             ramp.labels[i]);
  }
}

// Empty if they have nothing to explain.
Image sheet_of(std::span<const Legend> legends) {
  int width = 0;
  int lines = 0;
  for (const Legend& it : legends) {
    width = std::max(width, width_of(it));
    lines += (it.ramp ? ramp_lines : 0) + static_cast<int>(it.swatches.size());
  }
  if (lines == 0) return {};
  Image sheet = sheet_for(width, lines);
  for (int line = 0; const auto& [ramp, swatches] : legends) {
    if (ramp) draw_on(sheet, std::exchange(line, line + ramp_lines), width, *ramp);
    for (const Legend::Swatch& it : swatches) {
      fill_on(sheet, line, swatch_side, [&](int /*x*/) { return it.color; });
      write_on(sheet, indent, line++, it.label);
    }
  }
  return sheet;
}

}  // namespace

std::string label_of(double mark, bool is_geometric_mean) {
  return fmt::format("{:.{}g}", mark, is_geometric_mean && mark < 999 ? 3 : 5);
}

Legend legend_of(const Coloring& coloring) {
  const ColorChoice& choice = *coloring.choice();
  Legend legend{.swatches = swatches_of(coloring)};
  if (const auto& range = coloring.range(); range && has_scale(choice.by)) {
    const std::string_view unit = unit_of(choice.by);
    legend.ramp = {
        unit.empty() ? choice.name : fmt::format("{} in {}", choice.name, unit),
        {palette::scale.begin(), palette::scale.end()},
        {label_of(range->low), label_of(range->middle(), range->is_logarithmic()), label_of(range->high)}};
  }
  return legend;
}

void draw_legends(std::span<const Legend> legends, Image& image) {
  const Image sheet = sheet_of(legends);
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
