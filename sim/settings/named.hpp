#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <vector>

#include "core/text.hpp"
#include "loam/error.hpp"
#include "loam/settings.hpp"

namespace loam {

// Where a list has the item of that name. Throws InputError, with what it has instead.
template <class Item>
std::size_t index_named(std::string_view name, const std::vector<Item>& items, std::string_view owner,
                        std::string_view kind) {
  std::vector<std::string> names;
  std::ranges::transform(items, std::back_inserter(names), &Item::name);
  const auto found = std::ranges::find(names, name);
  if (found != names.end()) return found - names.begin();
  throw InputError(fmt::format("{} has no {} {}{}", owner, kind, in_quotes(excerpt(name)),
                               names.empty() ? "" : suggestion_or_list(name, names, "it has")));
}

inline std::size_t field_named(std::string_view name, const Settings& settings) {
  return index_named(name, settings.fields, "this world", "field");
}

}  // namespace loam
