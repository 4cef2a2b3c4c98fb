#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>

namespace loam::language {

inline constexpr std::size_t longest_text = 65'536;
inline constexpr int deepest_nesting = 100;
inline constexpr std::size_t most_actions = 64;  // In one text.
inline constexpr std::size_t most_terms_of_cells = 100'000;

// Bytes of a text of rules.
struct Span {
  std::size_t start = 0;
  std::size_t end = 0;
};

// A mistake in a text, or what Python would raise when it runs. Whoever knows the file adds the line.
class Fault : public std::runtime_error {
 public:
  Fault(Span place, const std::string& message) : std::runtime_error(message), span(place) {}

  Span span;
};

}  // namespace loam::language
