#include <fmt/format.h>

#include <array>

#include "studies/report/markup.hpp"
#include "studies/report/report.hpp"

namespace loam::studies {
namespace {

constexpr const char* style_sheet = R"(
body { font: 15px/1.5 system-ui, sans-serif; color: #222; background: #fff; max-width: 1240px;
       margin: 2em auto; padding: 0 1em; overflow-wrap: anywhere }
h1 { font-size: 1.7em; margin-bottom: .5em }
h2, summary { font-size: 1.15em; font-weight: 600; margin: 1.6em 0 .5em }
summary { cursor: pointer; margin-top: 1em }
p { max-width: 52em }
.verdict { max-width: none; font-size: 1.2em; font-weight: 600; padding: .7em 1em; border-left: 6px solid }
.good { color: #14532d; background: #e3f5e8 }
.undecided { color: #713f12; background: #fdf3d3 }
.bad { color: #7f1d1d; background: #fde5e3 }
dl { display: grid; grid-template-columns: 12em 1fr; gap: .15em 1em }
dt { color: #666 }
dd { margin: 0; font: 13.5px/22px ui-monospace, monospace; white-space: pre-wrap }
.table { overflow-x: auto }
table { border-collapse: collapse; font-size: 14px; font-variant-numeric: tabular-nums; overflow-wrap: normal }
th, td { padding: .3em .7em; text-align: left; vertical-align: top; border-bottom: 1px solid #e3e3e3 }
th { border-bottom-color: #222; vertical-align: bottom }
.number { text-align: right }
svg { max-width: 100%; height: auto; margin: 1.2em 12px 0 0; vertical-align: top }
pre { background: #f5f5f5; padding: 1em; overflow-x: auto }
)";

std::string heading(const std::string& title) {
  return title.empty() ? "" : fmt::format("<h2>{}</h2>\n", escaped(title));
}

std::string folded(const std::string& title, const std::string& html) {
  return fmt::format("<details><summary>{}</summary>\n{}</details>\n", escaped(title), html);
}

std::string html_of(const Facts& group) {
  std::string items;
  for (const auto& [key, label, value] : group.facts) {
    if (label.empty() || holds_alternative<std::monostate>(value)) continue;
    items += fmt::format("<dt>{}</dt><dd>{}</dd>\n", escaped(label), escaped(readable(value)));
  }
  return fmt::format("{}<dl>\n{}</dl>\n", heading(group.title), items);
}

std::string html_of(const Table& table) {
  if (table.columns.empty()) return "";
  std::vector<std::string> rows(1 + table.rows.size());
  for (std::size_t column = 0; column < table.columns.size(); ++column) {
    if (table.columns[column].heading.empty()) continue;
    const char* align = table.is_numeric(column) ? " class='number'" : "";
    rows[0] += fmt::format("<th{}>{}</th>", align, escaped(table.columns[column].heading));
    for (std::size_t row = 0; row < table.rows.size(); ++row) {
      rows[row + 1] += fmt::format("<td{}>{}</td>", align, escaped(readable(table.rows[row][column])));
    }
  }
  std::string html = "<div class='table'><table>\n";
  for (const std::string& row : rows) html += fmt::format("<tr>{}</tr>\n", row);
  html += "</table></div>\n";
  return table.folded ? folded(table.title, html) : heading(table.title) + html;
}

std::string html_of(const Plot& plot) { return to_svg(plot); }

std::string html_of(const Paragraph& paragraph) {
  return fmt::format("<p>{}</p>\n", escaped(paragraph.text));
}

std::string html_of(const Listing& listing) {
  return folded(listing.title, fmt::format("<pre>{}</pre>\n", escaped(listing.text)));
}

}  // namespace

std::string to_html(const Report& report) {
  constexpr std::array tones = {"good", "undecided", "bad"};
  std::string body;
  for (const Report::Block& block : report.blocks) {
    body += std::visit([](const auto& content) { return html_of(content); }, block);
  }
  return fmt::format(
      "<!DOCTYPE html>\n<html lang='en'>\n<head>\n<meta charset='utf-8'>\n"
      "<meta name='viewport' content='width=device-width, initial-scale=1'>\n"
      "<title>{0}</title>\n<style>{1}</style>\n</head>\n<body>\n"
      "<h1>{0}</h1>\n<p class='verdict {2}'>{3}</p>\n{4}</body>\n</html>\n",
      escaped(report.title), style_sheet, tones[static_cast<std::size_t>(report.tone)],
      escaped(report.headline), body);
}

}  // namespace loam::studies
