// Recursive descent, with a function for each of Python's levels of precedence.

#include "sim/language/parser.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace loam::language {
namespace {

class Parser {
 public:
  explicit Parser(std::vector<Token> tokens) : tokens_(std::move(tokens)) {}

  Syntax whole_block() { return statements_until(Token::Kind::end); }

  Syntax whole_expression() {
    Syntax it = expression();
    if (is_at({"="})) fail("a measure is one expression, and assigns nothing");
    if (peek().kind != Token::Kind::end) expected("an operator");
    return it;
  }

 private:
  using Kind = Syntax::Kind;
  using Symbols = std::initializer_list<std::string_view>;
  using Rule = Syntax (Parser::*)();

  const Token& peek(std::size_t ahead = 0) const {
    return tokens_[std::min(at_ + ahead, tokens_.size() - 1)];
  }
  const Token& take() { return tokens_[at_++]; }

  bool is_at(Symbols wanted) const {
    return peek().kind == Token::Kind::symbol && std::ranges::find(wanted, peek().text) != wanted.end();
  }

  bool accept(std::string_view symbol) {
    if (!is_at({symbol})) return false;
    ++at_;
    return true;
  }

  [[noreturn]] void fail(const std::string& message) const { throw Fault(peek().span, message); }

  [[noreturn]] void expected(std::string_view what) const {
    if (peek().text.empty()) fail(fmt::format("expected {}, but the line ends", what));
    fail(fmt::format("expected {}, not `{}`", what, peek().text.substr(0, 40)));
  }

  void expect(std::string_view symbol) {
    if (is_at({"="})) fail("= assigns; to compare, write ==");
    if (!accept(symbol)) expected(fmt::format("`{}`", symbol));
  }

  const Token& name() {
    if (peek().kind != Token::Kind::name) expected("a name");
    return take();
  }

  // It reaches from there to the last token taken.
  Syntax made(Kind kind, std::size_t start, const Token& token = {}, std::vector<Syntax> parts = {}) const {
    return {kind, {start, tokens_[at_ - 1].span.end}, token, std::move(parts)};
  }

  static std::vector<Syntax> list_of(auto... parts) {
    std::vector<Syntax> list;
    (list.push_back(std::move(parts)), ...);
    return list;
  }

  void descend() {
    if (++depth_ > deepest_nesting)
      fail(fmt::format("this is nested deeper than the limit of {}", deepest_nesting));
  }

  Syntax nested(Rule rule) {
    descend();
    Syntax it = (this->*rule)();
    --depth_;
    return it;
  }

  // Statements.

  Syntax statements_until(Token::Kind last) {
    Syntax all{Kind::block, peek().span};
    while (peek().kind != last) {
      if (peek().kind == Token::Kind::indent)
        fail("this line is indented, but the one before opens no block");
      if (is_at({"elif", "else"})) fail("this belongs to no `if`; indent it as far as its `if`");
      if (is_at({"if"})) {
        all.parts.push_back(branches());
      } else {
        add_line_to(all);
      }
    }
    take();
    return all;
  }

  Syntax branches() {
    Syntax it{Kind::branches, take().span};
    do {
      it.parts.push_back(expression());
      it.parts.push_back(nested(&Parser::block));
    } while (accept("elif"));
    if (!accept("else")) return it;
    if (is_at({"if"})) fail("write `elif` for `else if`");
    it.parts.push_back(nested(&Parser::block));
    return it;
  }

  Syntax block() {
    expect(":");
    if (peek().kind != Token::Kind::newline) {
      Syntax line{Kind::block, peek().span};
      add_line_to(line);
      return line;
    }
    if (peek(1).kind != Token::Kind::indent)
      fail("expected an indented block after this line; `pass` does nothing");
    at_ += 2;
    return statements_until(Token::Kind::dedent);
  }

