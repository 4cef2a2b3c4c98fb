#include "studies/sweep/table_parts.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <system_error>
#include <utility>

#include "core/atomic_file.hpp"
#include "core/text.hpp"
#include "outputs/output_file.hpp"

namespace loam::studies {
namespace {

// Reads a table line by line. One that is not there has none.
class TableReader {
 public:
  // The names of its own columns follow the heading.
  explicit TableReader(std::filesystem::path path, std::string_view heading = "") : path_(std::move(path)) {
    if (!exists(path_)) return;
    file_.open(path_);
    advance();
    if (take(heading, header_)) columns = split(header_, ',');  // No name holds a comma, nor does a field.
  }

  // Takes the next row if it has this opening, and leaves that out.
  bool take(std::string_view opening, std::string& row) {
    if (!has_line_ || !line_.starts_with(opening)) return false;
    row.assign(line_, opening.size());
    advance();
    return true;
  }

  const std::filesystem::path& path() const { return path_; }
  std::uint64_t header_length() const { return columns.empty() ? 0 : header_.size() + 1; }

  std::vector<std::string> columns;

 private:
  void advance() {
    has_line_ = std::getline(file_, line_) && !file_.eof();
    if (!has_line_ && !file_.eof())
      throw std::system_error(errno, std::generic_category(), "cannot read " + path_.string());
  }

  std::filesystem::path path_;
  std::ifstream file_;
  std::string header_;
  std::string line_;
  bool has_line_ = false;
};

// A column that a variant lacks stays empty.
std::string rearranged(const std::string& row, const std::vector<std::string>& own,
                       const std::vector<std::string>& all) {
  std::vector<std::string> fields = split(row, ',');
  fields.resize(own.size() + 1);
  std::string wide;
  for (const std::string& column : all) wide += fields[std::ranges::find(own, column) - own.begin()] + ',';
  wide.pop_back();
  return wide;
}

}  // namespace

TableParts::TableParts(std::filesystem::path folder, const SweepPlan& plan)
    : folder_(std::move(folder)), plan_(plan), files_(plan.tables.files()) {}

std::filesystem::path TableParts::part_of(std::size_t run, std::size_t table) const {
  return folder_ / folder_name / fmt::format("{}-{}", plan_.number_of(run), files_.at(table));
}

void TableParts::keep(const TablePiece& piece) const {
  create_directories(folder_ / folder_name);
  const std::filesystem::path path = part_of(piece.run, piece.table);
  OutputFile file = piece.offset == 0 ? OutputFile(path) : OutputFile::appended(path);
  file.write(piece.bytes);
  file.close();
}

bool TableParts::has_joined_tables() const {
  return std::ranges::all_of(files_, [&](const std::string& name) { return exists(folder_ / name); });
}

bool TableParts::has(const RunResult& result) const {
  for (std::size_t table = 0; table < files_.size(); ++table) {
    std::error_code missing;
    const std::uint64_t length = file_size(part_of(result.run, table), missing);
    if (missing ? !has_joined_tables()
                : table >= result.table_lengths.size() || length != result.table_lengths[table])
      return false;
  }
  return true;
}

void TableParts::join(std::span<const std::optional<RunResult>> results) const {
  const bool has_added_seeds = plan_.seeds() != plan_.first_seeds;
  if (files_.empty() || (has_joined_tables() && !exists(folder_ / folder_name) && !has_added_seeds)) return;
  std::vector<const RunResult*> finished;
  for (const auto& result : results) {
    if (!result->failed()) finished.push_back(&*result);
  }
  for (std::size_t table = 0; table < files_.size(); ++table) join_table(table, finished);
  if (finished.size() < results.size()) return;
  for (const RunResult* result : finished) {
    for (std::size_t table = 0; table < files_.size(); ++table) remove(part_of(result->run, table));
  }
  std::error_code holds_a_users_file;
  remove(folder_ / folder_name, holds_a_users_file);
}

std::string TableParts::heading() const {
  std::string text = "seed,";
  for (const VariedKey& it : plan_.keys()) text += csv_field(it.key) + ',';
  return text;
}

std::string TableParts::opening_of(std::size_t run) const {
  std::string text = fmt::format("{},", plan_.seed_of(run));
  for (std::size_t key = 0; key < plan_.keys().size(); ++key)
    text += csv_field(plan_.value_of(run, key)) + ',';
  return text;
}

std::vector<std::string> TableParts::columns_of(std::size_t table, std::span<const RunResult* const> results,
                                                const std::vector<std::string>& joined) const {
  std::vector<std::string> all;
  for (const RunResult* result : results) {
    const TableReader part(part_of(result->run, table));
    for (const std::string& name : part.columns.empty() ? joined : part.columns) {
      if (std::ranges::find(all, name) == all.end()) all.push_back(name);
    }
  }
  return all;
}

void TableParts::join_table(std::size_t table, std::span<const RunResult* const> results) const {
  constexpr std::size_t piece_bytes = 1 << 20;
  TableReader joined(folder_ / files_[table], heading());
  const std::vector<std::string> columns = columns_of(table, results, joined.columns);
  AtomicFile file(joined.path());
  std::string waiting = fmt::format("{}{}\n", heading(), fmt::join(columns, ","));
  std::string row;
  std::vector<std::size_t> lacking;
  for (const RunResult* result : results) {
    const std::string opening = opening_of(result->run);
    TableReader part(part_of(result->run, table));
    const bool has_part = !part.columns.empty();
    TableReader& source = has_part ? part : joined;
    const bool is_in_order = source.columns == columns;
    std::uint64_t length = source.header_length();
    for (; source.take(has_part ? std::string_view() : opening, row); length += row.size() + 1) {
      ((waiting += opening) += is_in_order ? row : rearranged(row, source.columns, columns)) += '\n';
      if (waiting.size() >= piece_bytes) file.append(std::exchange(waiting, {}));
    }
    while (joined.take(opening, row)) continue;  // Of a run that still has its part.
    // In a joined table, the columns of other variants may make it longer.
    if (length < result->table_lengths.at(table)) lacking.push_back(result->run);
  }
  if (!lacking.empty()) {
    for (const std::size_t run : lacking) keep({run, table});  // An empty part has its run made again.
    throw std::runtime_error(fmt::format("{} would lack rows of {}; repeat the command to make them again",
                                         joined.path().string(), counted(lacking.size(), "run")));
  }
  file.append(waiting);
  file.commit();
}

}  // namespace loam::studies
