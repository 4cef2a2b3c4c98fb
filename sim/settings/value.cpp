#include "sim/settings/value.hpp"

#include <fmt/format.h>

#include "core/text.hpp"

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

}  // namespace

std::string to_text(const Value& value) { return std::visit(Spelling{}, value); }

}  // namespace loam
