#include "bench/verify/difference.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "bench/study_folder.hpp"
#include "loam/scenario.hpp"
#include "sim/io/output/event_recorder.hpp"
#include "sim/io/text.hpp"

namespace loam::bench {
namespace {

// Equal texts mean equal bits, since a number is written so that it reads back exactly.
std::string text_of(double number) { return fmt::format("{}", number + 0.0); }
std::string text_of(std::uint64_t number) { return std::to_string(number); }
std::string text_of(const std::optional<std::uint64_t>& number) { return number ? text_of(*number) : "none"; }
std::string text_of(const std::array<std::uint32_t, 4>& words) {
  return fmt::format("{:08x}", fmt::join(words, " "));
}

class Comparison {
 public:
  std::vector<Difference> between(const Origin& one, const Origin& other) {
    compare_settings(one.settings, other.settings);
    const WorldState& a = *one.state;
    const WorldState& b = *other.state;
    note("clock", "the clock", "tick", text_of(a.tick), text_of(b.tick));
    note("controller", "the controller", "name", a.controller.value_or("none"),
         b.controller.value_or("none"));
    if (a.life && b.life) compare_life(*a.life, *b.life);
    if (a.terrain && b.terrain && one.settings.width == other.settings.width &&
        one.settings.height == other.settings.height) {
      compare_cells(one, other);
      compare_books(one, other);
    }
    return std::move(found_);
  }

 private:
  // Returns whether they differ.
  bool note(std::string_view kind, std::string_view place, std::string_view field, std::string_view one,
            std::string_view other) {
    if (one == other) return false;
    const auto [entry, is_first] = kinds_.emplace(kind, found_.size());
    if (is_first) {
      found_.push_back({std::string(place), std::string(field), std::string(one), std::string(other)});
    } else {
      ++found_[entry->second].count;
    }
    return true;
  }

  void compare_settings(Settings one, const Settings& other) {
    one.ticks = other.ticks;
    if (one == other) return;
    const auto [a, b] = first_unequal_lines(scenario_text(one), scenario_text(other));
    note("settings", "the scenario", "line", in_quotes(a), in_quotes(b));
  }

  template <class Entity>
  void compare_entities(std::string_view kind, const std::vector<Entity>& one,
                        const std::vector<Entity>& other) {
    for (auto a = one.begin(), b = other.begin(); a != one.end() || b != other.end();) {
      const bool in_one = b == other.end() || (a != one.end() && a->id <= b->id);
      const bool in_other = a == one.end() || (b != other.end() && b->id <= a->id);
      const auto place = [&] { return fmt::format("{} {}", kind, in_one ? a->id : b->id); };
      if (!in_one || !in_other) {
        note(kind, place(), "presence", in_one ? "there" : "absent", in_other ? "there" : "absent");
      } else if (*a != *b) {
        bool noted = false;
        for_each_field([&](const char* name, auto x,
                           auto y) { noted = noted || note(kind, place(), name, text_of(x), text_of(y)); },
                       *a, *b);
      }
      if (in_one) ++a;
      if (in_other) ++b;
    }
  }

  void compare_life(const LifeState& one, const LifeState& other) {
    compare_entities("organism", one.organisms, other.organisms);
    compare_entities("resource", one.resources, other.resources);
    for_each_field([&](const char* name, const auto& a,
                       const auto& b) { note("totals", "the totals", name, text_of(a), text_of(b)); },
                   one.totals, other.totals);
    const auto [a, b] = std::ranges::mismatch(one.events, other.events);
    note("events", "the event log", fmt::format("entry {}", a - one.events.begin()),
         a == one.events.end() ? "absent" : event_json(*a),
         b == other.events.end() ? "absent" : event_json(*b));
  }

  static const std::string& name_of(const Origin& world, std::size_t material) {
    return world.settings.terrain->matter.materials[material].name;
  }

  void compare_cells(const Origin& one, const Origin& other) {
    const std::vector<std::uint8_t>& a = one.state->terrain->cells;
    const std::vector<std::uint8_t>& b = other.state->terrain->cells;
    const auto width = static_cast<std::size_t>(one.settings.width);
    for (std::size_t i = 0; i < a.size(); ++i) {
      if (name_of(one, a[i]) == name_of(other, b[i])) continue;
      note("cells", fmt::format("cell ({}, {})", i % width, i / width), "material", name_of(one, a[i]),
           name_of(other, b[i]));
    }
  }

  // All of a terrain but its cells, by (place, field), and with materials by name.
  using Books = std::map<std::pair<std::string, std::string>, std::string>;

  static Books books_of(const Origin& world) {
    const TerrainState& terrain = *world.state->terrain;
    Books books{{{"the terrain", "settled_tick"}, text_of(terrain.settled_tick)}};
    for (const auto& [start, to_the_right, obstacle] : terrain.sightings) {
      books[{fmt::format("the row at cell ({}, {})", start.x, start.y),
             to_the_right ? "right outlook" : "left outlook"}] = name_of(world, obstacle);
    }
    for (std::size_t material = 0; material < terrain.ledger.size(); ++material) {
      for (std::size_t source = 0; source < source_names.size(); ++source) {
        const std::int64_t gain = terrain.ledger[material].gains[source];
        if (gain != 0)
          books[{"the ledger of " + name_of(world, material), std::string(source_names[source])}] =
              std::to_string(gain);
      }
    }
    return books;
  }

  void compare_books(const Origin& one, const Origin& other) {
    Books a = books_of(one);
    Books b = books_of(other);
    for (const auto& [key, value] : b) a.emplace(key, "none");
    for (const auto& [key, value] : a)
      note("books", key.first, key.second, value, b.emplace(key, "none").first->second);
  }

  std::vector<Difference> found_;
  std::map<std::string_view, std::size_t> kinds_;
};

}  // namespace

std::string Difference::text() const {
  return fmt::format("{}, {}: {} against {}{}", place, field, one, other,
                     count > 1 ? fmt::format(" (and {} more)", with_commas(count - 1)) : "");
}

std::vector<Difference> differences(const Origin& one, const Origin& other) {
  return Comparison().between(one, other);
}

}  // namespace loam::bench
