#include "viewer/edits/edit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>
#include <set>

#include "core/dice.hpp"
#include "core/exact_math.hpp"
#include "core/text.hpp"
#include "sim/fields/page_pool.hpp"
#include "sim/organisms/life.hpp"
#include "sim/simulation.hpp"

namespace loam::viewer {
namespace {

constexpr auto tool_names =
    std::to_array<std::string_view>({"paint", "erase", "food", "organisms", "parameter", "field"});
constexpr std::uint64_t most_in_a_drop = 1000;

bool is_stroke(Tool tool) { return tool == Tool::paint || tool == Tool::erase || tool == Tool::field; }
bool is_drop(Tool tool) { return tool == Tool::food || tool == Tool::organisms; }

// All that lies within the radius of a line.
struct Capsule {
  Point from;
  Point to;
  double radius;

  Point along() const { return {to.x - from.x, to.y - from.y}; }
  double length_squared() const { return along().x * along().x + along().y * along().y; }

  // Its left and right end at a height. Where it has none, the left is the greater.
  std::pair<double, double> ends_at(double y) const {
    double left = std::numeric_limits<double>::infinity();
    double right = -left;
    const auto reach = [&](double x, double half_width) {
      left = std::min(left, x - half_width);
      right = std::max(right, x + half_width);
    };
    for (const Point cap : {from, to}) {
      const double room = radius * radius - (y - cap.y) * (y - cap.y);
      if (room >= 0) reach(cap.x, std::sqrt(room));
    }
    if (along().y == 0 || length_squared() == 0) return {left, right};
    for (const double side : {-radius, radius}) {
      const double aside = side / std::sqrt(length_squared());
      const double share = (y - from.y - aside * along().x) / along().y;
      if (share >= 0 && share <= 1) reach(from.x - aside * along().y + share * along().x, 0);
    }
    return {left, right};
  }

  bool holds(Point place) const {
    const auto [left, right] = ends_at(place.y);
    return place.x >= left && place.x <= right;
  }
};

Point cell_of(Point place) { return {std::floor(place.x), std::floor(place.y)}; }

// The thinnest brush takes one cell, and its line has no corner for a liquid to slip through.
Capsule stroke_of_cells(const Edit& edit) {
  constexpr double thinnest = 0.75;
  return {cell_of(edit.from), cell_of(edit.at), std::max(edit.radius, thinnest)};
}

struct RowOfCells {
  int x;
  int y;
  int width;
};

std::vector<RowOfCells> rows_under(const Edit& edit, const Settings& settings) {
  const Capsule stroke = stroke_of_cells(edit);
  const auto cells_between = [](double low, double high, double side) {
    return std::pair(static_cast<int>(std::clamp(std::ceil(low), 0.0, side)),
                     static_cast<int>(std::clamp(std::floor(high) + 1, 0.0, side)));
  };
  const auto [lowest, highest] = std::minmax(stroke.from.y, stroke.to.y);
  const auto [bottom, top] = cells_between(lowest - stroke.radius, highest + stroke.radius, settings.height);
  std::vector<RowOfCells> rows;
  for (int y = bottom; y < top; ++y) {
    const auto [left, right] = stroke.ends_at(y);
    const auto [first, end] = cells_between(left, right, settings.width);
    if (first < end) rows.push_back({first, y, end - first});
  }
  return rows;
}

void paint_stroke(const Edit& edit, const std::string& material, World& world) {
  for (const auto [x, y, width] : rows_under(edit, world.settings()))
    world.paint({.material = material, .x = x, .y = y, .width = width});
}

// Gives each of these fields its `start`. Returns why it gave none any, since half a stroke would not replay.
std::string paint_fields(const Edit& edit, std::span<const Field> fields, World& world) {
  const std::vector<RowOfCells> rows = rows_under(edit, world.settings());
  double pages = 0;
  for (const RowOfCells& it : rows) pages += (chunks_to_cover(it.width) + 1.0) / chunk_side;
  try {
    PagePool::require_room_for(pages * static_cast<double>(std::ranges::count_if(
                                           fields, [](const Field& it) { return it.start != 0; })));
  } catch (const InputError& error) {
    return error.what();
  }
  for (const Field& it : fields) {
    for (const auto [x, y, width] : rows)
      world.paint_field({.field = it.name, .x = x, .y = y, .width = width, .value = it.start});
  }
  return "";
}

// An exclusive organism fills its cell, and so goes where that would.
void erase_life(const Edit& edit, const Life& life, World& world) {
  const Capsule stroke{edit.from, edit.at, edit.radius};
  const Capsule cells = stroke_of_cells(edit);
  std::vector<EntityId> organisms;
  for (const Population& population : life.populations) {
    population.organisms.for_each([&](const OrganismRow& it) {
      if (population.species.exclusive ? cells.holds(cell_of({it.x, it.y})) : stroke.holds({it.x, it.y}))
        organisms.push_back(it.id);
    });
  }
  if (!organisms.empty()) world.remove_organisms(organisms);
  if (edit.spares_food) return;
  std::vector<EntityId> food;
  life.food.store.for_each([&](const ResourceRow& it) {
    if (stroke.holds({it.x, it.y})) food.push_back(it.id);
  });
  world.remove_resources(food);
}

Dice dice_for(const Life& life) { return Dice(life.rules.seed).with(life.clock.tick, life.totals.next_id); }

// The cells about a brush in which exclusive organisms stand.
class TakenCells {
 public:
  TakenCells(const Edit& edit, const Life& life) : size_{life.rules.width, life.rules.height} {
    for (const Population& population : life.populations) {
      if (!population.species.exclusive) continue;
      population.organisms.for_each([&](const OrganismRow& it) {
        if (std::max(std::abs(it.x - edit.at.x), std::abs(it.y - edit.at.y)) <= edit.radius + 1)
          take({it.x, it.y});
      });
    }
  }

