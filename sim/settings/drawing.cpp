#include "sim/settings/drawing.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.hpp"
#include "loam/error.hpp"
#include "sim/settings/check_matter.hpp"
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

std::optional<std::string> Drawing::read(const Entry& entry) {
  const Words texts = texts_of(entry.value);
  if (entry.key == image_key) {
    if (texts.size() != 1 || printable_length(texts[0]).value_or(0) == 0)
      return fmt::format("must be the path of a PNG, not {}", excerpt(to_text(entry.value)));
    image_ = texts[0];
    return std::nullopt;
  }
  if (entry.key == palette_key && std::holds_alternative<Table>(entry.value)) {
    palette_.clear();
    return std::nullopt;
  }
  if (!entry.key.starts_with(std::string(palette_key) + '.') || texts.empty())
    return R"(a palette is like { "#000000" = "stone", "#ffffff" = "air" })";
  std::erase_if(palette_, [&](const NamedColor& it) { return it.key == entry.key; });
  const std::string name = entry.key.substr(palette_key.size() + 1);
  for (const std::string& text : texts) {
    if (auto fault = name.starts_with('#') ? name_color(entry, name, text) : name_color(entry, text, name))
      return fault;
  }
  return std::nullopt;
}

std::optional<std::string> Drawing::name_color(const Entry& entry, const std::string& color,
                                               const std::string& material) {
  Swatch swatch{.material = lower_case(trimmed(material))};
  if (Key{.member = Color{&swatch.color}}.set(color))
    return fmt::format("neither {} nor {} is a color such as \"#3aa0c0\"", in_quotes(excerpt(material)),
                       in_quotes(excerpt(color)));
  const auto has_its_color = [&](const NamedColor& it) { return it.swatch.color == swatch.color; };
  if (entry.line == 0) std::erase_if(palette_, has_its_color);
  if (std::ranges::any_of(palette_, has_its_color)) return fmt::format("{} is named twice", color);
  if (palette_.size() == limits::palette)
    return fmt::format("a palette has at most {} colors", with_commas(limits::palette));
  palette_.push_back({entry.key, swatch});
  return std::nullopt;
}

// Materials come by name, since their order has no effect.
std::vector<Swatch> Drawing::swatches(const Settings& settings, Faults& faults) const {
  std::vector<Swatch> all;
  const MaterialNames materials(settings);
  for (const auto& [key, swatch] : palette_) {
    if (const auto fault = materials.fault_of(swatch.material)) faults.add(key, *fault);
    if (!faults.has_fault(key)) all.push_back(swatch);
  }
  if (all.size() < palette_.size()) return {};
  for (const Material& it : settings.terrain->matter.materials)
    all.push_back({it.color, it.name, palette_.empty()});
  std::ranges::stable_sort(std::span(all).subspan(palette_.size()), {}, &Swatch::material);
  all.resize(std::min(all.size(), palette_.size() + max_materials));
  return all;
}

bool Drawing::apply(Settings& settings, Atlas* atlas, Faults& faults) const {
  const std::string key(image_key);
  if (image_.empty()) {
    if (!palette_.empty())
      faults.add_conflict({std::string(palette_key), key}, "a palette needs terrain.image");
  } else if (atlas == nullptr) {
    faults.add(key, "only a new world starts from a picture; a saved one has its cells");
    return false;
  } else {
    const std::vector<Swatch> colors = swatches(settings, faults);
    if (colors.empty()) return false;
    try {
      settings.terrain->map = atlas->map_of(image_, colors);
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
