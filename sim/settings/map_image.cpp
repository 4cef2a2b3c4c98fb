// Color quantization to a fixed palette: a pixel takes the material of the nearest color. That alone would
// line an antialiased edge with a third material, since halfway from stone to air lies obsidian. So a pixel
// that is a blend of two pure ones nearby chooses between those two.

#include "sim/settings/map_image.hpp"

#include <fmt/format.h>
#include <png.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <fstream>
#include <functional>
#include <limits>
#include <system_error>

#include "core/atomic_file.hpp"
#include "core/hash.hpp"
#include "core/pages.hpp"
#include "core/text.hpp"
#include "loam/error.hpp"
#include "sim/settings/check.hpp"
#include "sim/settings/input_file.hpp"
#include "sim/settings/limits.hpp"
#include "sim/settings/map.hpp"
#include "sim/settings/memory.hpp"

namespace loam {
namespace {

// A picture's own numbers, scaled to 8 bits. Gamma and color profiles are ignored, so that a pixel has the
// color that was typed into the paint program, on every machine.
struct Pixels {
  struct Pixel {
    std::uint8_t red, green, blue, alpha;

    friend bool operator==(Pixel, Pixel) = default;
  };

  Pixel operator()(int x, int y) const { return all[static_cast<std::size_t>(y) * width + x]; }

  int width = 0;
  int height = 0;
  PageVector<Pixel> all;  // Top row first.
};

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

// Throws InputError with the cause. One that is too large for a map is refused by its header.
Pixels read_png(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  std::array<png_byte, PngReader::signature_bytes> signature{};
  if (!file.read(reinterpret_cast<char*>(signature.data()), signature.size()) && !file.eof())
    throw InputError("cannot be read: " + std::generic_category().message(errno));
  if (png_sig_cmp(signature.data(), 0, signature.size()) != 0)
    throw InputError("it is no PNG; save it as one");
  return PngReader(file).read();
}

constexpr int far_from_a_color = 32 * 32;  // Squared, in steps of 8 bits.
constexpr int off_a_blend = 16 * 16;
constexpr int softest_edge = 3;  // In pixels to each side.

struct Rgb {
  int red, green, blue;

  static Rgb of(Pixels::Pixel it) { return {it.red, it.green, it.blue}; }
  static Rgb of(const PaletteEntry& it) {
    const auto color = static_cast<int>(it.color);
    return {color >> 16, color >> 8 & 0xff, color & 0xff};
  }
  Rgb operator-(Rgb other) const { return {red - other.red, green - other.green, blue - other.blue}; }
  std::int64_t dot(Rgb other) const { return red * other.red + green * other.green + blue * other.blue; }
  std::int64_t squared() const { return dot(*this); }
};

// Its squared distance from the line between two others, if it lies between them.
std::int64_t distance_from_blends(Rgb it, Rgb one, Rgb other) {
  const std::int64_t along = (it - one).dot(other - one);
  const std::int64_t length = (other - one).squared();
  if (along <= 0 || along >= length) return std::numeric_limits<std::int64_t>::max();
  return (it - one).squared() - along * along / length;
}

// Of entries that are as near, the first counts. At least one must match nearby colors.
class Quantizer {
 public:
  Quantizer(const Pixels& picture, const std::vector<PaletteEntry>& palette)
      : picture_(picture), palette_(palette), clear_(static_cast<Index>(palette.size())) {
    std::map<std::uint32_t, Index> by_color;
    for (Index i = 0; i < clear_; ++i) by_color.emplace(palette[i].color, i);
    pure_.reserve(picture.all.size());
    for (const Pixels::Pixel& it : picture.all) {
      if (!pure_.empty() && it == *(&it - 1)) {
        pure_.push_back(pure_.back());
      } else if (it.alpha < 128) {
        pure_.push_back(clear_);
      } else {
        const auto found = by_color.find(it.red << 16 | it.green << 8 | it.blue);
        pure_.push_back(found == by_color.end() ? impure : found->second);
      }
    }
  }

  QuantizedImage quantize() {
    std::vector<std::uint8_t> cells(picture_.width);
    for (int y = 0; y < picture_.height; ++y) {
      for (int x = 0; x < picture_.width; ++x)
        cells[x] = cell_of(pure_at(x, y) == impure ? choose(x, y) : pure_at(x, y));
      map_.rows.push_back(map_row_of(cells));
    }
    return {map_, warning()};
  }

 private:
  using Index = std::uint16_t;  // A entry, or `clear_`.
  static constexpr Index impure = 0xffff;

  Index pure_at(int x, int y) const { return pure_[static_cast<std::size_t>(y) * picture_.width + x]; }
  Rgb rgb_of(Index choice) const { return Rgb::of(palette_[choice]); }
  std::string material_of(Index choice) const { return choice == clear_ ? "air" : palette_[choice].material; }

