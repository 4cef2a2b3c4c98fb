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

enum class Hashed : std::uint8_t {
  as_declared,
  as_in_first_release,  // By a frozen list, so such a section takes no more fields.
  never,                // It influences no later tick.
};

struct Section {
  std::string_view name;
  std::uint32_t version;  // Rises when a release changes its fields or what they mean.
  bool (*is_on)(const Settings&);
  Hashed hashed = Hashed::as_declared;
};

inline bool has_organisms(const Settings& it) { return it.life.has_value(); }
inline bool has_terrain(const Settings& it) { return it.terrain.has_value(); }
inline bool has_both_layers(const Settings& it) { return it.life && it.terrain; }

inline constexpr std::array sections{
    Section{"organisms", 1, has_organisms, Hashed::as_in_first_release},
    Section{"events", 1, has_organisms, Hashed::never},
    Section{"terrain", 1, has_terrain, Hashed::as_in_first_release},
    Section{"outlooks", 1, has_terrain, Hashed::as_in_first_release},
    Section{"habitat", 1, has_both_layers, Hashed::as_in_first_release},
};

// An unknown name does not compile.
consteval const Section* section_named(std::string_view name) {
  return &sections.at(std::ranges::find(sections, name, &Section::name) - sections.begin());
}

struct FieldId {
  const Section* section;
  std::string_view name;

  friend bool operator==(const FieldId&, const FieldId&) = default;
};

}  // namespace loam

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and members.
#define LOAM_VISIT_FIELD(section, Type, name) visit(FieldId{section_named(#section), #name}, records.name...);
#define LOAM_DECLARE_FIELD(section, Type, name) Type name{};
#define LOAM_DECLARE_COLUMN(section, Type, name) ColumnOf<Type> name;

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
