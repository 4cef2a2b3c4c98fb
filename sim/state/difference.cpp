#include "sim/state/difference.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "core/chunk_coord.hpp"
#include "core/text.hpp"
#include "loam/scenario.hpp"
#include "sim/settings/rulebook.hpp"
#include "sim/settings/species.hpp"
#include "sim/state/capture.hpp"
#include "sim/state/event_json.hpp"

namespace loam {
namespace {

// Equal texts mean equal bits, since a number is written so that it reads back exactly.
std::string text_of(double number) { return fmt::format("{}", number + 0.0); }
std::string text_of(float number) { return fmt::format("{}", number); }
std::string text_of(std::integral auto number) { return std::to_string(number); }
std::string text_of(std::uint64_t number) { return number == no_number ? "none" : std::to_string(number); }
std::string text_of(const RandomStream& stream) {
  return fmt::format("{:08x}", fmt::join(stream.words, " "));
}

// All of a terrain but its cells is one kind of difference.
std::string_view kind_of(StateTable table) {
  return is_of_terrain(table) && table != StateTable::cells ? "ledgers" : name_of(table);
}

// A material that one world does not list has no row there.
constexpr std::size_t no_row = ~std::size_t{0};

// A field of one of the two worlds.
struct Side {
  const Settings& settings;
  const SavedField& field;

  std::string_view material(std::size_t row) const {
    const std::uint8_t index = row == no_row ? no_material : field.as<std::uint8_t>()[row];
    return index == no_material ? std::string_view("none") : settings.terrain->matter.materials[index].name;
  }

  std::string text(std::size_t row) const {
    if (field.names_materials) return std::string(material(row));
    if (row == no_row) return "none";
    const std::string number =
        std::visit([&](const auto& values) { return text_of(values[row]); }, field.values);
    return field.table == StateTable::materials && number == "0" ? "none" : number;
  }
};

// A field that both have.
struct FieldPair {
  Side one;
  Side other;

  bool is_same(std::size_t row, std::size_t other_row) const {
    if (one.field.names_materials) return one.material(row) == other.material(other_row);
    if (row == no_row || other_row == no_row) return one.text(row) == other.text(other_row);
    return std::visit(
        [&]<class Value>(const std::vector<Value>& values) {
          return values[row] == other.field.as<Value>()[other_row];
        },
        one.field.values);
  }
};

class Comparison {
 public:
  Comparison(const Origin& one, const Origin& other) : one_(one), other_(other) {}

  std::vector<Difference> run() {
    compare_settings();
    note("clock", "the clock", "tick", text_of(one_.tick()), text_of(other_.tick()));
    note("controller", "the controller", "name", one_.state->controller.value_or("none"),
         other_.state->controller.value_or("none"));
    if (one_.settings.life && other_.settings.life) {
      compare_by_id(StateTable::organisms, "organism");
      compare_by_id(StateTable::resources, "resource");
      compare_by_row(StateTable::totals, [](std::size_t /*row*/) { return "the totals"; });
      if (has_species(one_.settings) && have_like_species()) compare_species();
      compare_events();
    }
    if (one_.settings.width == other_.settings.width && one_.settings.height == other_.settings.height) {
      if (one_.settings.terrain && other_.settings.terrain)
        compare_terrain(static_cast<int>(one_.settings.width));
      compare_fields();
    }
    return std::move(found_);
  }

 private:
  // Returns whether they differ. Of each kind it keeps the first, and counts the rest.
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

  bool note(const FieldPair& pair, std::size_t row, std::size_t other_row, FunctionRef<std::string()> place) {
    return !pair.is_same(row, other_row) && note(kind_of(pair.one.field.table), place(), pair.one.field.name,
                                                 pair.one.text(row), pair.other.text(other_row));
  }

  // A section that only one has shows in the settings.
  std::vector<FieldPair> shared_fields(StateTable table, bool only_hashed = false) const {
    std::vector<FieldPair> pairs;
    for (const SavedField& field : one_.state->fields) {
      const SavedField* other = other_.state->find(table, field.name);
      if (field.table == table && other != nullptr && (field.section->is_hashed || !only_hashed))
        pairs.push_back({{one_.settings, field}, {other_.settings, *other}});
    }
    return pairs;
  }

