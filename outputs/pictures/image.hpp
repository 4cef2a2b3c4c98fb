#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace loam {

struct Rgb {
  std::uint8_t red = 0;
  std::uint8_t green = 0;
  std::uint8_t blue = 0;

  static constexpr Rgb from_hex(std::uint32_t hex) {
    return {static_cast<std::uint8_t>(hex >> 16), static_cast<std::uint8_t>(hex >> 8),
            static_cast<std::uint8_t>(hex)};
  }
  constexpr std::uint32_t hex() const { return std::uint32_t{red} << 16 | std::uint32_t{green} << 8 | blue; }

  friend bool operator==(Rgb, Rgb) = default;
};

// From all of `from` at 0 to all of `to` at 1.
constexpr Rgb mixed(Rgb from, Rgb to, double share) {
  const int weight = static_cast<int>(std::clamp(share, 0.0, 1.0) * 256);
  const auto mix = [weight](int one, int other) {
    return static_cast<std::uint8_t>((one * (256 - weight) + other * weight + 128) / 256);
  };
  return {mix(from.red, to.red), mix(from.green, to.green), mix(from.blue, to.blue)};
}

// Columns from `left` up to but without `right`, and rows likewise. Rows count from the top.
struct PixelBox {
  int left = 0;
  int top = 0;
  int right = 0;
  int bottom = 0;

  int width() const { return right - left; }
  int height() const { return bottom - top; }
  bool empty() const { return right <= left || bottom <= top; }

  template <class Visit>
  void for_each(Visit&& visit) const {
    for (int y = top; y < bottom; ++y) {
      for (int x = left; x < right; ++x) visit(x, y);
    }
  }
};

struct Image {
  Image() = default;
  Image(int columns, int rows, Rgb color = {})
      : width(columns), height(rows), pixels(static_cast<std::size_t>(columns) * rows, color) {}

  Rgb& operator()(int x, int y) { return pixels[static_cast<std::size_t>(y) * width + x]; }
  Rgb operator()(int x, int y) const { return pixels[static_cast<std::size_t>(y) * width + x]; }
  PixelBox box() const { return {0, 0, width, height}; }

  friend bool operator==(const Image&, const Image&) = default;

  int width = 0;
  int height = 0;
  std::vector<Rgb> pixels;
};

}  // namespace loam
