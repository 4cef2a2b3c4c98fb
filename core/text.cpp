#include "core/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <numeric>
#include <utility>

namespace loam {
namespace {

bool is_control(char letter) { return static_cast<unsigned char>(letter) < 0x20 || letter == 0x7f; }
bool continues_code_point(char letter) { return (letter & 0xc0) == 0x80; }

// Takes one code point off the front. Empty for bytes that UTF-8 forbids.
std::optional<char32_t> take_code_point(std::string_view& text) {
  constexpr std::array<char32_t, 5> smallest{0, 0, 0x80, 0x800, 0x10000};
  const auto lead = static_cast<unsigned char>(text.front());
  const auto ones = static_cast<std::size_t>(std::countl_one(lead));
  if (ones == 1 || ones > 4 || ones > text.size()) return std::nullopt;
  char32_t point = lead & 0x7fU >> ones;
  for (std::size_t i = 1; i < ones; ++i) {
    if (!continues_code_point(text[i])) return std::nullopt;
    point = point << 6 | (text[i] & 0x3fU);
  }
  text.remove_prefix(std::max<std::size_t>(ones, 1));
  if (point < smallest[ones] || point > 0x10ffff || (point >= 0xd800 && point < 0xe000)) return std::nullopt;
  return point;
}

// Insertions, deletions, replacements, and swaps of two neighbors.
std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::vector<std::size_t>> edits(from.size() + 1, std::vector<std::size_t>(to.size() + 1));
  std::iota(edits[0].begin(), edits[0].end(), 0);
  for (std::size_t i = 1; i <= from.size(); ++i) {
    edits[i][0] = i;
    for (std::size_t j = 1; j <= to.size(); ++j) {
      const std::size_t replaced = edits[i - 1][j - 1] + (from[i - 1] == to[j - 1] ? 0 : 1);
      edits[i][j] = std::min({edits[i - 1][j] + 1, edits[i][j - 1] + 1, replaced});
      if (i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1])
        edits[i][j] = std::min(edits[i][j], edits[i - 2][j - 2] + 1);
    }
  }
  return edits.back().back();
}

// Whether the text is in the name from the start of one of its words, as "speed" is in "max_speed".
bool starts_a_word_of(std::string_view text, std::string_view name) {
  const std::size_t start = name.find(text);
  return start == 0 || (start != std::string::npos && name.find_first_of("._- ", start - 1) == start - 1);
}

std::string_view last_part(std::string_view key) { return key.substr(key.rfind('.') + 1); }

}  // namespace

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return lower;
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(separator, start), text.size());
    parts.emplace_back(trimmed(text.substr(start, end - start)));
    start = end + 1;
  }
  return parts;
}

std::string one_of(std::span<const std::string_view> choices) {
  std::string list;
  for (std::size_t i = 0; i < choices.size(); ++i) {
    if (i > 0) list += i + 1 == choices.size() ? " or " : ", ";
    list += choices[i];
  }
  return list;
}

std::string in_quotes(std::string_view text) {
  std::string quoted = "\"";
  for (const char letter : text) {
    if (letter == '"' || letter == '\\') quoted += '\\';
    quoted += is_control(letter) ? fmt::format("\\u{:04x}", int{letter}) : std::string(1, letter);
  }
  return quoted + '"';
}

std::string shell_word(const std::string& text) {
  constexpr std::string_view plain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,/:@";
  if (!text.empty() && text.find_first_not_of(plain) == std::string::npos) return text;
  if (!printable_length(text)) {
    // As plain letters, since a report or a terminal would change these bytes.
    std::string word = "$'";
    for (const char letter : text) {
      word += plain.find(letter) == std::string_view::npos
                  ? fmt::format("\\{:03o}", static_cast<unsigned char>(letter))
                  : std::string(1, letter);
    }
    return word + '\'';
  }
  std::string word = "'";
  for (const char letter : text) word += letter == '\'' ? std::string(R"('\'')") : std::string(1, letter);
  return word + '\'';
}

