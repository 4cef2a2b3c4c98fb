#pragma once

#include <string>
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

}  // namespace loam
