#include "outputs/pictures/png.hpp"

#include <png.h>

#include <stdexcept>
#include <string>

#include "outputs/output_file.hpp"

namespace loam {

void write_png(const std::filesystem::path& path, const Image& image) {
  static_assert(sizeof(Rgb) == 3);
  png_image header{.version = PNG_IMAGE_VERSION,
                   .width = static_cast<png_uint_32>(image.width),
                   .height = static_cast<png_uint_32>(image.height),
                   .format = PNG_FORMAT_RGB};
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(header);
  std::string bytes(size, '\0');
  if (png_image_write_to_memory(&header, bytes.data(), &size, 0, image.pixels.data(), 0, nullptr) == 0)
    throw std::runtime_error(std::string("cannot encode a PNG: ") + header.message);

  OutputFile file(path);
  file.write({bytes.data(), size});
  file.flush();
}

}  // namespace loam
