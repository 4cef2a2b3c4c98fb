#include "sim/language/lexer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <span>
#include <utility>

namespace loam::language {
namespace {

struct Refusal {
  std::string_view texts;  // Separated by spaces.
  std::string_view advice;
};

constexpr std::string_view keywords = "and or not if elif else for in is pass True False None";

// The longer come first.
constexpr std::string_view symbols =
    "**= //= ** // <= >= == != += -= *= /= %= + - * / % < > = ( ) [ ] , : ; .";

constexpr auto refused_keywords = std::to_array<Refusal>({
    {"while break continue", "rules have no loops; they run again in each tick, and `state` remembers"},
    {"return", "a stage runs to its end, so put the rest under `else`"},
    {"lambda", "write an expression of each member, as in min(o.energy for o in GROUP), or nearest(GROUP)"},
    {"def class yield async await", "rules define no functions; assign the value to a name"},
    {"import from as", "rules import nothing; sin, sqrt, random and the others are there already"},
    {"global nonlocal del", "a name is either a local or listed in the species' `state`"},
    {"try except finally raise assert with", "rules have no exceptions; test with `if`"},
});

constexpr auto refused_symbols = std::to_array<Refusal>({
    {"^", "write ** for a power"},
    {"&& &", "write `and`"},
    {"|| |", "write `or`"},
    {"=== !== <> ≠", "compare with == or !="},
    {"<< >>", "multiply or divide by a power of 2"},
    {"! ~", "write `not`"},
    {"=> ≥", "write >="},
    {"=< ≤", "write <="},
    {":=", "assign with = in a statement of its own"},
    {"?", "write `A if CONDITION else B`"},
    {"{ }", "a block follows a colon, and is indented"},
    {"\" ' “ ” ‘ ’", "rules have no strings, and name a species or a material without quotes"},
    {"/*", "a comment starts with #"},
    {"× ·", "write *"},
    {"− –", "write - for a minus"},
    {"\u00a0", "it is a no-break space, so write a plain one"},
});

// The first of the words that the text starts with, or is. Otherwise nothing.
std::string_view find_among(std::string_view words, std::string_view text, bool is_whole) {
  const std::string_view initial = text.substr(0, 1);
  for (std::size_t at = words.find(initial); at < words.size(); at = words.find(initial, at + 1)) {
    if (at > 0 && words[at - 1] != ' ') continue;
    const std::string_view word = words.substr(at, words.find(' ', at) - at);
    if (is_whole ? text == word : text.starts_with(word)) return word;
  }
  return {};
}

bool is_keyword(std::string_view text) { return !find_among(keywords, text, true).empty(); }

bool is_digit(char it) { return it >= '0' && it <= '9'; }

// The bytes of the Latin, Greek or Cyrillic letter that a text starts with, or 0.
std::size_t letter_size(std::string_view text) {
  if (text.empty()) return 0;
  const auto first = static_cast<unsigned char>(text[0]);
  if (first == '_' || ((first | 32U) >= 'a' && (first | 32U) <= 'z')) return 1;
  if (first >> 5U != 6 || text.size() < 2 || static_cast<unsigned char>(text[1]) >> 6U != 2) return 0;
  const unsigned code = (first & 31U) << 6U | (static_cast<unsigned char>(text[1]) & 63U);
  const bool is_latin = code >= 0xc0 && code <= 0x17e && code != 0xd7 && code != 0xf7;
  return is_latin || (code >= 0x391 && code <= 0x3ce) || (code >= 0x400 && code <= 0x45f) ? 2 : 0;
}

std::string_view word_at(std::string_view text) {
  std::size_t size = 0;
  while (size < text.size() && (is_digit(text[size]) || letter_size(text.substr(size)) > 0))
    size += std::max<std::size_t>(letter_size(text.substr(size)), 1);
  return text.substr(0, size);
}

class Lexer {
 public:
  Lexer(std::string_view text, bool is_expression) : text_(text), has_lines_(!is_expression) {}

  std::vector<Token> run() {
    while (at_ < text_.size()) step();
    if (!brackets_.empty())
      throw Fault(brackets_.back().span, fmt::format("this {} is never closed", brackets_.back().text));
    end_line();
    at_ = tokens_.empty() ? 0 : tokens_.back().span.start;
    for (std::size_t level = 1; level < indents_.size(); ++level) add(Token::Kind::dedent, 0);
    if (!has_lines_ && !tokens_.empty()) at_ = tokens_.back().span.end;
    add(Token::Kind::end, 0);
    return std::move(tokens_);
  }

 private:
  std::string_view rest() const { return text_.substr(at_); }
  Span next(std::size_t size) const { return {at_, at_ + size}; }

  void add(Token::Kind kind, std::size_t size, double number = 0) {
    tokens_.push_back({kind, rest().substr(0, size), next(size), number});
    at_ += size;
  }

