#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <variant>
#include <vector>

#include "studies/report/plot.hpp"
#include "studies/report/table.hpp"

// A study describes its results once, as a Report, and gets both report.html and report.json from it.
namespace loam::studies {

struct Fact {
  std::string key;    // Its name in JSON.
  std::string label;  // Its name for people. Without one, they are not shown it.
  Value value;
};

struct Facts {
  std::string key;  // The JSON object that holds them. Without one, they stand at the top level.
  std::string title;
  std::vector<Fact> facts;
};

struct Paragraph {
  std::string text;
};

// Preformatted, such as a scenario. It opens on a click.
struct Listing {
  std::string key;
  std::string title;
  std::string text;
};

enum class Tone : std::uint8_t { good, undecided, bad };

struct Report {
  using Block = std::variant<Facts, Table, Plot, Paragraph, Listing>;

  std::string title;
  Tone tone = Tone::good;
  std::string headline;       // The verdict, in a banner of that tone.
  std::vector<Block> blocks;  // Plots that follow each other stand side by side.
};

// One page with no scripts, links or fonts to fetch.
std::string to_html(const Report& report);
// The facts, tables and listings. Numbers round-trip exactly.
std::string to_json(const Report& report);

// Writes report.html, report.json and each named plot into a folder that exists, each atomically.
void write_report(const Report& report, const std::filesystem::path& folder);

}  // namespace loam::studies
