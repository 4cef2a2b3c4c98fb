#include "studies/report/report.hpp"

#include <nlohmann/json.hpp>

#include "core/atomic_file.hpp"

namespace loam::studies {
namespace {

using Json = nlohmann::ordered_json;

struct JsonValue {
  Json operator()(std::monostate /*blank*/) const { return nullptr; }
  Json operator()(const auto& value) const { return value; }
};

struct JsonBlock {
  Json& root;

  void operator()(const Facts& group) const {
    Json& object = group.key.empty() ? root : root[group.key];
    for (const Fact& fact : group.facts) object[fact.key] = std::visit(JsonValue(), fact.value);
  }

  void operator()(const Table& table) const {
    if (table.key.empty()) return;
    Json& rows = root[table.key] = Json::array();
    for (const auto& row : table.rows) {
      Json& object = rows.emplace_back();
      for (std::size_t i = 0; i < row.size(); ++i)
        object[table.columns[i].key] = std::visit(JsonValue(), row[i]);
    }
  }

  void operator()(const Listing& listing) const { root[listing.key] = listing.text; }
  void operator()(const Plot& /*for_people*/) const {}
  void operator()(const Paragraph& /*for_people*/) const {}
};

// A file's name need not be UTF-8.
std::string text_of(const Json& json, int indent = -1) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

std::string in_utf8(const std::string& bytes) { return Json::parse(text_of(bytes)); }

}  // namespace

std::string to_json(const Report& report) {
  Json root = Json::object();
  for (const Report::Block& block : report.blocks) std::visit(JsonBlock{root}, block);
  return text_of(root, 2) + '\n';
}

void write_report(const Report& report, const std::filesystem::path& folder) {
  write_atomically(folder / "report.json", to_json(report));
  write_atomically(folder / "report.html", in_utf8(to_html(report)));
  for (const Report::Block& block : report.blocks) {
    const auto* plot = std::get_if<Plot>(&block);
    if (plot != nullptr && !plot->key.empty()) write_atomically(folder / (plot->key + ".svg"), to_svg(*plot));
  }
}

}  // namespace loam::studies
