#include "sim/settings/rule_sources.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "sim/settings/key_table.hpp"

namespace loam {
namespace {

bool continues_a_character(char byte) { return (static_cast<unsigned char>(byte) & 0xc0U) == 0x80; }

std::size_t size_of_escape(char letter) { return 2 + (letter == 'u' ? 4 : 0) + (letter == 'U' ? 8 : 0); }

// Where each byte of the text stands among its lines, and then where it ends. Empty if it has been replaced.
std::vector<std::size_t> places_in(const SourceMap::Text& source, std::string_view text) {
  const std::string_view lines = source.lines;
  const auto is_at = [&](std::size_t at, std::string_view what) {
    return lines.substr(std::min(at, lines.size())).starts_with(what);
  };
  const bool has_escapes = is_at(source.start, "\"");
  const bool is_long = is_at(source.start, R"(""")") || is_at(source.start, "'''");
  std::size_t at = source.start + (is_long ? 3 : 1);
  if (is_long && (is_at(at, "\n") || is_at(at, "\r\n"))) at = lines.find('\n', at) + 1;

  std::vector<std::size_t> places;
  while (places.size() < text.size() && at + 1 < lines.size()) {
    const bool is_escape = has_escapes && lines[at] == '\\';
    if (is_escape && std::string_view(" \t\r\n").find(lines[at + 1]) != std::string_view::npos) {
      at = std::min(lines.find_first_not_of(" \t\r\n", at + 1), lines.size());
    } else if (is_escape) {
      do places.push_back(at);
      while (places.size() < text.size() && continues_a_character(text[places.size()]));
      at += size_of_escape(lines[at + 1]);
    } else if (lines[at] == text[places.size()]) {
      places.push_back(at++);
    } else if (lines[at++] != '\r') {
      return {};
    }
  }
  if (places.size() < text.size() || at >= lines.size()) return {};
  places.push_back(at);
  return places;
}

// One line, or the part of a long one that matters, with a caret below.
std::string quoted_line(std::string_view line, std::size_t number, language::Span span) {
  constexpr std::size_t margin = 70;
  std::size_t first = span.start - std::min(span.start, margin);
  std::size_t end = std::min(span.start + margin, line.size());
  while (first > 0 && continues_a_character(line[first])) --first;
  while (end < line.size() && continues_a_character(line[end])) ++end;

  std::string shown = first > 0 ? "..." : "";
  std::string below(shown.size(), ' ');
  for (std::size_t i = first; i < end; ++i) {
    const bool is_control = (static_cast<unsigned char>(line[i]) < ' ' && line[i] != '\t') || line[i] == 0x7f;
    shown += is_control ? '?' : line[i];
    if (continues_a_character(line[i])) continue;
    if (i < span.start) below += line[i] == '\t' ? '\t' : ' ';
    if (i == span.start) below += '^';
    if (i > span.start && i < span.end) below += '~';
  }
  if (span.start >= end) below += '^';
  return fmt::format("{:>5} | {}{}\n      | {}", number, shown, end < line.size() ? "..." : "", below);
}

}  // namespace

RuleText start_of(const Species& species) {
  return {full_name(species_table(species.name), "start"), species.start};
}

RuleText stage_of(const Species& species, std::size_t stage) {
  return {item_key(full_name(species_table(species.name), "rules"), stage, species.rules.size()),
          species.rules[stage]};
}

RuleText start_of(const CellSettings& cells) { return {"cells.start", cells.start}; }

RuleText stage_of(const CellSettings& cells, std::size_t stage) {
  return {item_key("cells.rules", stage, cells.rules.size()), cells.rules[stage]};
}

RuleText text_of(const Measure& measure) { return {full_name("measures", measure.name), measure.expression}; }

FaultReport report_of(const language::Fault& fault, const RuleText& text, const SourceMap& sources) {
  const auto source = std::ranges::find(sources.texts, text.key, &SourceMap::Text::key);
  const std::vector<std::size_t> places =
      source == sources.texts.end() ? std::vector<std::size_t>() : places_in(*source, text.text);
  const bool has_file = !places.empty();
  const std::string_view lines = has_file ? source->lines : text.text;
  const auto [start, end] =
      has_file ? language::Span{places[fault.span.start], places[fault.span.end]} : fault.span;

  const std::string_view before = lines.substr(0, start);
  const std::size_t line_start = before.rfind('\n') + 1;
  const auto number =
      static_cast<std::uint32_t>((has_file ? source->line : 1) + std::ranges::count(before, '\n'));
  const std::size_t column =
      start - line_start + 1 - std::ranges::count_if(before.substr(line_start), continues_a_character);
  const std::string place = has_file ? fmt::format("{}:{}:{}: {}", sources.file, number, column, text.key)
                                     : fmt::format("{}, line {}, column {}", text.key, number, column);
  const std::string_view line = lines.substr(line_start, lines.find_first_of("\r\n", start) - line_start);
  return {has_file ? number : 0,
          fmt::format("{}: {}\n{}", place, fault.what(),
                      quoted_line(line, number, {start - line_start, end - line_start}))};
}

std::string failure_of(const language::Fault& fault, const RuleText& text, const SourceMap& sources,
                       std::uint64_t tick, std::string_view subject) {
  const language::Fault dated(fault.span, fmt::format("at tick {}, in {}: {}", tick, subject, fault.what()));
  return report_of(dated, text, sources).message;
}

}  // namespace loam
