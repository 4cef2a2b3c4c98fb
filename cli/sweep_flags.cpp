#include "cli/sweep_flags.hpp"

#include <fmt/format.h>

#include <limits>
#include <set>

#include "core/text.hpp"
#include "loam/error.hpp"

namespace loam::cli {
namespace {

// Commas in brackets or quotes belong to a value.
std::vector<std::string> split_values(std::string_view text) {
  std::vector<std::string> values(1);
  int depth = 0;
  bool quoted = false;
  for (const char letter : text) {
    if (letter == '"') quoted = !quoted;
    if (!quoted && (letter == '[' || letter == '{')) ++depth;
    if (!quoted && (letter == ']' || letter == '}')) --depth;
    if (letter == ',' && depth == 0 && !quoted) {
      values.emplace_back();
    } else {
      values.back() += letter;
    }
  }
  for (std::string& value : values) value = std::string(trimmed(value));
  return values;
}

studies::VariedKey parse_varied_key(std::string_view text) {
  const std::size_t equals = text.find('=');
  if (equals == std::string_view::npos)
    throw InputError(
        fmt::format("must be like organisms.max_speed=10,20,40, not {}", in_quotes(excerpt(text))));
  studies::VariedKey varied{std::string(trimmed(text.substr(0, equals))),
                            split_values(text.substr(equals + 1))};
  std::set<std::string> seen;
  for (const std::string& value : varied.values) {
    if (value.empty()) throw InputError(fmt::format("{} has an empty value", excerpt(varied.key)));
    if (!seen.insert(value).second)
      throw InputError(fmt::format("{} has the value {} twice", excerpt(varied.key), excerpt(value)));
  }
  return varied;
}

}  // namespace

Flags SweepFlags::flags() {
  return {
      {"--seeds", "LIST",
       "Run each variant with these seeds, such as 1..100 or 3,5,8; the default is the scenario's own",
       [this](const std::string& text) {
         const auto list =
             parse_count_list(text, 0, std::numeric_limits<std::uint32_t>::max(), studies::most_runs);
         seeds.assign(list.begin(), list.end());
       }},
      repeatable({"--vary", "KEY=A,B,C", "Try each of these values; repeat it to try every combination",
                  [this](const std::string& text) { keys.push_back(parse_varied_key(text)); }}),
  };
}

}  // namespace loam::cli
