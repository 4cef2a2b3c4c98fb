#include "cli/sweep_flags.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>
#include <set>

#include "cli/messages.hpp"
#include "core/text.hpp"

namespace loam::cli {
namespace {

// Commas in brackets or quotes belong to a value.
std::vector<std::string> split_values(std::string_view text) {
  std::vector<std::string> values(1);
  int depth = 0;
  bool quoted = false;
  for (const char letter : text) {
    if (letter == '"') quoted = !quoted;
    if (!quoted && (letter == '[' || letter == '{')) ++depth;
    if (!quoted && (letter == ']' || letter == '}')) --depth;
    if (letter == ',' && depth == 0 && !quoted) {
      values.emplace_back();
    } else {
      values.back() += letter;
    }
  }
  for (std::string& value : values) value = std::string(trimmed(value));
  return values;
}

// digits x 10^exponent. A range counts in these, since 0.1 + 0.2 is not 0.3 in binary.
struct Decimal {
  std::int64_t digits = 0;
  int exponent = 0;

  // The shortest that reads as this number, which is what was typed.
  static Decimal of(double number) {
    std::array<char, 32> buffer{};
    const std::vector<std::string> parts =
        split({buffer.data(),
               std::to_chars(buffer.begin(), buffer.end(), number, std::chars_format::scientific).ptr},
              'e');
    std::string digits = parts[0];
    const auto decimals = std::erase(digits, '.') > 0 ? parts[0].size() - parts[0].find('.') - 1 : 0;
    return {std::stoll(digits), std::stoi(parts[1]) - static_cast<int>(decimals)};
  }

  std::string text() const {
    return fmt::format("{}", parse_number(fmt::format("{}e{}", digits, exponent)).value_or(0));
  }
};

[[noreturn]] void refuse_range(std::string_view range, std::string_view why) {
  throw InputError(fmt::format("the range {} {}", in_quotes(excerpt(range)), why));
}

// FROM, TO and STEP, with one exponent.
std::array<Decimal, 3> parse_range(const std::string& range) {
  constexpr std::int64_t most_digits = 1'000'000'000'000'000;  // Any with 15 digits is exact in a double.
  constexpr std::string_view usual_form = "must be like 0.5..2:0.25";
  const std::size_t dots = range.find("..");
  if (dots == std::string::npos || range.find("...") != std::string::npos) refuse_range(range, usual_form);
  const std::size_t colon = std::min(range.find(':', dots), range.size());
  const std::array texts{range.substr(0, dots), range.substr(dots + 2, colon - dots - 2),
                         colon < range.size() ? range.substr(colon + 1) : "1"};
  std::array<Decimal, 3> parts;
  std::ranges::transform(texts, parts.begin(), [&](const std::string& text) {
    const auto number = parse_number(text);
    if (!number || !std::isfinite(*number)) refuse_range(range, usual_form);
    return Decimal::of(*number);
  });
  int finest = parts[2].exponent;
  for (const Decimal& it : parts) finest = it.digits == 0 ? finest : std::min(finest, it.exponent);
  for (Decimal& it : parts) {
    for (; it.exponent > finest && std::abs(it.digits) <= most_digits; --it.exponent) it.digits *= 10;
    if (std::abs(it.digits) > most_digits) refuse_range(range, "needs more than 15 digits");
  }
  return parts;
}

std::vector<std::string> values_in_range(const std::string& range) {
  const auto [from, to, step] = parse_range(range);
  if (step.digits <= 0 || to.digits < from.digits) refuse_range(range, "must rise, by a step above 0");
  if (static_cast<std::size_t>((to.digits - from.digits) / step.digits) >= studies::most_variants)
    refuse_range(range, "has more values than the limit of " + with_commas(studies::most_variants));
  std::vector<std::string> values;
  for (std::int64_t digits = from.digits; digits <= to.digits; digits += step.digits)
    values.push_back(Decimal{digits, step.exponent}.text());
  if ((to.digits - from.digits) % step.digits != 0)
    warn(fmt::format("--vary: the steps of {} miss its end, so its last value is {}", excerpt(range),
                     values.back()));
  return values;
}

// Also one that is mistyped as 0:2:0.5.
bool is_range(const std::string& value) {
  const std::size_t end = std::min(value.find(".."), value.find(':'));
  return end != std::string::npos && parse_number(value.substr(0, end)).has_value();
}

studies::VariedKey parse_varied_key(std::string_view text) {
  const std::size_t equals = text.find('=');
  if (equals == std::string_view::npos)
    throw InputError(
        fmt::format("must be like organisms.max_speed=10,20,40, not {}", in_quotes(excerpt(text))));
  studies::VariedKey varied{std::string(trimmed(text.substr(0, equals)))};
  std::set<std::string> seen;
  for (const std::string& typed : split_values(text.substr(equals + 1))) {
    if (typed.empty()) throw InputError(fmt::format("{} has an empty value", excerpt(varied.key)));
    for (const std::string& value : is_range(typed) ? values_in_range(typed) : std::vector{typed}) {
      if (!seen.insert(value).second)
        throw InputError(fmt::format("{} has the value {} twice", excerpt(varied.key), excerpt(value)));
      varied.values.push_back(value);
    }
    if (seen.size() > studies::most_variants) break;  // The plan refuses that.
  }
  return varied;
}

// Job arrays count from 0 or from 1, so 0 is another name for the last.
studies::Shard parse_shard(std::string_view text) {
  const std::vector<std::string> parts = split(text, '/');
  if (parts.size() != 2) throw InputError(fmt::format("must be like 3/8, not {}", in_quotes(excerpt(text))));
  const std::uint64_t count = parse_count(parts[1], 1, studies::most_runs);
  const std::uint64_t number = parse_count(parts[0], 0, count);
  return {number == 0 ? count : number, count};
}

}  // namespace

Flags SweepFlags::flags() {
  return {
      {"--seeds", "LIST",
       "Run each variant with these seeds, such as 1..100 or 3,5,8; the default is the scenario's own",
       [this](const std::string& text) {
         const auto list =
             parse_count_list(text, 0, std::numeric_limits<std::uint32_t>::max(), studies::most_runs);
         seeds.assign(list.begin(), list.end());
       }},
      repeatable({"--vary", "KEY=A,B,C",
                  "Try each of these values, or of FROM..TO:STEP; repeat it to try every combination",
                  [this](const std::string& text) { keys.push_back(parse_varied_key(text)); }}),
      count_flag("--metrics-every", tables.metrics_every,
                 "Keep every run's figures of every Nth tick, in metrics.csv", 1),
      count_flag("--organisms-every", tables.organisms_every,
                 "Keep every run's organisms of every Nth tick, in organisms.csv", 1),
      switch_flag("--lineage", tables.lineage, "Keep all who ever lived in every run, in lineage.csv"),
      {"--shard", "I/N", "Do only the Ith of N parts; without it, the same command then gathers them",
       [this](const std::string& text) { shard = parse_shard(text); }},
  };
}

}  // namespace loam::cli
