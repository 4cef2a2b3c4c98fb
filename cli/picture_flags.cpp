#include "cli/picture_flags.hpp"

#include <fmt/format.h>

#include "cli/messages.hpp"
#include "core/text.hpp"

namespace loam::cli {
namespace {

PixelSize parse_pixel_size(const std::string& text) {
  const std::vector<std::string> sides = split(lower_case(text), 'x');
  if (sides.size() > 2)
    throw InputError(fmt::format("must be like 800 or 800x600, not {}", in_quotes(excerpt(text))));
  return {static_cast<int>(parse_count(sides.front(), 1, largest_picture_side)),
          static_cast<int>(parse_count(sides.back(), 1, largest_picture_side))};
}

Region parse_region(const std::string& text) {
  const std::vector<std::string> parts = split(text, ',');
  if (parts.size() != 4 ||
      !std::ranges::all_of(parts, [](const auto& part) { return parse_number(part).has_value(); })) {
    throw InputError(fmt::format("must be four numbers, X,Y,WIDTH,HEIGHT, not {}", in_quotes(excerpt(text))));
  }
  return {*parse_number(parts[0]), *parse_number(parts[1]), *parse_number(parts[2]), *parse_number(parts[3])};
}

ColorRange parse_color_range(const std::string& text) {
  const std::vector<std::string> ends = split(text, ',');
  if (ends.size() != 2 || !parse_number(ends[0]) || !parse_number(ends[1]))
    throw InputError(fmt::format("must be two numbers, LOW,HIGH, not {}", in_quotes(excerpt(text))));
  return checked_color_range(*parse_number(ends[0]), *parse_number(ends[1]));
}

// For a name that only the world can judge.
auto looked_up_for(std::string_view flag, auto look_up) {
  try {
    return look_up();
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", flag, error.what()));
  }
}

void check_field(const FieldStyle& style, const Settings& settings) {
  if (looked_up_for("--show-field", [&] { return shown_field(style, settings); })) return;
  if (style.range) warn("--field-range has no effect without a field to draw");
  if (style.is_alone) warn("--field-alone has no effect without a field to draw");
}

// Nobody should find a PNG in a file called run.gif.
Flag picture_path_flag(std::string name, const std::string& extension, std::filesystem::path& target,
                       std::string help) {
  return {
      std::move(name), "F" + extension, std::move(help), [&target, extension](const std::string& text) {
        if (!lower_case(text).ends_with(extension)) {
          throw InputError(fmt::format("must name a {} file, not {}", extension, in_quotes(excerpt(text))));
        }
        target = text;
      }};
}

}  // namespace

Flags PictureFlags::flags() {
  const Flags files{
      picture_path_flag("--image", ".png", image_, "Draw the last tick"),
      picture_path_flag("--video", ".webp", video_, "Draw the run as an animation"),
  };
  const Flags looks{
      {"--pixels", "W[xH]", "Fit pictures into this size; the default is about 1024",
       [this](const std::string& text) { size_ = parse_pixel_size(text); }},
      {"--region", "X,Y,W,H", "Draw only this part, given from its bottom left corner",
       [this](const std::string& text) { region_ = parse_region(text); }},
      {"--color-by", "NAME",
       "Color organisms by a name of their state, or by species, founder, energy, age, generation, speed, "
       "sight, turn_rate or wander, with a legend",
       [this](const std::string& text) { color_by_ = text; }},
      {"--show-field", "NAME",
       "Draw this field, with a legend, or none; a world without terrain draws its first by default",
       [this](const std::string& text) {
         if (text.empty()) throw InputError("must name a field");
         style_.field.name = text;
       }},
      {"--field-range", "LOW,HIGH", "Fix the ends of the field's scale",
       [this](const std::string& text) { style_.field.range = parse_color_range(text); }},
      switch_flag("--field-alone", style_.field.is_alone,
                  "Draw the field in full color, without the terrain"),
      switch_flag("--show-awake", style_.show_awake, "Outline the chunks of terrain that are awake"),
  };
  const Flags scale{{"--color-range", "LOW,HIGH",
                     "Fix the ends of the scale of --color-by, so that pictures can be compared",
                     [this](const std::string& text) { style_.color_range = parse_color_range(text); }}};
  const Flags pace{
      count_flag("--frame-every", frame_every_, "Take a frame every N ticks; the default gives about 200", 1),
      count_flag("--fps", frames_per_second_, "Play N frames a second; the default is 25", 1, 60),
  };
  return joined({files, serving({"--image", "--video"}, looks), serving({"--color-by"}, scale),
                 serving({"--video"}, pace)});
}

void PictureFlags::add_destinations(std::vector<Destination>& destinations) const {
  destinations.insert(destinations.end(), {{"--image", image_}, {"--video", video_}});
}

void PictureFlags::add_recorders(Recorders& recorders, const Settings& settings,
                                 std::uint64_t start_tick) const {
  constexpr std::uint64_t usual_frames = 200;
  const Viewport viewport(settings, region_, size_);
  check_field(style_.field, settings);
  if (style_.show_awake && !settings.terrain) {
    warn(fmt::format("--show-awake has no effect without terrain{}",
                     settings.fields.empty() ? "" : ", since it does not outline the chunks of fields"));
  }
  PictureStyle style = style_;
  if (color_by_)
    style.color_by = looked_up_for("--color-by", [&] { return color_choice_named(*color_by_, settings); });
  if (style.color_by && !settings.life) warn("--color-by has no effect without organisms");
  if (style.color_range && style.color_by && !has_scale(style.color_by->by))
    warn(fmt::format("--color-range has no effect, since --color-by {} has no scale", style.color_by->name));
  if (!image_.empty()) recorders.push_back(image_recorder(image_, viewport, style));
  if (video_.empty()) return;
  const std::uint64_t ticks = std::max(settings.ticks, start_tick + 1) - start_tick;
  const VideoPace pace{frame_every_.value_or((ticks + usual_frames - 1) / usual_frames), frames_per_second_};
  recorders.push_back(video_recorder(video_, viewport, style, pace));
}

}  // namespace loam::cli