  void add_line_to(Syntax& statements) {
    do {
      if (!accept("pass")) statements.parts.push_back(simple_statement());
    } while (accept(";") && peek().kind != Token::Kind::newline);
    if (is_at({":"})) fail("a colon only follows `if`, `elif` or `else`");
    if (peek().kind != Token::Kind::newline) expected("an operator or the end of the line");
    take();
  }

  Syntax simple_statement() {
    if (is_at({"for"}))
      fail("rules have no loops; write sum(o.NAME for o in GROUP), or mean, min, max, any or all");
    if (is_at({"if"})) fail("an `if` starts a line of its own");
    if (is_at({"//"})) fail("a comment starts with #");
    if ((peek(1).text == "+" || peek(1).text == "-") && peek(2).text == peek(1).text &&
        (peek(3).text.empty() || peek(3).text == ";"))
      fail(fmt::format("write `{} {}= 1`", peek().text, peek(1).text));

    const std::size_t start = peek().span.start;
    std::vector<Syntax> parts = list_of(expressions());
    if (is_at({"+=", "-=", "*=", "/=", "//=", "%=", "**="})) {
      const Token& symbol = take();
      parts.push_back(expressions());
      return made(Kind::update, start, symbol, std::move(parts));
    }
    while (accept("=")) parts.push_back(expressions());
    return parts.size() == 1 ? std::move(parts[0]) : made(Kind::assignment, start, {}, std::move(parts));
  }

  // Expressions, from the loosest to the tightest.

  Syntax expressions() { return perhaps_a_tuple(expression()); }

  Syntax perhaps_a_tuple(Syntax first) {
    if (!is_at({","})) return first;
    const std::size_t start = first.span.start;
    std::vector<Syntax> items = list_of(std::move(first));
    while (accept(",") && !is_at({")", "]", "=", ";"}) && !peek().text.empty()) items.push_back(expression());
    return made(Kind::tuple, start, {}, std::move(items));
  }

  Syntax expression() {
    Syntax value = disjunction();
    if (!accept("if")) return value;
    const std::size_t start = value.span.start;
    Syntax condition = disjunction();
    expect("else");
    Syntax other = nested(&Parser::expression);
    return made(Kind::conditional, start, {},
                list_of(std::move(value), std::move(condition), std::move(other)));
  }

  Syntax sequence(Kind kind, Symbols between, Rule operand) {
    Syntax first = (this->*operand)();
    if (!is_at(between)) return first;
    Syntax all{kind, first.span, {}, list_of(std::move(first))};
    while (is_at(between)) {
      all.operators.push_back(whole_operator());
      all.parts.push_back((this->*operand)());
    }
    all.span.end = tokens_[at_ - 1].span.end;
    return all;
  }

  Token whole_operator() {
    Token it = take();
    if (it.text == "not") {
      expect("in");
      it.text = "not in";
    } else if (it.text == "is" && accept("not")) {
      it.text = "is not";
    }
    return it;
  }

  Syntax prefixed(Symbols prefixes, Rule same, Rule tighter) {
    if (!is_at(prefixes)) return (this->*tighter)();
    const Token& prefix = take();
    std::vector<Syntax> operand = list_of(nested(same));
    return made(Kind::unary, prefix.span.start, prefix, std::move(operand));
  }

  Syntax disjunction() { return sequence(Kind::logic, {"or"}, &Parser::conjunction); }
  Syntax conjunction() { return sequence(Kind::logic, {"and"}, &Parser::negation); }
  Syntax negation() { return prefixed({"not"}, &Parser::negation, &Parser::comparison); }
  Syntax comparison() {
    return sequence(Kind::comparison, {"<", "<=", ">", ">=", "==", "!=", "in", "not", "is"}, &Parser::sum);
  }
  Syntax sum() { return sequence(Kind::arithmetic, {"+", "-"}, &Parser::product); }
  Syntax product() { return sequence(Kind::arithmetic, {"*", "/", "//", "%"}, &Parser::factor); }
  Syntax factor() { return prefixed({"+", "-"}, &Parser::factor, &Parser::power); }

