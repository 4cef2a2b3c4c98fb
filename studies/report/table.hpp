#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace loam::studies {

// std::monostate is a blank, or null.
using Value = std::variant<std::monostate, bool, std::uint64_t, double, std::string>;

// The number in such units, if there is one.
inline Value unless_absent(std::optional<double> number, double unit = 1) {
  return number ? Value(*number / unit) : Value();
}

inline Value unless_empty(const std::string& text) { return text.empty() ? Value() : text; }

// For people: counts in groups of three, other numbers to three or four figures.
std::string readable(const Value& value);

struct Column {
  std::string key;      // Its name in CSV and JSON.
  std::string heading;  // Its name for people. Without one, they are not shown the column.
};

struct Table {
  std::string key;  // Its name in JSON, where it is a list of objects.
  std::string title;
  std::vector<Column> columns;
  std::vector<std::vector<Value>> rows;
  bool folded = false;  // A long table opens on a click.

  // Numbers line up on the right.
  bool is_numeric(std::size_t column) const;
};

// Aligned, for a terminal.
std::string to_text(const Table& table);
// Numbers round-trip exactly. Text that a spreadsheet would run as a formula gets a leading apostrophe.
std::string to_csv(const Table& table);

}  // namespace loam::studies
