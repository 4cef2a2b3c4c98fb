#pragma once

#include <vector>

#include "sim/language/lexer.hpp"

namespace loam::language {

// What a text says, before any name has a meaning. It points into the text.
struct Syntax {
  enum class Kind : std::uint8_t {
    // Expressions, and their parts.
    number,
    none,
    name,
    unary,        // The operand.
    arithmetic,   // The operands, from left to right. A long sum is then no deep tree.
    comparison,   // Likewise.
    logic,        // Likewise.
    conditional,  // The value, the condition and the other value.
    tuple,        // Its items.
    attribute,    // The owner.
    call,         // The arguments.
    keyword,      // The argument's value.
    generator,    // The element, the group and the conditions.
    // Statements. A call is one too.
    block,
    assignment,  // The targets, and then the value.
    update,      // The target and the value.
    branches,    // Each condition and its block, and perhaps one more block.
  };

  Kind kind;
  Span span;
  Token token{};  // A number, an operator, or a name: its own, a function's or that which a generator binds.
  std::vector<Syntax> parts;
  std::vector<Token> operators;  // Between the parts.
};

// Each throws Fault.
Syntax parse_statements(std::string_view text);
Syntax parse_expression(std::string_view text);

}  // namespace loam::language
