#include "outputs/pictures/field_picture.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "sim/settings/named.hpp"

namespace loam {
namespace {

// It may lie outside them.
int stretch_at(double place, const Stretches& it) {
  return static_cast<int>(std::floor((place - it.start) / it.length));
}

// One for each pixel or for each cell, whichever are fewer.
Stretches stretches_over(double start, double length, int pixels) {
  if (length > pixels) return {start, length / pixels, pixels};
  const double first = std::floor(start);
  return {first, 1, std::max(1, static_cast<int>(std::ceil(start + length) - first))};
}

int stretch_of_pixel(int pixel, double place, int pixels, const Stretches& it) {
  return it.count == pixels && it.length > 1 ? pixel : std::clamp(stretch_at(place, it), 0, it.count - 1);
}

}  // namespace

std::vector<float> peaks_of(std::span<const FieldChunk> chunks, const Stretches& columns,
                            const Stretches& rows, int stride) {
  struct Column {
    int in_chunk;
    int of_squares;
  };
  std::vector<float> peaks(static_cast<std::size_t>(columns.count) * rows.count);
  std::vector<Column> read;
  for (const FieldChunk& chunk : chunks) {
    read.clear();
    for (int x = 0; x < chunk.width; x += stride) {
      const int column = stretch_at(chunk.x + x + 0.5, columns);
      if (column >= 0 && column < columns.count) read.push_back({x, column});
    }
    for (int y = 0; y < chunk.height; y += stride) {
      const int row = stretch_at(chunk.y + y + 0.5, rows);
      if (row < 0 || row >= rows.count) continue;
      for (const auto [x, column] : read) {
        float& peak = peaks[static_cast<std::size_t>(row) * columns.count + column];
        peak = std::abs(chunk.at(x, y)) > std::abs(peak) ? chunk.at(x, y) : peak;
      }
    }
  }
  return peaks;
}

std::optional<std::size_t> shown_field(const FieldStyle& style, const Settings& settings) {
  const std::vector<Field>& all = settings.fields;
  if (style.name == "none" && std::ranges::count(all, style.name, &Field::name) == 0) return std::nullopt;
  if (!style.name.empty()) return field_named(style.name, settings);
  if (all.empty() || (settings.terrain && !style.is_alone && !style.range)) return std::nullopt;
  return 0;
}

palette::FieldLook field_look(bool is_alone, const Settings& settings) {
  if (settings.terrain && !is_alone) return palette::FieldLook::glow;
  return settings.life && !is_alone ? palette::FieldLook::ground : palette::FieldLook::alone;
}

FieldPicture::FieldPicture(const Settings& settings, const Viewport& viewport, std::size_t field,
                           const FieldStyle& style)
    : viewport_(viewport),
      name_(settings.fields[field].name),
      look_(field_look(style.is_alone, settings)),
      columns_(stretches_over(viewport.region().x, viewport.region().width, viewport.width())),
      rows_(stretches_over(viewport.region().y, viewport.region().height, viewport.height())),
      scale_(style.range) {}

Legend FieldPicture::draw_over(Image& image, const Frame& frame) {
  const std::vector<float> values = peaks_of(frame.field_chunks(name_), columns_, rows_);
  const FieldRange& range = scale_.follow(values, frame.tick());
  const std::vector<std::uint8_t> steps = range.steps_of(values);
  const auto tints = palette::field_tints(look_, range.signs());

  std::vector<int> columns(image.width);
  for (int x = 0; x < image.width; ++x)
    columns[x] = stretch_of_pixel(x, viewport_.x_of(x + 0.5), image.width, columns_);
  for (int y = 0; y < image.height; ++y) {
    const std::size_t row =
        stretch_of_pixel(image.height - 1 - y, viewport_.y_of(y + 0.5), image.height, rows_);
    for (int x = 0; x < image.width; ++x)
      image(x, y) = tints[steps[row * columns_.count + columns[x]]].over(image(x, y));
  }

  Legend::Ramp ramp{.title = name_};
  for (const palette::Tint& it : tints) ramp.colors.push_back(it.over(palette::background).hex());
  const std::vector<double> marks = range.marks();
  for (const double it : marks) ramp.labels.push_back(label_of(it));
  if (marks.size() == 3)
    ramp.labels[1] = label_of(marks[1], range.low > 0 && range.bend < FieldRange::straight);
  if (range.is_open_below) ramp.labels.front().insert(0, 1, at_most_sign);
  if (range.is_open_above) ramp.labels.back().insert(0, 1, at_least_sign);
  return {ramp};
}

}  // namespace loam