  // The legend lists materials as they come, so that it does not depend on those that go unused.
  std::uint8_t cell_of(Index choice) {
    if (!cells_[choice]) {
      std::vector<std::string>& legend = map_.legend;
      cells_[choice] =
          static_cast<std::uint8_t>(std::ranges::find(legend, material_of(choice)) - legend.begin());
      if (cells_[choice] == legend.size()) legend.push_back(material_of(choice));
    }
    return *cells_[choice];
  }

  Index choose(int x, int y) {
    const Rgb color = Rgb::of(picture_(x, y));
    const std::optional<Index> side = side_of_edge(x, y, color);
    const Index nearest = nearest_to(color);
    if ((color - rgb_of(nearest)).squared() <= far_from_a_color) return side.value_or(nearest);
    ++far_;
    if (side) {
      ++far_on_edges_;
    } else if (example_.empty()) {
      example_ = fmt::format("; #{:02x}{:02x}{:02x} at cell ({}, {}) became {}", color.red, color.green,
                             color.blue, x, picture_.height - 1 - y, material_of(nearest));
    }
    return side.value_or(nearest);
  }

  Index nearest_to(Rgb color) const {
    std::pair<std::int64_t, Index> best{std::numeric_limits<std::int64_t>::max(), 0};
    for (Index i = 0; i < clear_; ++i) {
      if (palette_[i].matches_nearby) best = std::min(best, {(color - rgb_of(i)).squared(), i});
    }
    return best.second;
  }

  void list_pure_ones_around(int x, int y) {
    around_.clear();
    for (int row = std::max(y - softest_edge, 0); row <= std::min(y + softest_edge, picture_.height - 1);
         ++row) {
      for (int column = std::max(x - softest_edge, 0);
           column <= std::min(x + softest_edge, picture_.width - 1); ++column) {
        const Index it = pure_at(column, row);
        if (it < clear_ && std::ranges::find(around_, it) == around_.end()) around_.push_back(it);
      }
    }
  }

  std::optional<Index> side_of_edge(int x, int y, Rgb color) {
    list_pure_ones_around(x, y);
    std::optional<Index> side;
    std::int64_t least = off_a_blend;
    for (const Index one : around_) {
      for (const Index other : around_) {
        if (other <= one) continue;
        const std::int64_t distance = distance_from_blends(color, rgb_of(one), rgb_of(other));
        if (distance >= least) continue;
        least = distance;
        side = (color - rgb_of(one)).squared() <= (color - rgb_of(other)).squared() ? one : other;
      }
    }
    return side;
  }

  std::string warning() const {
    const bool has_colors =
        std::ranges::adjacent_find(picture_.all, std::not_equal_to{}) != picture_.all.end();
    if (far_ == 0 && map_.legend.size() == 1 && has_colors)
      return fmt::format("its colors are so alike that every pixel became {}", map_.legend[0]);
    if (far_ == 0) return "";
    std::string text = fmt::format("{} of {} {} far from every color", counted(far_, "pixel"),
                                   with_commas(pure_.size()), far_ == 1 ? "is" : "are");
    if (far_on_edges_ > 0)
      text += fmt::format("; {} on soft edges took the nearer side", with_commas(far_on_edges_));
    return example_.empty() ? text : fmt::format("{}{}. terrain.palette can name the colors", text, example_);
  }

