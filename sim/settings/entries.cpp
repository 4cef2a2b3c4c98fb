// The only file that knows toml++.

#include "sim/settings/entries.hpp"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>

#include "core/text.hpp"
#include "loam/error.hpp"
#include "sim/settings/limits.hpp"

namespace loam {
namespace {

// Where the string or comment that starts at `start` ends.
std::size_t end_of_quoted(std::string_view text, std::size_t start) {
  const char mark = text[start];
  if (mark == '#') return std::min(text.find('\n', start), text.size()) - 1;
  const std::string closing(text.substr(start).starts_with(std::string(3, mark)) ? 3 : 1, mark);
  std::size_t at = start + closing.size();
  while (at < text.size() && !text.substr(at).starts_with(closing))
    at += mark == '"' && text[at] == '\\' ? 2 : 1;
  return std::min(text.find_first_not_of(mark, at), text.size()) - 1;
}

// toml++ limits the nesting of values, but recurses without limit over the parts of a dotted key.
void refuse_deep_keys(std::string_view text, std::string_view name) {
  std::size_t parts = 1;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (letter == '"' || letter == '\'' || letter == '#') at = end_of_quoted(text, at);
    if (letter == '=' || letter == ',' || letter == '\n') parts = 1;
    if (letter == '.' && ++parts > limits::key_parts) {
      throw InputError(fmt::format("{}:{}: a key has more than the limit of {} dotted parts", name,
                                   1 + std::ranges::count(text.substr(0, at), '\n'), limits::key_parts));
    }
  }
}

std::string_view line_of(std::string_view text, std::size_t number) {
  for (; number > 1; --number) text.remove_prefix(text.find('\n') + 1);
  return trimmed(text.substr(0, text.find('\n')));
}

toml::table parse(std::string_view text, std::string_view name) {
  if (text.starts_with("\x89PNG"))
    throw InputError(fmt::format("{}: this is a picture; name it in a scenario, as terrain.image", name));
  if (text.find('\0') != std::string_view::npos) {
    throw InputError(fmt::format("{}: this is not UTF-8 text; save a scenario as UTF-8", name));
  }
  refuse_deep_keys(text, name);
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& error) {
    const std::size_t line = error.source().begin.line;
    throw InputError(
        fmt::format("{}:{}: {}\n    {}", name, line, error.description(), excerpt(line_of(text, line))));
  }
}

Value value_of(const toml::array& array) {
  if (array.empty() || array.is_array_of_tables()) return TableList{};
  if (!array.is_homogeneous(toml::node_type::string)) return Unusable{"this list"};
  Words words;
  for (const toml::node& word : array) words.push_back(word.as_string()->get());
  return words;
}

Value value_of(const toml::node& node) {
  if (const auto* whole = node.as_integer()) return static_cast<double>(whole->get());
  if (const auto* number = node.as_floating_point()) return number->get();
  if (const auto* flag = node.as_boolean()) return flag->get();
  if (const auto* text = node.as_string()) return text->get();
  if (const auto* array = node.as_array()) return value_of(*array);
  if (node.is_table()) return Table{};
  return Unusable{"a date or time"};
}

class Flattener {
 public:
  // A change has no file.
  explicit Flattener(std::string_view file) : file_(file.substr(file.starts_with("\xef\xbb\xbf") ? 3 : 0)) {}

  void add_members(const std::string& prefix, const toml::table& table) {
    std::vector<std::pair<std::string_view, const toml::node*>> members;
    for (const auto& [name, node] : table) members.emplace_back(name.str(), &node);
    std::ranges::stable_sort(members, [](const auto& left, const auto& right) {
      return left.second->source().begin < right.second->source().begin;
    });
    for (const auto& [name, node] : members) add(prefix + std::string(name), *node);
  }

  void add(const std::string& key, const toml::node& node) {
    constexpr std::size_t longer_than_any_table = 256;
    entries.push_back({key, value_of(node), file_.empty() ? 0 : node.source().begin.line});
    if (key.starts_with("measures.") || key.ends_with(".start") || key.ends_with(".rules")) add_sources(node);
    if (key.size() > longer_than_any_table) return;
    if (const auto* table = node.as_table()) add_members(key + '.', *table);
    if (!node.is_array_of_tables()) return;
    std::size_t index = 0;
    for (const toml::node& item : *node.as_array()) add(fmt::format("{}[{}]", key, index++), item);
  }

  std::vector<Entry> entries;

 private:
  std::size_t start_of_line(std::size_t number) {
    while (line_starts_.size() < number)
      line_starts_.push_back(std::min(file_.find('\n', line_starts_.back()), file_.size() - 1) + 1);
    return line_starts_[number - 1];
  }

  // Many texts could share one vast line, so what is copied has a bound.
  void add_sources(const toml::node& node) {
    if (const auto* list = node.as_array()) {
      for (const toml::node& item : *list) add_sources(item);
    }
    if (!node.is_string() || file_.empty() || copied_ > limits::file_bytes) return;
    const toml::source_position begin = node.source().begin;
    const std::size_t first = start_of_line(begin.line);
    const std::string_view lines = file_.substr(first, start_of_line(node.source().end.line + 1) - first);
    std::size_t start = 0;
    for (std::size_t column = 1; start < lines.size(); ++start) {
      if ((static_cast<unsigned char>(lines[start]) & 0xc0U) != 0x80 && column++ == begin.column) break;
    }
    entries.back().sources.push_back({"", begin.line, start, std::string(lines)});
    copied_ += lines.size();
  }

  std::string_view file_;
  std::vector<std::size_t> line_starts_{0};
  std::size_t copied_ = 0;
};

}  // namespace

std::vector<Entry> entries_of_file(std::string_view text, std::string_view name) {
  Flattener flattener(text);
  flattener.add_members("", parse(text, name));
  return std::move(flattener.entries);
}

std::vector<Entry> entries_of_change(std::string_view change) {
  const std::size_t equals = change.find('=');
  const std::string key(trimmed(change.substr(0, equals)));
  if (equals == std::string_view::npos || key.empty()) {
    throw InputError(fmt::format("a change is written as key=value, not {}", in_quotes(excerpt(change))));
  }
  const std::string text(trimmed(change.substr(equals + 1)));
  if (text.size() < 2 || text.find_first_of("[{\"'") != 0) return {{key, Untyped{text}}};

  Flattener flattener("");
  flattener.add(key, *parse("value = " + text, key).get("value"));
  return std::move(flattener.entries);
}

}  // namespace loam
