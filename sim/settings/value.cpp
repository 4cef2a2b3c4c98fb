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
    std::string list;
    for (const std::string& word : words) list += (list.empty() ? "" : ", ") + in_quotes(word);
    return fmt::format("[{}]", list);
  }
};

}  // namespace

std::string to_text(const Value& value) { return std::visit(Spelling{}, value); }

}  // namespace loam
