#include "sim/settings/key.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <concepts>

#include "core/text.hpp"
#include "sim/settings/limits.hpp"

namespace loam {
namespace {

struct Spelling {
  std::string operator()(double number) const { return fmt::format("{}", number); }
  std::string operator()(bool flag) const { return flag ? "true" : "false"; }
  std::string operator()(const std::string& text) const { return in_quotes(text); }
  std::string operator()(const Untyped& untyped) const { return in_quotes(untyped.text); }
  std::string operator()(Table /*table*/) const { return "a table"; }
  std::string operator()(TableList /*list*/) const { return "a list"; }
  std::string operator()(const Unusable& unusable) const { return unusable.what; }

  std::string operator()(const Words& words) const {
    constexpr std::size_t most_on_a_line = 8;
    const bool is_long = words.size() > most_on_a_line;
    const char* const separator = is_long ? ",\n  " : ", ";
    std::string list;
    for (const std::string& word : words) list += (list.empty() ? "" : separator) + in_quotes(word);
    return is_long ? fmt::format("[\n  {},\n]", list) : fmt::format("[{}]", list);
  }
};

struct Getter {
  using Result = std::optional<Value>;

  static Result unless_empty(const std::string& text) { return text.empty() ? Result{} : text; }

  template <class Number>
  Result operator()(const Number* number) const {
    return static_cast<double>(*number);
  }
  Result operator()(const std::optional<std::uint64_t>* count) const {
    return *count ? (*this)(&**count) : Result{};
  }
  Result operator()(const bool* flag) const { return *flag; }
  Result operator()(Color color) const { return fmt::format("#{:06x}", *color.rgb); }
  Result operator()(Glyph glyph) const { return unless_empty(*glyph.text); }
  Result operator()(MaterialName material) const { return unless_empty(*material.name); }
  Result operator()(MaterialPair pair) const { return Words(pair.names->begin(), pair.names->end()); }
  Result operator()(NameList list) const { return *list.names; }
  Result operator()(MapPart part) const { return part.texts->empty() ? Result{} : *part.texts; }
  Result operator()(CodeText code) const { return unless_empty(*code.text); }
  Result operator()(Stages stages) const {
    if (stages.texts->empty()) return {};
    return stages.texts->size() == 1 ? Value(stages.texts->front()) : Value(*stages.texts);
  }
  Result operator()(FirstValue first) const {
    if (*first.is_boolean) return *first.number != 0;
    return *first.number;
  }
  Result operator()(Choice choice) const {
    return *choice.index < choice.names.size() ? std::string(choice.names[*choice.index]) : "";
  }
};

// Each call stores the value and returns nothing, or returns what the key would have taken.
class Setter {
 public:
  using Wanted = std::optional<std::string>;

  Setter(const Value& value, Range range) : value_(value), range_(range) {}

  Wanted operator()(double* member) const {
    const auto given = number();
    if (!given) return fmt::format("a number {}", bounds());
    *member = *given;
    return {};
  }

  template <std::integral Whole>
  Wanted operator()(Whole* member) const {
    const auto given = number();
    if (!given || *given != std::floor(*given)) return fmt::format("a whole number {}", bounds());
    *member = static_cast<Whole>(*given);
    return {};
  }

  Wanted operator()(std::optional<std::uint64_t>* member) const {
    std::uint64_t count = 0;
    Wanted wanted = (*this)(&count);
    if (!wanted) *member = count;
    return wanted;
  }

  Wanted operator()(bool* member) const {
    const std::string word = lower_case(untyped() ? untyped()->text : to_text(value_));
    if (word != "true" && word != "false") return "true or false";
    *member = word == "true";
    return {};
  }

  Wanted operator()(Color color) const {
    const std::string hex = lower_case(text().value_or(""));
    if (hex.size() != 7 || hex.find_last_not_of("0123456789abcdef") != 0 || hex[0] != '#') {
      return "a color such as \"#3aa0c0\"";
    }
    std::from_chars(hex.data() + 1, hex.data() + hex.size(), *color.rgb, 16);
    return {};
  }

