#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// Text as people type and read it.
namespace loam {

// Folds A to Z only, so that the result does not depend on a locale.
std::string lower_case(std::string_view text);
std::string_view trimmed(std::string_view text);
// The trimmed parts between separators.
std::vector<std::string> split(std::string_view text, char separator);
// "a, b or c".
std::string one_of(std::span<const std::string_view> choices);
// In double quotes with TOML's escapes.
std::string in_quotes(std::string_view text);
// Quoted if a shell needs it.
std::string shell_word(const std::string& text);
// Cut short and without control characters, to be safe in a message.
std::string excerpt(std::string_view text, std::size_t most_bytes = 80);

// Empty if the text is not UTF-8 or holds a control character.
std::optional<std::size_t> printable_length(std::string_view text);

// Reads 100000, 100_000, 100k, 0.1M or 1e5.
std::optional<double> parse_number(std::string_view text);

// "; did you mean X?" for the candidate that is a likely slip away, or nothing.
std::string suggestion(std::string_view typed, std::span<const std::string> candidates);
// Where there is none, "; OPENING a, b or c".
std::string suggestion_or_list(std::string_view typed, std::span<const std::string> candidates,
                               std::string_view opening);

// The first line at which two texts part, as each has it.
std::pair<std::string, std::string> first_unequal_lines(const std::string& one, const std::string& other);

// 1,234,567.
std::string with_commas(unsigned long long count);
// "1 chunk" or "1,200 chunks".
std::string counted(unsigned long long count, std::string_view noun);
// 1.23 GB, or 45.6 M with no unit.
std::string with_prefix(double amount, std::string_view unit = "");

}  // namespace loam
