#include "sim/settings/map.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "core/text.hpp"
#include "sim/settings/check.hpp"
#include "sim/settings/limits.hpp"

namespace loam {
namespace {

constexpr std::size_t letters = 26;

// a to z, then Aa to Az, Ba and so on.
void append_run(std::string& row, std::size_t length, std::size_t cell) {
  if (length == 0) return;
  if (length > 1) row += std::to_string(length);
  if (cell >= letters) row += static_cast<char>('A' + cell / letters - 1);
  row += static_cast<char>('a' + cell % letters);
}

std::optional<std::size_t> take_letter(std::string_view& row, char first) {
  const std::size_t letter = row.empty() ? letters : row.front() - first;
  if (letter >= letters) return std::nullopt;
  row.remove_prefix(1);
  return letter;
}

std::string fault_of_rows(const Map& map, const Settings& settings) {
  const std::size_t width = width_of(map);
  for (std::size_t number = 1; const std::string& row : map.rows) {
    bool is_in_legend = true;
    const auto own_width = for_each_run(row, [&](auto /*x*/, auto /*length*/, std::size_t cell) {
      is_in_legend = is_in_legend && cell < map.legend.size();
    });
    if (!own_width)
      return fmt::format("row {} must be like \"12ab30a\", not {}", number, in_quotes(excerpt(row)));
    if (!is_in_legend) return fmt::format("row {} has a letter beyond terrain.map.legend", number);
    if (own_width != width)
      return fmt::format("row {} has {} cells, and the first {}", number, *own_width, width);
    ++number;
  }
  if (auto fault = fault_of_cell_count(static_cast<double>(width * map.rows.size())); !fault.empty())
    return fault;
  if (static_cast<double>(width) <= settings.width && static_cast<double>(map.rows.size()) <= settings.height)
    return "";
  return fmt::format("it is {} x {}, and does not fit into a world of {} x {}", width, map.rows.size(),
                     settings.width, settings.height);
}

}  // namespace

std::string map_row_of(std::span<const std::uint8_t> cells) {
  std::string row;
  for (auto start = cells.begin(); start != cells.end();) {
    const auto end = std::find_if(start, cells.end(), [&](std::uint8_t cell) { return cell != *start; });
    append_run(row, end - start, *start);
    start = end;
  }
  return row;
}

std::optional<std::size_t> for_each_run(std::string_view row,
                                        FunctionRef<void(std::size_t, std::size_t, std::size_t)> visit) {
  std::size_t x = 0;
  while (!row.empty()) {
    std::uint32_t length = 1;
    const auto [end, error] = std::from_chars(row.data(), row.data() + row.size(), length);
    row.remove_prefix(end - row.data());
    const auto high = take_letter(row, 'A');
    const auto low = take_letter(row, 'a');
    if (!low || length == 0 || error == std::errc::result_out_of_range) return std::nullopt;
    visit(x, length, (high ? *high + 1 : 0) * letters + *low);
    x += length;
  }
  return x > 0 && x <= limits::map_cells ? std::optional(x) : std::nullopt;
}

std::size_t width_of(const Map& map) {
  return map.rows.empty() ? 0 : for_each_run(map.rows.front(), [](auto... /*run*/) {}).value_or(0);
}

std::string fault_of_cell_count(double cells) {
  return cells > limits::map_cells ? fmt::format("a map has at most {} cells", with_commas(limits::map_cells))
                                   : "";
}

void check_map(const Settings& settings, Faults& faults) {
  const Map& map = settings.terrain->map;
  const MaterialNames materials(settings);
  for (const std::string& name : map.legend) {
    if (const auto fault = materials.fault_of(name)) faults.add("terrain.map.legend", *fault);
  }
  if (map.legend.size() > max_materials)
    faults.add("terrain.map.legend", "has more names than there can be materials");
  if (map.rows.empty()) return;
  const std::string key = faults.was_written("terrain.image") ? "terrain.image" : "terrain.map.rows";
  if (const std::string fault = fault_of_rows(map, settings); !fault.empty())
    faults.add_conflict({key, "world.width", "world.height"}, fault);
  if (settings.terrain->generator != Generator::empty)
    faults.add_conflict({"terrain.generator", key},
                        "a terrain comes from a generator or from a map, not from both");
}

Map repeated(const Map& map, std::size_t tile_width, std::size_t tile_height, int columns, int rows) {
  Map wide{.legend = map.legend};
  const std::size_t air = std::ranges::find(wide.legend, "air") - wide.legend.begin();
  if (air == wide.legend.size()) wide.legend.emplace_back("air");
  std::vector<std::string> tile(tile_height - map.rows.size());
  for (std::string& row : tile) append_run(row, tile_width, air);
  const std::size_t margin = tile_width - width_of(map);
  for (const std::string& row : map.rows) append_run(tile.emplace_back(row), margin, air);
  for (std::size_t y = 0; y < rows * tile_height; ++y) {
    std::string& row = wide.rows.emplace_back();
    for (int column = 0; column < columns; ++column) row += tile[y % tile_height];
  }
  return wide;
}

}  // namespace loam