  void compare_settings() {
    Settings one = one_.settings;
    one.ticks = other_.settings.ticks;
    if (one == other_.settings) return;
    const auto [a, b] = first_unequal_lines(scenario_text(one), scenario_text(other_.settings));
    note("settings", "the scenario", "line", in_quotes(a), in_quotes(b));
  }

  // Each counts once, with the first field that differs.
  void compare_by_id(StateTable table, std::string_view noun) {
    const auto pairs = shared_fields(table, !one_.state->knows_founders() || !other_.state->knows_founders());
    const auto& one = one_.state->find(table, "id")->as<EntityId>();
    const auto& other = other_.state->find(table, "id")->as<EntityId>();
    for (std::size_t a = 0, b = 0; a < one.size() || b < other.size();) {
      const bool in_one = b == other.size() || (a < one.size() && one[a] <= other[b]);
      const bool in_other = a == one.size() || (b < other.size() && other[b] <= one[a]);
      const auto place = [&] { return fmt::format("{} {}", noun, in_one ? one[a] : other[b]); };
      if (in_one && in_other) {
        note_first(pairs, a, b, place);
        ++a, ++b;
      } else {
        note(name_of(table), place(), "presence", in_one ? "there" : "absent", in_other ? "there" : "absent");
        ++(in_one ? a : b);
      }
    }
  }

  void note_first(const std::vector<FieldPair>& pairs, std::size_t row, std::size_t other_row,
                  FunctionRef<std::string()> place) {
    for (const FieldPair& pair : pairs) {
      if (note(pair, row, other_row, place)) return;
    }
  }

  void compare_by_row(StateTable table, FunctionRef<std::string(std::size_t)> place_of) {
    const auto pairs = shared_fields(table);
    for (std::size_t row = 0, rows = one_.state->rows(table); row < rows; ++row) {
      for (const FieldPair& pair : pairs) note(pair, row, row, [&] { return place_of(row); });
    }
  }

  bool have_like_species() const {
    const auto are_alike = [&](const Species& one, const Species& other) {
      return one.name == other.name &&
             GenomeLayout(one, has_terrain(one_.settings)) ==
                 GenomeLayout(other, has_terrain(other_.settings)) &&
             std::ranges::equal(one.state, other.state, {}, &StateVariable::name, &StateVariable::name);
    };
    return std::ranges::equal(one_.settings.life->species, other_.settings.life->species, are_alike);
  }

  void compare_species() {
    const std::vector<Species>& all = one_.settings.life->species;
    compare_by_row(StateTable::species, [&](std::size_t row) { return "the totals of " + all[row].name; });
    compare_numbers(
        StateTable::genomes,
        [&](std::size_t species) { return GenomeLayout(all[species], has_terrain(one_.settings)).size(); },
        [](std::size_t /*species*/, std::size_t place) {
          return fmt::format("place {} on the genome", place);
        });
    const Rulebook rulebook(one_.settings);
    compare_numbers(
        StateTable::states, [&](std::size_t species) { return rulebook.species[species].saved; },
        [&](std::size_t species, std::size_t place) {
          return place < all[species].state.size() ? all[species].state[place].name : "catch_chance";
        });
  }

  // For those that lie end to end. They are only in step while the organisms are.
  void compare_numbers(StateTable table, FunctionRef<std::size_t(std::size_t)> size_of,
                       FunctionRef<std::string(std::size_t, std::size_t)> name_of_place) {
    const auto& ids = one_.state->find(StateTable::organisms, "id")->as<EntityId>();
    const auto& species = one_.state->find(StateTable::organisms, "species")->as<std::uint8_t>();
    if (ids != other_.state->find(StateTable::organisms, "id")->as<EntityId>() ||
        one_.state->rows(table) != other_.state->rows(table))
      return;
    std::vector<std::size_t> starts{0};
    for (const std::uint8_t it : species)
      starts.push_back(starts.back() + (it < one_.settings.life->species.size() ? size_of(it) : 0));
    if (starts.back() != one_.state->rows(table)) return;
    compare_by_row(table, [&](std::size_t row) {
      const auto start = std::ranges::upper_bound(starts, row) - 1;
      const std::size_t organism = start - starts.begin();
      return fmt::format("{} of organism {}", name_of_place(species[organism], row - *start), ids[organism]);
    });
  }

