#include "studies/report/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "outputs/figures.hpp"

namespace loam::studies {
namespace {

std::string grouped(std::string digits) {
  const std::size_t sign = digits.starts_with('-') ? 1 : 0;
  for (std::size_t end = digits.size(); end > 3 + sign; end -= 3) digits.insert(end - 3, ",");
  return digits;
}

std::string rounded(double number) {
  const double size = std::abs(number);
  if (!std::isfinite(number)) return "-";
  if (size >= 1e15 || size < 1e-4) return fmt::format("{:.3g}", number);
  if (size >= 999.5) return grouped(fmt::format("{:.0f}", number));
  return fmt::format("{:.{}f}", number, std::max(0, 2 - static_cast<int>(std::floor(std::log10(size)))));
}

std::string csv_cell(const Value& value) {
  if (const auto* text = std::get_if<std::string>(&value)) return csv_field(*text);
  if (const auto* flag = std::get_if<bool>(&value)) return *flag ? "true" : "false";
  if (const auto* count = std::get_if<std::uint64_t>(&value)) return std::to_string(*count);
  const auto* number = std::get_if<double>(&value);
  return number != nullptr && std::isfinite(*number) ? fmt::format("{}", *number) : "";
}

}  // namespace

std::string readable(const Value& value) {
  if (const auto* text = std::get_if<std::string>(&value)) return *text;
  if (const auto* flag = std::get_if<bool>(&value)) return *flag ? "yes" : "no";
  if (const auto* count = std::get_if<std::uint64_t>(&value)) return grouped(std::to_string(*count));
  if (const auto* number = std::get_if<double>(&value)) return rounded(*number);
  return "-";
}

bool Table::is_numeric(std::size_t column) const {
  return std::ranges::none_of(rows,
                              [&](const auto& row) { return holds_alternative<std::string>(row[column]); });
}

std::string to_text(const Table& table) {
  std::vector<std::string> lines(1 + table.rows.size());
  for (std::size_t column = 0; column < table.columns.size(); ++column) {
    if (table.columns[column].heading.empty()) continue;
    std::vector<std::string> cells = {table.columns[column].heading};
    for (const auto& row : table.rows) cells.push_back(readable(row[column]));
    const std::size_t width = std::ranges::max(cells, {}, &std::string::size).size();
    const bool numeric = table.is_numeric(column);
    for (std::size_t line = 0; line < lines.size(); ++line) {
      lines[line] += fmt::format(fmt::runtime(numeric ? "{:>{}}  " : "{:<{}}  "), cells[line], width);
    }
  }
  std::string text;
  for (const std::string& line : lines) text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  return text;
}

std::string to_csv(const Table& table) {
  std::string csv;
  const auto end_of = [&](std::size_t column) { return column + 1 == table.columns.size() ? '\n' : ','; };
  for (std::size_t i = 0; i < table.columns.size(); ++i) csv += csv_field(table.columns[i].key) + end_of(i);
  for (const auto& row : table.rows) {
    for (std::size_t i = 0; i < row.size(); ++i) csv += csv_cell(row[i]) + end_of(i);
  }
  return csv;
}

}  // namespace loam::studies
