// State that can grow. Every field of a world's state belongs to a section, and a section is on only in the
// worlds that use its feature. One that is off is neither hashed nor saved, so a new one moves no hash and
// disturbs no file.
//
// A record declares its fields once, in a list:
//
//   #define LOAM_NEST_FIELDS(FIELD) FIELD(nests, double, warmth) FIELD(nests, std::uint64_t, eggs)
//
//   struct Nest {
//     LOAM_FIELDS(LOAM_NEST_FIELDS)
//   };
//
// That gives it the members, and Nest::for_each_field(visit, a, b, ...), which calls
// visit(id, a.warmth, b.warmth, ...) and so on. Whatever treats all fields alike goes through that function.

#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

#include "loam/settings.hpp"

namespace loam {

struct Section {
  std::string_view name;
  std::uint32_t version;  // Rises when a release changes its fields or what they mean.
  bool (*is_on)(const Settings&);
  bool is_hashed = true;  // Unless no tick reads it.
};

inline bool has_organisms(const Settings& it) { return it.life.has_value(); }
inline bool has_terrain(const Settings& it) { return it.terrain.has_value(); }
inline bool has_species(const Settings& it) { return it.life && !it.life->species.empty(); }
inline bool is_evo(const Settings& it) { return it.model == Model::evo; }
inline std::string model_name(const Settings& it) { return is_evo(it) ? "evo" : "fair"; }
inline bool has_both_layers(const Settings& it) { return it.life && it.terrain; }
inline bool has_species_in_terrain(const Settings& it) { return has_species(it) && it.terrain; }

inline bool has_code(const Species& it) { return !it.start.empty() || !it.rules.empty(); }
inline bool has_rules(const Settings& it) {
  const auto uses_them = [](const Species& species) { return has_code(species) || !species.state.empty(); };
  return it.life && std::ranges::any_of(it.life->species, uses_them);
}
inline bool has_lattice(const Settings& it) {
  return it.life && std::ranges::any_of(it.life->species, &Species::exclusive);
}
inline bool has_fields(const Settings& it) { return !it.fields.empty(); }
inline bool has_cell_code(const Settings& it) { return !it.cells.start.empty() || !it.cells.rules.empty(); }
inline bool has_cells(const Settings& it) { return it.terrain || has_fields(it); }
inline bool has_rules_in_terrain(const Settings& it) {
  return (has_rules(it) || has_cell_code(it)) && it.terrain;
}

inline constexpr std::array sections{
    Section{"organisms", 1, has_organisms},
    Section{"events", 1, has_organisms},
    Section{"terrain", 1, has_terrain},
    Section{"motion", 1, has_terrain},
    Section{"habitat", 1, has_both_layers},
    Section{"species", 1, has_species},
    Section{"grazing", 1, has_species_in_terrain},
    Section{"edits", 1, has_organisms},
    Section{.name = "ancestry", .version = 1, .is_on = has_organisms, .is_hashed = false},
    Section{.name = "removals", .version = 1, .is_on = has_organisms, .is_hashed = false},
    Section{"rules", 1, has_rules},
    Section{"building", 1, has_rules_in_terrain},
    Section{.name = "mates", .version = 1, .is_on = has_rules, .is_hashed = false},
    Section{"fields", 1, has_fields},
};

// An unknown name does not compile.
consteval const Section* section_named(std::string_view name) {
  return &sections.at(std::ranges::find(sections, name, &Section::name) - sections.begin());
}

struct FieldId {
  const Section* section;
  std::string_view name;
};

inline constexpr std::string_view unused_while_off = "a section that is off is not used";

// For that invariant: a field that has left its default, and yet would be neither hashed nor saved. Or
// nothing.
template <class Fields, class Record>
std::string_view field_used_while_off(const Record& record, const Settings& settings) {
  static constexpr Record defaults{};
  std::string_view found;
  Fields::for_each_field(
      [&](FieldId field, const auto& value, const auto& unused) {
        if (!field.section->is_on(settings) && value != unused) found = field.name;
      },
      record, defaults);
  return found;
}

struct AnyMember {
  template <class Type>
  operator Type() const;
};

// Of a plain struct, to check a list of its members.
template <class Record, class... Members>
consteval std::size_t member_count() {
  if constexpr (requires { Record{Members{}..., AnyMember{}}; })
    return member_count<Record, Members..., AnyMember>();
  return sizeof...(Members);
}

}  // namespace loam

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and members.
#define LOAM_VISIT_FIELD(section, Type, name) visit(FieldId{section_named(#section), #name}, records.name...);
#define LOAM_COUNT_FIELD(section, Type, name) +1
#define LOAM_DECLARE_FIELD(section, Type, name) Type name{};
#define LOAM_DECLARE_COLUMN(section, Type, name) ColumnOf<Type> name;

#define LOAM_FIELD_COUNT(LIST) (0 LIST(LOAM_COUNT_FIELD))

// Only the function, for a list of members that exist already.
#define LOAM_FOR_EACH_FIELD(LIST) \
  [[gnu::always_inline]] static void for_each_field(auto&& visit, auto&... records) { LIST(LOAM_VISIT_FIELD) }

#define LOAM_FIELDS(LIST) LIST(LOAM_DECLARE_FIELD) LOAM_FOR_EACH_FIELD(LIST)

// A Container<Type> for each field.
#define LOAM_COLUMNS(LIST, Container) \
  template <class Value>              \
  using ColumnOf = Container<Value>;  \
  LIST(LOAM_DECLARE_COLUMN) LOAM_FOR_EACH_FIELD(LIST)
// NOLINTEND(bugprone-macro-parentheses)