  Wanted operator()(Glyph glyph) const {
    if (printable_length(text().value_or("")) != 1) return "one printable character";
    *glyph.text = *text();
    return {};
  }

  Wanted operator()(MaterialName material) const {
    if (!text()) return "a material's name";
    *material.name = lower_case(trimmed(*text()));
    return {};
  }

  Wanted operator()(MaterialPair pair) const {
    Words names = untyped() ? split(untyped()->text, ',') : Words{};
    if (const auto* words = std::get_if<Words>(&value_)) names = *words;
    if (names.size() != 2) return R"(two materials, such as ["water", "lava"])";
    *pair.names = {lower_case(trimmed(names[0])), lower_case(trimmed(names[1]))};
    return {};
  }

  Wanted operator()(NameList list) const {
    const auto* words = std::get_if<Words>(&value_);
    // An empty list looks like one of tables.
    if (words == nullptr && !text() && !std::holds_alternative<TableList>(value_)) return "a list of names";
    Words names = words ? *words : Words{};
    if (text() && !trimmed(*text()).empty()) names = split(*text(), ',');
    for (std::string& name : names) name = lower_case(trimmed(name));
    *list.names = std::move(names);
    return {};
  }

  Wanted operator()(MapPart part) const {
    if (part.ignores_case) return (*this)(NameList{part.texts});
    const auto* words = std::get_if<Words>(&value_);
    if (words == nullptr && !std::holds_alternative<TableList>(value_)) return "a list of texts";
    *part.texts = words ? *words : Words{};
    return {};
  }

  Wanted operator()(CodeText code) const {
    if (!text()) return "a text in quotes";
    *code.text = *text();
    return {};
  }

  Wanted operator()(Stages stages) const {
    if (!text())
      return (*this)(MapPart{stages.texts, false}) ? Wanted("a text in quotes, or a list of them") : Wanted();
    *stages.texts = {*text()};
    return {};
  }

  Wanted operator()(FirstValue first) const {
    bool flag = false;
    *first.is_boolean = !(*this)(&flag);
    if (*first.is_boolean) *first.number = flag ? 1 : 0;
    return *first.is_boolean || !(*this)(first.number) ? Wanted() : "a number, true or false";
  }

  Wanted operator()(Choice choice) const {
    const auto found = std::ranges::find(choice.names, lower_case(trimmed(text().value_or(""))));
    if (found == choice.names.end()) return one_of(choice.names);
    *choice.index = static_cast<std::uint8_t>(found - choice.names.begin());
    return {};
  }

 private:
  const Untyped* untyped() const { return std::get_if<Untyped>(&value_); }

  std::optional<std::string> text() const {
    if (const auto* string = std::get_if<std::string>(&value_)) return *string;
    if (untyped()) return untyped()->text;
    return std::nullopt;
  }

  // Only one within the range, which nan is not.
  std::optional<double> number() const {
    std::optional<double> given = untyped() ? parse_number(untyped()->text) : std::nullopt;
    if (const auto* typed = std::get_if<double>(&value_)) given = *typed;
    if (given && *given >= range_.low && *given <= range_.high) return *given + 0.0;  // -0 becomes 0.
    return std::nullopt;
  }

  std::string bounds() const {
    const auto spelled = [](double bound) {
      const bool readable = bound >= 1000 && bound <= limits::cap * 2;
      return readable ? with_commas(static_cast<std::uint64_t>(bound)) : fmt::format("{:g}", bound);
    };
    return fmt::format("from {} to {}", spelled(range_.low), spelled(range_.high));
  }

  const Value& value_;
  Range range_;
};

}  // namespace

std::string to_text(const Value& value) { return std::visit(Spelling{}, value); }

std::optional<Value> Key::get() const { return std::visit(Getter{}, member); }

std::optional<std::string> Key::set(const Value& value) const {
  const auto wanted = std::visit(Setter(value, range), member);
  if (!wanted) return std::nullopt;
  return fmt::format("must be {}, not {}", *wanted, excerpt(to_text(value)));
}

}  // namespace loam
