#pragma once

#include <string>
#include <string_view>

#include "loam/settings.hpp"
#include "sim/language/fault.hpp"

// From a place in a text of rules back to the line that its author wrote.
namespace loam {

// It points into the settings.
struct RuleText {
  std::string key;
  std::string_view text;
};

RuleText start_of(const Species& species);
RuleText stage_of(const Species& species, std::size_t stage);
RuleText start_of(const CellSettings& cells);
RuleText stage_of(const CellSettings& cells, std::size_t stage);
RuleText text_of(const Measure& measure);

struct FaultReport {
  std::uint32_t line;  // In the file, or 0.
  std::string message;
};

// The place, the fault, and its line with a caret. Without a file, lines count from the start of the text.
FaultReport report_of(const language::Fault& fault, const RuleText& text, const SourceMap& sources);

// The same for one that arose while an organism or a cell ran.
std::string failure_of(const language::Fault& fault, const RuleText& text, const SourceMap& sources,
                       std::uint64_t tick, std::string_view subject);

}  // namespace loam