  Syntax power() {
    Syntax base = primary();
    if (!is_at({"**"})) return base;
    const std::size_t start = base.span.start;
    const Token& symbol = take();
    Syntax exponent = nested(&Parser::factor);
    Syntax it = made(Kind::arithmetic, start, {}, list_of(std::move(base), std::move(exponent)));
    it.operators = {symbol};
    return it;
  }

  Syntax primary() {
    Syntax it = atom();
    const std::size_t start = it.span.start;
    const int depth = depth_;
    while (accept(".")) {
      descend();
      const Token& attribute = name();
      it = made(Kind::attribute, start, attribute, list_of(std::move(it)));
      if (is_at({"("}))
        throw Fault(it.span, fmt::format("functions need no prefix; write {}(...)", attribute.text));
    }
    depth_ = depth;
    if (is_at({"("})) fail("only a function takes arguments; for a product, write * before the bracket");
    if (is_at({"["})) fail("rules have no indexing; nearest(GROUP) or choice(GROUP) gives one member");
    return it;
  }

  Syntax atom() {
    const std::size_t start = peek().span.start;
    if (is_at({"(", "["})) return nested(&Parser::bracketed);
    if (accept("None")) return made(Kind::none, start);
    if (is_at({"True", "False"})) {
      Token truth = take();
      truth.number = truth.text == "True" ? 1 : 0;
      return made(Kind::number, start, truth);
    }
    if (peek().kind != Token::Kind::number && peek().kind != Token::Kind::name) expected("a value");
    if (peek().kind == Token::Kind::name && peek(1).text == "(") return nested(&Parser::call);
    const Token& token = take();
    return made(token.kind == Token::Kind::name ? Kind::name : Kind::number, start, token);
  }

  // A list is a tuple, or the generator that it is made of.
  Syntax bracketed() {
    const Token& opening = take();
    Syntax it = expression();
    if (is_at({"for"})) {
      it = generator(std::move(it));
      it.operators = {opening};
    } else if (opening.text == "[" && !is_at({","})) {
      it = made(Kind::tuple, opening.span.start, {}, list_of(std::move(it)));
    } else {
      it = perhaps_a_tuple(std::move(it));
    }
    expect(opening.text == "(" ? ")" : "]");
    if (it.kind != Kind::name) it.span = {opening.span.start, tokens_[at_ - 1].span.end};
    return it;
  }

  Syntax generator(Syntax element) {
    const std::size_t start = element.span.start;
    expect("for");
    const Token& member = name();
    expect("in");
    std::vector<Syntax> parts = list_of(std::move(element), disjunction());
    while (accept("if")) parts.push_back(disjunction());
    if (is_at({"for"})) fail("groups do not nest, so there is only one `for`");
    return made(Kind::generator, start, member, std::move(parts));
  }

  Syntax call() {
    const Token& function = take();
    take();
    std::vector<Syntax> arguments;
    while (!is_at({")"})) {
      arguments.push_back(argument());
      if (!is_at({")"}) && !accept(",")) expected("`,` or `)`");
    }
    take();
    return made(Kind::call, function.span.start, function, std::move(arguments));
  }

  Syntax argument() {
    if (peek().kind == Token::Kind::name && peek(1).text == "=") {
      const Token& keyword = take();
      take();
      std::vector<Syntax> value = list_of(expression());
      return made(Kind::keyword, keyword.span.start, keyword, std::move(value));
    }
    Syntax it = expression();
    return is_at({"for"}) ? generator(std::move(it)) : std::move(it);
  }

  std::vector<Token> tokens_;
  std::size_t at_ = 0;
  int depth_ = 0;
};

}  // namespace

Syntax parse_statements(std::string_view text) { return Parser(tokens_of(text, false)).whole_block(); }

Syntax parse_expression(std::string_view text) { return Parser(tokens_of(text, true)).whole_expression(); }

}  // namespace loam::language
