#include "outputs/pictures/legend.hpp"

#include <fmt/format.h>

#include <string>

#include "outputs/pictures/lettering.hpp"

namespace loam {
namespace {

// In dots of the font.
constexpr int padding = 4;
constexpr int line_height = lettering::height + 2;
constexpr int swatch_side = 7;

constexpr Rgb paper = Rgb::from_hex(0x0a0c12);
constexpr Rgb ink = Rgb::from_hex(0xe8e2d0);

Image sheet_for(int width, int lines) {
  return {width + 2 * padding, lines * line_height - 3 + 2 * padding, paper};
}

void write_on(Image& sheet, int left, int line, std::string_view text) {
  lettering::write(text,
                   [&](int x, int y) { sheet(padding + left + x, padding + line * line_height + y) = ink; });
}

void fill_on(Image& sheet, int line, int width, FunctionRef<Rgb(int)> color_at) {
  PixelBox{0, 0, width, swatch_side}.for_each(
      [&](int x, int y) { sheet(padding + x, padding + line * line_height + y) = color_at(x); });
}

Image legend_of_species(const std::vector<Species>& all) {
  constexpr int indent = swatch_side + 4;
  const auto label = [](const Species& it) { return it.name.empty() ? std::string("organisms") : it.name; };
  int width = 0;
  for (const Species& it : all) width = std::max(width, lettering::width_of(label(it)));
  Image sheet = sheet_for(indent + width, static_cast<int>(all.size()));
  for (int line = 0; const Species& it : all) {
    fill_on(sheet, line, swatch_side, [&](int /*x*/) { return Rgb::from_hex(it.color); });
    write_on(sheet, indent, line++, label(it));
  }
  return sheet;
}

Image legend_of_scale(std::string_view title, const ColorRange& range) {
  const std::string low = fmt::format("{:.5g}", range.low);
  const std::string middle =
      fmt::format("{:.{}g}", range.middle(), range.is_logarithmic() && range.middle() < 999 ? 3 : 5);
  const std::string high = fmt::format("{:.5g}", range.high);
  const int ends = std::max(lettering::width_of(low), lettering::width_of(high));
  const int width = std::max(90, 2 * (ends + 8) + lettering::width_of(middle));
  Image sheet = sheet_for(width, 3);
  write_on(sheet, 0, 0, title);
  fill_on(sheet, 1, width, [&](int x) { return color_on_scale(x / (width - 1.0)); });
  write_on(sheet, 0, 2, low);
  write_on(sheet, (width - lettering::width_of(middle)) / 2, 2, middle);
  write_on(sheet, width - lettering::width_of(high), 2, high);
  return sheet;
}

}  // namespace

void draw_legend(const Coloring& coloring, Image& image) {
  const Image sheet = coloring.choice() == ColorBy::species
                          ? legend_of_species(coloring.species())
                          : legend_of_scale(name_of(*coloring.choice()), coloring.range());
  for (int dot = 1 + std::max(image.width, image.height) / 700; dot > 0; --dot) {
    const PixelBox box{padding * dot, padding * dot, (padding + sheet.width) * dot,
                       (padding + sheet.height) * dot};
    if (box.right > image.width || box.bottom > image.height ||
        3 * box.width() * box.height() > image.width * image.height)
      continue;
    box.for_each([&](int x, int y) {
      const Rgb color = sheet(x / dot - padding, y / dot - padding);
      image(x, y) = color == paper ? mixed(image(x, y), paper, 0.85) : color;
    });
    return;
  }
}

}  // namespace loam
