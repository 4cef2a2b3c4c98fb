#include "cli/flags.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "core/text.hpp"
#include "loam/error.hpp"

namespace loam::cli {
namespace {

[[noreturn]] void refuse_value(std::string_view wanted, std::string_view text) {
  throw InputError(fmt::format("must be {}, not {}", wanted, in_quotes(excerpt(text))));
}

template <class Text>
auto store_in(Text& target) {
  return [&target](const std::string& text) {
    if (text.empty()) throw InputError("must not be empty");
    target = text;
  };
}

}  // namespace

Flags joined(std::initializer_list<Flags> groups) {
  Flags all;
  for (const Flags& group : groups) all.insert(all.end(), group.begin(), group.end());
  return all;
}

Flag required(Flag flag) {
  flag.required = true;
  return flag;
}

Flag repeatable(Flag flag) {
  flag.repeatable = true;
  return flag;
}

Flags serving(const std::vector<std::string>& names, Flags flags) {
  for (Flag& flag : flags) flag.serves = names;
  return flags;
}

Flags noting(TypedFlags& typed, Flags flags) {
  for (Flag& flag : flags) {
    flag.take = [&typed, name = flag.name, take = std::move(flag.take)](const std::string& text) {
      take(text);
      typed.emplace_back(name, text);
    };
  }
  return flags;
}

Flag switch_flag(std::string name, bool& target, std::string help, bool value) {
  return {std::move(name), "", std::move(help),
          [&target, value](const std::string& /*text*/) { target = value; }};
}

Flag text_flag(std::string name, std::string value_name, std::string& target, std::string help) {
  return {std::move(name), std::move(value_name), std::move(help), store_in(target)};
}

Flag path_flag(std::string name, std::string value_name, std::filesystem::path& target, std::string help) {
  return {std::move(name), std::move(value_name), std::move(help), store_in(target)};
}

Flag number_flag(std::string name, double& target, std::string help) {
  return {std::move(name), "X", std::move(help), [&target](const std::string& text) {
            const auto number = parse_number(text);
            if (!number || !std::isfinite(*number) || *number < 0) refuse_value("a number, 0 or more", text);
            target = *number;
          }};
}

std::uint64_t parse_count(std::string_view text, std::uint64_t low, std::uint64_t high) {
  const double number = parse_number(text).value_or(-1);
  if (number != std::floor(number) || number < static_cast<double>(low) ||
      number > static_cast<double>(high)) {
    const std::string most = high == largest_count ? "1e15" : with_commas(high);
    refuse_value(fmt::format("a whole number from {} to {}", with_commas(low), most), text);
  }
  return static_cast<std::uint64_t>(number);
}

std::vector<std::uint64_t> parse_count_list(std::string_view text, std::uint64_t low, std::uint64_t high,
                                            std::size_t most) {
  std::set<std::uint64_t> counts;
  for (const std::string& part : split(text, ',')) {
    const std::size_t dots = part.find("..");
    if (part.find('-', 1) != std::string::npos) refuse_value("like 1..5 or 3,5,8", text);
    const std::uint64_t first = parse_count(trimmed(part.substr(0, dots)), low, high);
    const std::uint64_t last =
        dots == std::string::npos ? first : parse_count(trimmed(part.substr(dots + 2)), low, high);
    if (last < first) refuse_value("a rising range, like 1..5", part);
    if (last - first >= most - counts.size())
      throw InputError(fmt::format("lists more than the limit of {}", with_commas(most)));
    for (std::uint64_t count = first; count <= last; ++count) counts.insert(count);
  }
  return {counts.begin(), counts.end()};
}

std::size_t parse_choice(std::string_view text, const std::vector<std::string_view>& choices) {
  const auto found = std::ranges::find(choices, lower_case(text));
  if (found == choices.end()) refuse_value(one_of(choices), text);
  return found - choices.begin();
}

}  // namespace loam::cli