  // Whether it was free. The world's far edges lie in no cell.
  bool take(Point place) {
    return place.x < size_.x && place.y < size_.y &&
           cells_.emplace(cell_of(place).x, cell_of(place).y).second;
  }

 private:
  Point size_;
  std::set<std::pair<double, double>> cells_;
};

// The first that it tries is the brush's center.
std::vector<Point> free_places(const Edit& edit, std::uint64_t vacancies, const Life& life,
                               std::optional<TakenCells> taken = {}) {
  constexpr std::uint64_t tries_for_each = 32;
  const std::uint64_t wanted = std::min<std::uint64_t>(edit.count, vacancies);
  std::vector<Point> places;
  for (std::uint64_t tried = 0; tried < tries_for_each * wanted && places.size() < wanted; ++tried) {
    const auto offset = [&](int axis) {
      return tried == 0 ? 0 : 2 * dice_for(life).with(tried, axis).unit() - 1;
    };
    const Point place{edit.at.x + offset(0) * edit.radius, edit.at.y + offset(1) * edit.radius};
    if (offset(0) * offset(0) + offset(1) * offset(1) <= 1 && life.has_room_at(place) &&
        (!taken || taken->take(place)))
      places.push_back(place);
  }
  return places;
}

std::string why_no_room(std::uint64_t vacancies, std::string_view table, std::uint64_t cap) {
  if (vacancies > 0) return "there is no free place under the brush";
  return fmt::format("there is no room for more, since {}.max_count is {}", table, with_commas(cap));
}

std::string drop_food(const Edit& edit, const Life& life, World& world) {
  const std::uint64_t cap = life.rules.resources.max_count;
  const std::uint64_t vacancies = cap - life.food.store.size();
  const std::vector<Point> places = free_places(edit, vacancies, life);
  if (places.empty()) return why_no_room(vacancies, "resources", cap);
  world.add_resources(places);
  return "";
}

std::string drop_organisms(const Edit& edit, const Life& life, World& world) {
  const Population& population = life.populations[world.index_of(edit.name)];
  std::optional<TakenCells> taken;
  if (population.species.exclusive) taken.emplace(edit, life);
  std::vector<Newcomer> newcomers;
  for (const Point place : free_places(edit, population.vacancies(), life, std::move(taken)))
    newcomers.push_back({edit.name, place, dice_for(life).with(newcomers.size()).unit() * exact::two_pi});
  if (newcomers.empty()) {
    return why_no_room(population.vacancies(), edit.name.empty() ? "organisms" : "species." + edit.name,
                       *population.rules.organisms.max_count);
  }
  world.add_organisms(newcomers);
  return "";
}

std::string name_among(const auto& candidates, const std::string& name, const JsonFields& fields) {
  std::vector<std::string> names;
  names.reserve(candidates.size());
  for (const auto& it : candidates) names.push_back(it.name);
  if (is_listed(names, name)) return name;
  fields.refuse("name", fmt::format("is {}, which is unknown{}", in_quotes(excerpt(name)),
                                    suggestion_or_list(name, names, "this world has")));
}

Tool tool_for(const JsonFields& fields, const Settings& settings) {
  const auto* found = std::ranges::find(tool_names, lower_case(fields.text("tool")));
  if (found == tool_names.end()) fields.refuse("tool", "must be " + one_of(tool_names));
  const auto tool = static_cast<Tool>(found - tool_names.begin());
  if (tool == Tool::paint && !settings.terrain) fields.refuse("tool", "needs a world with terrain");
  if (tool == Tool::field && !has_fields(settings)) fields.refuse("tool", "needs a world with fields");
  if (is_drop(tool) && !settings.life) fields.refuse("tool", "needs a world with organisms");
  if (tool == Tool::parameter && settings.params.empty())
    fields.refuse("tool", "needs a world with [params]");
  return tool;
}

Edit read_parameter(const JsonFields& fields, const Settings& settings) {
  fields.allow_only({"tick", "tool", "name", "value"});
  return {.tool = Tool::parameter,
          .name = name_among(settings.params, fields.text("name"), fields),
          .value = fields.number("value") + 0.0};  // -0 would come back from the file as 0.
}

}  // namespace

Edit read_edit(const JsonFields& fields, const Settings& settings) {
  const Tool tool = tool_for(fields, settings);
  if (tool == Tool::parameter) return read_parameter(fields, settings);
  fields.allow_only(
      {"tick", "tool", "name", "from", "at", "radius", tool == Tool::field ? "value" : "count"});
  Edit edit{
      .tool = tool, .at = fields.point("at"), .radius = fields.number("radius", 0, JsonFields::farthest)};
  edit.from = is_stroke(tool) && fields.has("from") ? fields.point("from") : edit.at;
  if (is_drop(tool) && fields.has("count"))
    edit.count = static_cast<std::uint32_t>(fields.count("count", 1, most_in_a_drop));
  if (tool == Tool::paint)
    edit.name = name_among(settings.terrain->matter.materials, lower_case(fields.text("name")), fields);
  if (tool == Tool::field) {
    edit.name = name_among(settings.fields, fields.text("name"), fields);
    edit.value = fields.number("value", -max_field_value, max_field_value) + 0.0;
  }
  if (tool == Tool::organisms && has_species(settings))
    edit.name = name_among(settings.life->species, lower_case(fields.text("name")), fields);
  return edit;
}

std::string json_members_of(const Edit& edit) {
  std::string text = fmt::format(R"("tool": "{}")", tool_names[static_cast<std::size_t>(edit.tool)]);
  if (!edit.name.empty()) text += R"(, "name": )" + text_of(edit.name);
  if (edit.tool == Tool::parameter || edit.tool == Tool::field)
    text += fmt::format(R"(, "value": {})", edit.value);
  if (edit.tool == Tool::parameter) return text;
  if (edit.from != edit.at) text += fmt::format(R"(, "from": [{}, {}])", edit.from.x, edit.from.y);
  text += fmt::format(R"(, "at": [{}, {}], "radius": {})", edit.at.x, edit.at.y, edit.radius);
  return is_stroke(edit.tool) ? text : fmt::format(R"({}, "count": {})", text, edit.count);
}

bool touches(const Edit& edit, const Settings& settings) {
  if (edit.tool == Tool::parameter) return true;
  const double reach = edit.radius + 2;  // A stroke is thickened, and moved to whole cells.
  const auto overlaps = [&](double from, double to, double side) {
    return std::max(from, to) + reach >= 0 && std::min(from, to) - reach <= side;
  };
  return overlaps(edit.from.x, edit.at.x, settings.width) &&
         overlaps(edit.from.y, edit.at.y, settings.height);
}

std::string make_edit(const Edit& edit, World& world) {
  const Life* life = Simulation::of(world).life.get();
  switch (edit.tool) {
    case Tool::paint: paint_stroke(edit, edit.name, world); break;
    case Tool::erase:
      if (std::string why_not = paint_fields(edit, world.settings().fields, world); !why_not.empty())
        return why_not;
      if (world.settings().terrain) paint_stroke(edit, "air", world);
      if (life) erase_life(edit, *life, world);
      break;
    case Tool::food: return drop_food(edit, *life, world);
    case Tool::organisms: return drop_organisms(edit, *life, world);
    case Tool::parameter: world.set_parameter(edit.name, edit.value); break;
    case Tool::field:
      return paint_fields(edit, std::array{Field{.name = edit.name, .start = edit.value}}, world);
  }
  return "";
}

}  // namespace loam::viewer