std::string excerpt(std::string_view text, std::size_t most_bytes) {
  std::size_t length = std::min(text.size(), most_bytes);
  while (length > 0 && length < text.size() && continues_code_point(text[length])) --length;
  std::string shown(text.substr(0, length));
  std::ranges::replace_if(shown, is_control, ' ');
  return length < text.size() ? shown + "..." : shown;
}

std::optional<std::size_t> printable_length(std::string_view text) {
  std::size_t length = 0;
  for (; !text.empty(); ++length) {
    if (is_control(text.front()) || !take_code_point(text)) return std::nullopt;
  }
  return length;
}

std::optional<double> parse_number(std::string_view text) {
  std::string digits = lower_case(trimmed(text));
  std::erase(digits, '_');
  if (digits.starts_with('+')) digits.erase(0, 1);
  // As an exponent, a suffix is exact: 1.1 * 1000 is not 1100.
  if (digits.ends_with('k')) digits.replace(digits.size() - 1, 1, "e3");
  if (digits.ends_with('m')) digits.replace(digits.size() - 1, 1, "e6");
  double number = 0;
  const char* const end = digits.data() + digits.size();
  const auto [stop, error] = std::from_chars(digits.data(), end, number);
  if (error != std::errc{} || stop != end) return std::nullopt;
  return number;
}

std::string suggestion(std::string_view typed, std::span<const std::string> candidates) {
  const std::string wanted = lower_case(excerpt(typed));
  const std::string_view word = last_part(wanted);
  const std::string table = wanted.substr(0, wanted.size() - word.size());
  const std::size_t slips = word.size() / 3;
  const auto distance = [&](std::string_view candidate) {
    const std::size_t whole = edit_distance(wanted, candidate);
    const std::size_t in_another_table = edit_distance(word, last_part(candidate));
    const bool part_of_it = word.size() > 2 && starts_a_word_of(word, candidate);
    if (whole <= slips) return whole;
    if (in_another_table == 0) return std::size_t{3};
    if (!candidate.starts_with(table)) return std::string::npos;
    if (part_of_it) return 10 + whole;
    return in_another_table == 1 && slips > 0 ? 100 : std::string::npos;
  };
  const auto nearest = std::ranges::min_element(candidates, {}, distance);
  if (nearest == candidates.end() || distance(*nearest) == std::string::npos) return "";
  return fmt::format("; did you mean {}?", *nearest);
}

std::string suggestion_or_list(std::string_view typed, std::span<const std::string> candidates,
                               std::string_view opening) {
  std::string nearest = suggestion(typed, candidates);
  if (!nearest.empty() || candidates.empty()) return nearest;
  return fmt::format("; {} {}", opening,
                     one_of(std::vector<std::string_view>(candidates.begin(), candidates.end())));
}

std::pair<std::string, std::string> first_unequal_lines(const std::string& one, const std::string& other) {
  const std::size_t same = std::ranges::mismatch(one, other).in1 - one.begin();
  const std::size_t start = std::string_view(one).substr(0, same).rfind('\n') + 1;
  const auto line_in = [&](const std::string& text) {
    return text.substr(start, text.find('\n', start) - start);
  };
  return {line_in(one), line_in(other)};
}

std::string with_commas(unsigned long long count) {
  return count < 1000 ? std::to_string(count)
                      : fmt::format("{},{:03}", with_commas(count / 1000), count % 1000);
}

std::string counted(unsigned long long count, std::string_view noun) {
  return fmt::format("{} {}{}", with_commas(count), noun, count == 1 ? "" : "s");
}

std::string with_prefix(double amount, std::string_view unit) {
  constexpr std::array prefixes{"", "k", "M", "G", "T", "P"};
  std::size_t step = 0;
  for (; amount >= 999.5 && step + 1 < prefixes.size(); ++step) amount /= 1000;
  return std::string(trimmed(fmt::format("{:.3g} {}{}", amount, prefixes[step], unit)));
}

}  // namespace loam