  // Past the first that differs, two logs are seldom in step.
  void compare_events() {
    const std::vector<Event> one = events_of(*one_.state);
    const std::vector<Event> other = events_of(*other_.state);
    const auto [a, b] = std::ranges::mismatch(one, other);
    const std::size_t row = a - one.begin();
    const std::string entry = fmt::format("entry {}", row);
    const bool shows =
        note("events", "the event log", entry, a == one.end() ? "absent" : event_json(*a, one_.settings),
             b == other.end() ? "absent" : event_json(*b, other_.settings));
    // The text of an event leaves out the fields that its type does not use.
    if (!shows && a != one.end())
      note_first(shared_fields(StateTable::events), row, row, [&] { return "the event log, " + entry; });
  }

  void compare_terrain(int width) {
    compare_by_row(StateTable::cells,
                   [&](std::size_t row) { return fmt::format("cell ({}, {})", row % width, row / width); });
    compare_materials();
    compare_by_row(StateTable::chunk_rows, [columns = chunks_to_cover(width)](std::size_t row) {
      return fmt::format("the row at cell ({}, {})", row % columns * chunk_side, row / columns);
    });
    compare_by_row(StateTable::terrain, [](std::size_t /*row*/) { return "the terrain"; });
  }

  // By name. A page that one lacks is all 0 there.
  void compare_fields() {
    constexpr std::size_t page_size = std::size_t{chunk_side} * chunk_side;
    std::map<std::pair<std::uint32_t, std::string_view>, std::array<const float*, 2>> pages;
    for (const std::size_t side : {0, 1}) {
      const Origin& it = side == 0 ? one_ : other_;
      for (std::size_t row = 0; row < it.state->rows(StateTable::pages); ++row) {
        const std::string& name =
            it.settings.fields.at(it.state->find(StateTable::pages, "field")->as<std::uint8_t>()[row]).name;
        pages[{it.state->find(StateTable::pages, "chunk")->as<std::uint32_t>()[row], name}][side] =
            &it.state->find(StateTable::page_values, "number")->as<float>()[row * page_size];
      }
    }
    for (const auto& [place, values] : pages) {
      const std::size_t columns = chunks_to_cover(static_cast<int>(one_.settings.width));
      for (std::size_t i = 0; i < page_size; ++i) {
        const float one = values[0] ? values[0][i] : 0;
        const float other = values[1] ? values[1][i] : 0;
        if (one == other) continue;
        note("fields",
             fmt::format("cell ({}, {})", place.first % columns * chunk_side + i % chunk_side,
                         place.first / columns * chunk_side + i / chunk_side),
             place.second, text_of(one), text_of(other));
      }
    }
  }

  void compare_materials() {
    struct Rows {
      std::size_t one = no_row;
      std::size_t other = no_row;
    };
    std::map<std::string, Rows> by_name;
    for (std::size_t row = 0; const Material& it : one_.settings.terrain->matter.materials)
      by_name[it.name].one = row++;
    for (std::size_t row = 0; const Material& it : other_.settings.terrain->matter.materials)
      by_name[it.name].other = row++;
    const auto pairs = shared_fields(StateTable::materials);
    for (const auto& named : by_name) {
      for (const FieldPair& pair : pairs)
        note(pair, named.second.one, named.second.other, [&] { return "the ledger of " + named.first; });
    }
  }

  const Origin& one_;
  const Origin& other_;
  std::vector<Difference> found_;
  std::map<std::string_view, std::size_t> kinds_;
};

}  // namespace

std::string Difference::text() const {
  return fmt::format("{}, {}: {} against {}{}", place, field, one, other,
                     count > 1 ? fmt::format(" (and {} more)", with_commas(count - 1)) : "");
}

std::vector<Difference> differences(const Origin& one, const Origin& other) {
  return Comparison(one, other).run();
}

}  // namespace loam