  void step() {
    const char first = text_[at_];
    if (first == ' ' || first == '\t' || first == '\f') {
      ++at_;
    } else if (first == '#') {
      at_ = std::min(text_.find_first_of("\r\n", at_), text_.size());
    } else if (first == '\r' || first == '\n') {
      if (brackets_.empty()) end_line();
      line_start_ = ++at_;
    } else if (rest().starts_with("\\\n") || rest().starts_with("\\\r\n")) {
      at_ = text_.find('\n', at_) + 1;
    } else {
      if (has_lines_ && !std::exchange(is_in_line_, true)) indent();
      read_token();
    }
  }

  void end_line() {
    if (!std::exchange(is_in_line_, false)) return;
    const std::size_t end = tokens_.back().span.end;
    tokens_.push_back({Token::Kind::newline, "", {end, end}});
  }

  void indent() {
    const std::string_view margin = text_.substr(line_start_, at_ - line_start_);
    if (indents_.empty()) indents_.push_back(margin);
    if (margin.size() > indents_.back().size() && margin.starts_with(indents_.back())) {
      indents_.push_back(margin);
      add(Token::Kind::indent, 0);
    }
    if (!indents_.back().starts_with(margin))
      throw Fault(next(0),
                  "the indentation mixes tabs and spaces in another way than that of the line before");
    for (; indents_.size() > 1 && indents_.back().size() > margin.size(); indents_.pop_back())
      add(Token::Kind::dedent, 0);
    if (indents_.back() != margin) throw Fault(next(0), "the indentation matches that of no earlier line");
  }

  void read_token() {
    const bool is_fraction = rest().size() > 1 && rest()[0] == '.' && is_digit(rest()[1]);
    if (is_digit(rest()[0]) || is_fraction) {
      read_number();
    } else if (const std::string_view word = word_at(rest()); !word.empty()) {
      refuse_among(refused_keywords, word, true);
      add(is_keyword(word) ? Token::Kind::symbol : Token::Kind::name, word.size());
    } else {
      read_symbol();
    }
  }

  void refuse_among(std::span<const Refusal> refusals, std::string_view text, bool is_whole) const {
    for (const auto& [texts, advice] : refusals) {
      if (const std::string_view found = find_among(texts, text, is_whole); !found.empty())
        throw Fault(next(found.size()), fmt::format("`{}` is not part of the language: {}", found, advice));
    }
  }

  void read_symbol() {
    const std::string_view symbol = find_among(symbols, rest(), false);
    if (symbol != "!=") refuse_among(refused_symbols, rest(), false);
    if (symbol.empty()) throw Fault(next(1), "this character is not part of the language");
    add(Token::Kind::symbol, symbol.size());
    if (symbol == "(" || symbol == "[") brackets_.push_back(tokens_.back());
    if (symbol != ")" && symbol != "]") return;
    if (brackets_.empty()) throw Fault(tokens_.back().span, fmt::format("this {} closes nothing", symbol));
    if ((brackets_.back().text == "(") != (symbol == ")"))
      throw Fault(tokens_.back().span,
                  fmt::format("this {} does not match the {} before it", symbol, brackets_.back().text));
    brackets_.pop_back();
  }

  void read_number() {
    std::size_t size = 0;
    const auto at = [&](std::size_t index) { return index < rest().size() ? rest()[index] : '\0'; };
    const auto take_digits = [&] {
      while (is_digit(at(size)) ||
             (size > 0 && is_digit(at(size - 1)) && at(size) == '_' && is_digit(at(size + 1))))
        ++size;
    };
    take_digits();
    const std::size_t whole = size;
    if (at(size) == '.') ++size;
    take_digits();
    const std::size_t mark = at(size + 1) == '+' || at(size + 1) == '-' ? 2 : 1;
    if ((at(size) == 'e' || at(size) == 'E') && is_digit(at(size + mark))) size += mark;
    take_digits();

    if (const std::size_t more = word_at(rest().substr(size)).size(); more > 0)
      throw Fault(next(size + more), "this is no decimal number; for a product, write * between the two");
    std::string digits(rest().substr(0, size));
    std::erase(digits, '_');
    double number = 0;
    if (std::from_chars(digits.data(), digits.data() + digits.size(), number).ec != std::errc())
      throw Fault(next(size), "this number is out of range");
    if (size == whole && digits[0] == '0' && number != 0)
      throw Fault(next(size), "a whole number does not start with 0");
    add(Token::Kind::number, size, number);
  }

  std::string_view text_;
  bool has_lines_;
  std::size_t at_ = 0;
  std::size_t line_start_ = 0;
  bool is_in_line_ = false;
  std::vector<std::string_view> indents_;
  std::vector<Token> brackets_;  // Those that are open.
  std::vector<Token> tokens_;
};

}  // namespace

std::vector<Token> tokens_of(std::string_view text, bool is_expression) {
  if (text.size() > longest_text) throw Fault({}, "the text is longer than the limit of 64 kB");
  return Lexer(text, is_expression).run();
}

bool is_name(std::string_view text) {
  const auto has = [&](const Refusal& it) { return !find_among(it.texts, text, true).empty(); };
  return letter_size(text) > 0 && word_at(text) == text && !is_keyword(text) &&
         std::ranges::none_of(refused_keywords, has);
}

}  // namespace loam::language
