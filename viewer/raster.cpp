#include "viewer/raster.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace loam::viewer {
namespace {

// The first square on an axis, and how many there are.
std::pair<double, double> squares_along(double start, double length, double step, double side) {
  constexpr double stride = 64;
  const double all = std::ceil(side / step);
  const double first = std::clamp(std::floor(start / step / stride) * stride, 0.0, all);
  const double end = std::clamp(std::ceil((start + length) / step / stride) * stride, first, all);
  return {first, end - first};
}

std::size_t equal_bytes(const std::uint8_t* one, const std::uint8_t* other, std::size_t most) {
  constexpr std::size_t word = 8;
  std::size_t count = 0;
  while (count + word <= most && std::memcmp(one + count, other + count, word) == 0) count += word;
  while (count < most && one[count] == other[count]) ++count;
  return count;
}

}  // namespace

Grid Grid::over(const Region& region, double finest, const Settings& settings) {
  constexpr double most_squares = 2.5e6;
  constexpr double longest_side = 8192;
  for (double step = std::exp2(std::ceil(std::log2(finest)));; step *= 2) {
    const auto [column, columns] = squares_along(region.x, region.width, step, settings.width);
    const auto [row, rows] = squares_along(region.y, region.height, step, settings.height);
    if (columns * rows == 0) return {.step = step};
    if (columns * rows <= most_squares && std::max(columns, rows) <= longest_side)
      return {column * step, row * step, step, static_cast<int>(columns), static_cast<int>(rows)};
  }
}

void write_varint(std::uint64_t number, std::string& out) {
  for (; number >= 0x80; number >>= 7) out += static_cast<char>(number | 0x80);
  out += static_cast<char>(number);
}

void write_runs(const Raster& raster, const Raster& earlier, std::string& out) {
  constexpr std::uint8_t unchanged = 255;
  const bool is_comparable = earlier.grid == raster.grid;
  const std::uint8_t* values = raster.values.data();
  for (std::size_t done = 0, size = raster.values.size(); done < size;) {
    const std::size_t kept =
        is_comparable ? equal_bytes(values + done, earlier.values.data() + done, size - done) : 0;
    const std::size_t length =
        kept > 0 ? kept : 1 + equal_bytes(values + done, values + done + 1, size - done - 1);
    write_varint(length, out);
    out += static_cast<char>(kept > 0 ? unchanged : values[done]);
    done += length;
  }
}

}  // namespace loam::viewer
