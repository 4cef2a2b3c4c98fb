#include "sim/settings/png_reader.hpp"

#include <fmt/format.h>
#include <png.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <fstream>
#include <system_error>

#include "core/text.hpp"
#include "loam/error.hpp"
#include "sim/settings/limits.hpp"
#include "sim/settings/memory.hpp"

namespace loam {
namespace {

class PngReader {
 public:
  explicit PngReader(std::istream& file) {
    if (info_ == nullptr) throw std::bad_alloc();
    png_set_read_fn(png_, &file, fetch);
    png_set_sig_bytes(png_, signature_bytes);
    png_set_user_limits(png_, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    // Otherwise a damaged list of transparent colors is dropped in silence.
    png_set_crc_action(png_, PNG_CRC_ERROR_QUIT, PNG_CRC_ERROR_QUIT);
    // Skips all but pixels and their alpha.
    png_set_keep_unknown_chunks(png_, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
  }
  PngReader(const PngReader&) = delete;
  PngReader& operator=(const PngReader&) = delete;
  ~PngReader() { png_destroy_read_struct(&png_, &info_, nullptr); }

  Pixels read() {
    png_read_info(png_, info_);
    Pixels picture = with_room_for(png_get_image_width(png_, info_), png_get_image_height(png_, info_));
    const bool is_indexed = png_get_color_type(png_, info_) == PNG_COLOR_TYPE_PALETTE;
    if (is_indexed) {
      png_set_packing(png_);
      png_set_check_for_invalid_index(png_, 0);
    } else {
      png_set_expand(png_);
      png_set_scale_16(png_);
      png_set_gray_to_rgb(png_);
      png_set_add_alpha(png_, 0xff, PNG_FILLER_AFTER);
    }
    const int passes = png_set_interlace_handling(png_);
    png_read_update_info(png_, info_);
    for (int pass = 0; pass < passes; ++pass) {
      for (std::size_t start = 0; start < picture.all.size(); start += picture.width)
        png_read_row(png_, &picture.all[start].red, nullptr);
    }
    png_read_end(png_, info_);
    if (is_indexed) look_up_colors(picture);
    return picture;
  }

  static constexpr int signature_bytes = 8;

 private:
  static Pixels with_room_for(std::size_t width, std::size_t height) {
    if (width * height > limits::map_cells ||
        static_cast<double>(std::max(width, height)) > limits::terrain_side) {
      throw InputError(fmt::format("it has {} x {} pixels; the limit is {} in all, and {} along a side",
                                   with_commas(width), with_commas(height), with_commas(limits::map_cells),
                                   with_commas(static_cast<std::uint64_t>(limits::terrain_side))));
    }
    require_memory(7 * static_cast<double>(width * height), "reading it");
    return {static_cast<int>(width), static_cast<int>(height), PageVector<Pixels::Pixel>(width * height)};
  }

  // Each row starts with its indices, a byte each. libpng would make those past the palette black.
  void look_up_colors(Pixels& picture) const {
    png_colorp colors = nullptr;
    png_bytep alphas = nullptr;
    int color_count = 0;
    int alpha_count = 0;
    png_get_PLTE(png_, info_, &colors, &color_count);
    png_get_tRNS(png_, info_, &alphas, &alpha_count, nullptr);
    for (std::size_t start = 0; start < picture.all.size(); start += picture.width) {
      const auto* indices = reinterpret_cast<const png_byte*>(&picture.all[start]);
      for (int x = picture.width; x-- > 0;) {
        const int index = indices[x];
        if (index >= color_count) {
          throw InputError(fmt::format("it is damaged: a pixel has the index {}, and its palette has only {}",
                                       index, counted(color_count, "color")));
        }
        const auto [red, green, blue] = colors[index];
        picture.all[start + x] = {red, green, blue, index < alpha_count ? alphas[index] : png_byte{0xff}};
      }
    }
  }

  static void fetch(png_structp png, png_bytep bytes, std::size_t count) {
    auto& file = *static_cast<std::istream*>(png_get_io_ptr(png));
    if (!file.read(reinterpret_cast<char*>(bytes), static_cast<std::streamsize>(count)))
      throw InputError("it is cut short");
  }
  [[noreturn]] static void refuse(png_structp /*png*/, png_const_charp cause) {
    throw InputError(fmt::format("it is damaged: {}", cause));
  }
  // libpng drops a faulty list of transparent colors with only a warning. Beside an alpha channel, that is
  // no loss.
  static void weigh(png_structp /*png*/, png_const_charp text) {
    const std::string_view warning = text;
    if (!warning.starts_with("tRNS") || warning.ends_with("alpha channel")) return;
    throw InputError(fmt::format(
        "it is damaged: its list of transparent colors is too long for its palette, or misplaced ({})",
        warning));
  }

  png_structp png_ = png_create_read_struct(PNG_LIBPNG_VER_STRING, nullptr, refuse, weigh);
  png_infop info_ = png_create_info_struct(png_);
};

}  // namespace

Pixels read_png(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  std::array<png_byte, PngReader::signature_bytes> signature{};
  if (!file.read(reinterpret_cast<char*>(signature.data()), signature.size()) && !file.eof())
    throw InputError("cannot be read: " + std::generic_category().message(errno));
  if (png_sig_cmp(signature.data(), 0, signature.size()) != 0)
    throw InputError("it is no PNG; save it as one");
  return PngReader(file).read();
}

}  // namespace loam
