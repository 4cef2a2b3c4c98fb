#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "sim/language/fault.hpp"

namespace loam::language {

struct Token {
  enum class Kind : std::uint8_t { name, number, symbol, newline, indent, dedent, end };

  Kind kind;
  std::string_view text;  // Keywords are symbols.
  Span span;
  double number = 0;
};

// As Python's, but the whole text may be indented. Throws Fault. In an expression, lines mean nothing.
std::vector<Token> tokens_of(std::string_view text, bool is_expression);

// Whether rules could call something so.
bool is_name(std::string_view text);

}  // namespace loam::language
