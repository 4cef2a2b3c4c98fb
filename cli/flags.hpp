#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// What a command takes, as plain data. Only parser.cpp knows the library that reads it.
namespace loam::cli {

struct Flag {
  std::string name;        // "--ticks", or "WORLD" for an argument without a name.
  std::string value_name;  // "N". Empty for a switch.
  std::string help;
  std::function<void(const std::string&)> take;  // Called for each use. May throw InputError.
  bool required = false;
  bool repeatable = false;          // Otherwise the last use counts, with a warning.
  std::vector<std::string> serves;  // It has no effect without one of these flags, and then gets a warning.
};

using Flags = std::vector<Flag>;
using TypedFlags = std::vector<std::pair<std::string, std::string>>;  // Names and values.

Flags joined(std::initializer_list<Flags> groups);
Flag required(Flag flag);
Flag repeatable(Flag flag);
Flags serving(const std::vector<std::string>& names, Flags flags);
// Each use is also added to `typed`.
Flags noting(TypedFlags& typed, Flags flags);

Flag switch_flag(std::string name, bool& target, std::string help, bool value = true);
Flag text_flag(std::string name, std::string value_name, std::string& target, std::string help);
Flag path_flag(std::string name, std::string value_name, std::filesystem::path& target, std::string help);
Flag number_flag(std::string name, double& target, std::string help);

inline constexpr std::uint64_t largest_count = 1'000'000'000'000'000;

// Reads 100000, 100_000, 100k or 1e5. Throws InputError unless it is whole and in the range.
std::uint64_t parse_count(std::string_view text, std::uint64_t low = 0, std::uint64_t high = largest_count);

// Reads "1,2,4" or "1..100" or a mix, into at most `most` distinct counts in ascending order.
std::vector<std::uint64_t> parse_count_list(std::string_view text, std::uint64_t low, std::uint64_t high,
                                            std::size_t most);

// The target is an integer that holds `high`, or an optional one.
template <class Target>
Flag count_flag(std::string name, Target& target, std::string help, std::uint64_t low = 0,
                std::uint64_t high = largest_count) {
  return {std::move(name), "N", std::move(help), [&target, low, high](const std::string& text) {
            target = static_cast<Target>(parse_count(text, low, high));
          }};
}

// The place of the text among the choices, ignoring case. Throws InputError if it is none of them.
std::size_t parse_choice(std::string_view text, const std::vector<std::string_view>& choices);

// The choices name the enumeration's values in order.
template <class Enum>
Flag choice_flag(std::string name, Enum& target, std::vector<std::string_view> choices, std::string help) {
  return {std::move(name), "NAME", std::move(help),
          [&target, choices = std::move(choices)](const std::string& text) {
            target = static_cast<Enum>(parse_choice(text, choices));
          }};
}

}  // namespace loam::cli
