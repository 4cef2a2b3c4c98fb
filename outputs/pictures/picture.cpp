#include "loam/picture.hpp"

#include <fmt/format.h>
#include <png.h>

#include <cstring>
#include <stdexcept>

#include "core/float_mode.hpp"
#include "outputs/pictures/camera.hpp"

namespace loam {
namespace {

std::optional<PixelSize> checked_size(const std::optional<std::array<int, 2>>& pixels) {
  if (!pixels) return std::nullopt;
  const auto [width, height] = *pixels;
  if (std::min(width, height) >= 1 && std::max(width, height) <= largest_picture_side)
    return PixelSize{width, height};
  throw InputError(fmt::format("a picture's sides are from 1 to {} pixels, not {} x {}", largest_picture_side,
                               width, height));
}

}  // namespace

Picture published(const Image& image) {
  static_assert(sizeof(Rgb) == 3);
  Picture picture{image.width, image.height, std::vector<std::uint8_t>(3 * image.pixels.size())};
  std::memcpy(picture.rgb.data(), image.pixels.data(), picture.rgb.size());
  return picture;
}

Picture draw(const World& world, const PictureOptions& options) {
  const DefaultFloatMode mode;
  PictureStyle style{.show_awake = options.show_awake,
                     .field = {.name = options.show_field, .is_alone = options.field_alone}};
  if (!options.color_by.empty()) style.color_by = color_choice_named(options.color_by, world.settings());
  if (const auto& range = options.color_range)
    style.color_range = checked_color_range((*range)[0], (*range)[1]);
  if (const auto& range = options.field_range)
    style.field.range = checked_color_range((*range)[0], (*range)[1]);
  Camera camera(world.settings(), Viewport(world.settings(), options.region, checked_size(options.pixels)),
                style);
  return published(camera.draw(camera.frame_of(world)));
}

std::string png_of(const Picture& picture) {
  if (std::min(picture.width, picture.height) < 1 ||
      picture.rgb.size() != std::size_t{3} * picture.width * picture.height)
    throw InputError(
        fmt::format("{} bytes are no picture of {} x {}", picture.rgb.size(), picture.width, picture.height));
  png_image header{.version = PNG_IMAGE_VERSION,
                   .width = static_cast<png_uint_32>(picture.width),
                   .height = static_cast<png_uint_32>(picture.height),
                   .format = PNG_FORMAT_RGB};
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(header);
  std::string bytes(size, '\0');
  if (png_image_write_to_memory(&header, bytes.data(), &size, 0, picture.rgb.data(), 0, nullptr) == 0)
    throw std::runtime_error(std::string("cannot encode a PNG: ") + header.message);
  bytes.resize(size);
  return bytes;
}

}  // namespace loam
