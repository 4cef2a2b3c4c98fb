#include "sim/io/picture/png.hpp"

#include <spng.h>

#include <cstdlib>
#include <memory>
#include <stdexcept>
#include <string>

#include "sim/io/output/output_file.hpp"

namespace loam {
namespace {

void expect_no_png_error(int error) {
  if (error != 0) throw std::runtime_error(std::string("cannot encode a PNG: ") + spng_strerror(error));
}

}  // namespace

void write_png(const std::filesystem::path& path, const Image& image) {
  static_assert(sizeof(Rgb) == 3);
  const std::unique_ptr<spng_ctx, decltype(&spng_ctx_free)> encoder(spng_ctx_new(SPNG_CTX_ENCODER),
                                                                    spng_ctx_free);
  spng_ihdr header{.width = static_cast<std::uint32_t>(image.width),
                   .height = static_cast<std::uint32_t>(image.height),
                   .bit_depth = 8,
                   .color_type = SPNG_COLOR_TYPE_TRUECOLOR};
  expect_no_png_error(spng_set_option(encoder.get(), SPNG_ENCODE_TO_BUFFER, 1));
  expect_no_png_error(spng_set_ihdr(encoder.get(), &header));
  expect_no_png_error(spng_encode_image(encoder.get(), image.pixels.data(), image.pixels.size() * sizeof(Rgb),
                                        SPNG_FMT_PNG, SPNG_ENCODE_FINALIZE));
  std::size_t size = 0;
  int error = 0;
  const std::unique_ptr<void, decltype(&std::free)> bytes(spng_get_png_buffer(encoder.get(), &size, &error),
                                                          std::free);
  expect_no_png_error(error);

  OutputFile file(path);
  file.write({static_cast<const char*>(bytes.get()), size});
  file.flush();
}

}  // namespace loam
