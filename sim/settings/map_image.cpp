#include "sim/settings/map_image.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <system_error>

#include "core/atomic_file.hpp"
#include "core/hash.hpp"
#include "core/text.hpp"
#include "loam/error.hpp"
#include "sim/settings/check.hpp"
#include "sim/settings/input_file.hpp"
#include "sim/settings/limits.hpp"
#include "sim/settings/map.hpp"

namespace loam {
namespace {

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
    return (images_[{name, palette}] = quantized(read_png(path), palette)).map;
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
