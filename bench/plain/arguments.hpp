#pragma once

#include <charconv>
#include <cstdio>
#include <optional>
#include <string_view>

namespace plain {

// Empty unless the whole text is a number from `least` to `most`.
template <class Number>
std::optional<Number> number_in(std::string_view text, Number least, Number most) {
  Number value{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error == std::errc() && end == text.end() && value >= least && value <= most) return value;
  return std::nullopt;
}

inline std::optional<int> ticks_in(std::string_view text) { return number_in(text, 1, 1'000'000'000); }

// Returns the exit status for bad input.
inline int refuse(const char* message) {
  std::fprintf(stderr, "%s\n", message);
  return 2;
}

}  // namespace plain
