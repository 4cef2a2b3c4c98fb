#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <variant>
#include <vector>

namespace loam {

// From a command line: the key that it is given to decides what it means.
struct Untyped {
  std::string text;
};

// The opening of a table, or of a list of tables. What they hold follows in entries of its own.
struct Table {};
struct TableList {};

// Something that no key takes, such as "a date".
struct Unusable {
  std::string what;
};

using Words = std::vector<std::string>;

// Every allowed whole number is exact as a double, so 20, 20.0 and 2e1 are one value.
using Value = std::variant<double, bool, std::string, Words, Untyped, Table, TableList, Unusable>;

// As TOML, or in words where it is no plain value.
std::string to_text(const Value& value);

// Members whose type does not say how they are written.
struct Color {
  std::uint32_t* rgb;
};

struct Glyph {
  std::string* text;
};

// Empty stands for none, unless the key is required.
struct MaterialName {
  std::string* name;
};

struct MaterialPair {
  std::array<std::string, 2>* names;
};

// Any number of names, which ignore case.
struct NameList {
  Words* names;
};

// The legend or the rows of a map. Empty stands for none.
struct MapPart {
  Words* texts;
  bool ignores_case;
};

// Rules or a measure. Empty stands for none, as it does for the next.
struct CodeText {
  std::string* text;
};
// One text, or a list of them.
struct Stages {
  Words* texts;
};
// A number, or true or false.
struct FirstValue {
  double* number;
  bool* is_boolean;
};
// An enumeration, with a name for each of its values in order.
struct Choice {
  template <class Enum>
    requires std::is_same_v<std::underlying_type_t<Enum>, std::uint8_t>
  Choice(Enum* member, std::span<const std::string_view> all_names)
      : index(reinterpret_cast<std::uint8_t*>(member)), names(all_names) {}

  std::uint8_t* index;
  std::span<const std::string_view> names;
};

struct Range {
  double low = 0;
  double high = 0;
};

// One setting: its name in a scenario, the member that holds it, and what it may be.
struct Key {
  using Member = std::variant<double*, int*, std::uint32_t*, std::uint64_t*, std::optional<std::uint64_t>*,
                              bool*, Color, Glyph, MaterialName, MaterialPair, NameList, MapPart, CodeText,
                              Stages, FirstValue, Choice>;

  enum class Role : std::uint8_t {
    plain,
    required,  // Its table is incomplete without it.
    grows,     // --size multiplies it.
  };

  // Empty while the member is unset.
  std::optional<Value> get() const;
  // The same as TOML.
  std::string text() const {
    const std::optional<Value> value = get();
    return value ? to_text(*value) : "";
  }
  // Stores the value, or says what is wrong with it.
  std::optional<std::string> set(const Value& value) const;

  std::string_view name;
  Member member;
  Range range{};  // For numbers.
  Role role = Role::plain;
};

}  // namespace loam