  const Pixels& picture_;
  const std::vector<PaletteEntry>& palette_;
  const Index clear_;
  std::vector<Index> pure_;  // For each pixel, the entry whose exact color it has.
  std::vector<Index> around_;
  std::array<std::optional<std::uint8_t>, limits::palette + max_materials + 1>
      cells_{};  // For each choice, once it is used.
  Map map_;
  std::uint64_t far_ = 0;
  std::uint64_t far_on_edges_ = 0;
  std::string example_;
};

Words texts_of(const Value& value) {
  if (const auto* words = std::get_if<Words>(&value)) return *words;
  if (const auto* text = std::get_if<std::string>(&value)) return {*text};
  if (const auto* typed = std::get_if<Untyped>(&value)) return {typed->text};
  return {};
}

}  // namespace

std::filesystem::path ImageCache::copy_of(const std::string& name) const {
  return study / fmt::format("map-{:016x}.png", hash_text(name));
}

const Map& ImageCache::map_of(const std::string& name, const std::vector<PaletteEntry>& palette) {
  if (const auto known = images_.find({name, palette}); known != images_.end()) return known->second.map;
  std::error_code unreadable;
  const bool takes_copy =
      !study.empty() && !exists(folder / name, unreadable) && exists(copy_of(name), unreadable);
  const std::filesystem::path path = takes_copy ? copy_of(name) : folder / name;
  try {
    return (images_[{name, palette}] = Quantizer(read_png(path), palette).quantize()).map;
  } catch (const InputError& cause) {
    throw InputError(fmt::format("{}: {}", path.string(), cause.what()));
  }
}

std::vector<std::string> ImageCache::warnings() const {
  std::vector<std::string> all;
  for (const auto& [source, image] : images_) {
    if (!image.warning.empty())
      all.push_back(fmt::format("{}: {}", (folder / source.first).string(), image.warning));
  }
  return all;
}

std::vector<std::filesystem::path> ImageCache::files() const {
  std::vector<std::filesystem::path> all;
  all.reserve(images_.size());
  for (const auto& [source, image] : images_) all.push_back(folder / source.first);
  return all;
}

void ImageCache::keep_copies() const {
  for (const auto& [source, image] : images_) {
    const std::filesystem::path file = folder / source.first;
    if (is_regular_file(file) && !exists(copy_of(source.first)))
      write_atomically(copy_of(source.first), read_file(file, file_size(file)));
  }
}

std::optional<std::string> ImageKeys::read(const Entry& entry) {
  const Words texts = texts_of(entry.value);
  if (entry.key == image_key) {
    if (texts.size() != 1 || printable_length(texts[0]).value_or(0) == 0)
      return fmt::format("must be the path of a PNG, not {}", excerpt(to_text(entry.value)));
    image_ = texts[0];
    return std::nullopt;
  }
  if (entry.key == palette_key && std::holds_alternative<Table>(entry.value)) {
    named_.clear();
    return std::nullopt;
  }
  if (!entry.key.starts_with(std::string(palette_key) + '.') || texts.empty())
    return R"(a palette is like { "#000000" = "stone", "#ffffff" = "air" })";
  std::erase_if(named_, [&](const NamedColor& it) { return it.key == entry.key; });
  const std::string name = entry.key.substr(palette_key.size() + 1);
  for (const std::string& text : texts) {
    if (auto fault = name.starts_with('#') ? name_color(entry, name, text) : name_color(entry, text, name))
      return fault;
  }
  return std::nullopt;
}

std::optional<std::string> ImageKeys::name_color(const Entry& entry, const std::string& color,
                                                 const std::string& material) {
  PaletteEntry named{.material = lower_case(trimmed(material))};
  if (Key{.member = Color{&named.color}}.set(color))
    return fmt::format("neither {} nor {} is a color such as \"#3aa0c0\"", in_quotes(excerpt(material)),
                       in_quotes(excerpt(color)));
  const auto has_its_color = [&](const NamedColor& it) { return it.entry.color == named.color; };
  if (entry.line == 0) std::erase_if(named_, has_its_color);
  if (std::ranges::any_of(named_, has_its_color)) return fmt::format("{} is named twice", color);
  if (named_.size() == limits::palette)
    return fmt::format("a palette has at most {} colors", with_commas(limits::palette));
  named_.push_back({entry.key, named});
  return std::nullopt;
}

// Materials come by name, since their order has no effect.
std::vector<PaletteEntry> ImageKeys::palette(const Settings& settings, Faults& faults) const {
  std::vector<PaletteEntry> all;
  const MaterialNames materials(settings);
  for (const auto& [key, named] : named_) {
    if (const auto fault = materials.fault_of(named.material)) faults.add(key, *fault);
    if (!faults.has_fault(key)) all.push_back(named);
  }
  if (all.size() < named_.size()) return {};
  for (const Material& it : settings.terrain->matter.materials)
    all.push_back({it.color, it.name, named_.empty()});
  std::ranges::stable_sort(std::span(all).subspan(named_.size()), {}, &PaletteEntry::material);
  all.resize(std::min(all.size(), named_.size() + max_materials));
  return all;
}

bool ImageKeys::apply(Settings& settings, ImageCache* images, Faults& faults) const {
  const std::string key(image_key);
  if (image_.empty()) {
    if (!named_.empty())
      faults.add_conflict({std::string(palette_key), key}, "a palette needs terrain.image");
  } else if (images == nullptr) {
    faults.add(key, "only a new world starts from a picture; a saved one has its cells");
    return false;
  } else {
    const std::vector<PaletteEntry> colors = palette(settings, faults);
    if (colors.empty()) return false;
    try {
      settings.terrain->map = images->map_of(image_, colors);
    } catch (const InputError& cause) {
      faults.add(key, cause.what());
      return false;
    }
  }
  const Map& map = settings.terrain->map;
  if (width_of(map) == 0) return true;
  if (!faults.was_written("world.width")) settings.width = static_cast<double>(width_of(map));
  if (!faults.was_written("world.height")) settings.height = static_cast<double>(map.rows.size());
  return true;
}

}  // namespace loam
