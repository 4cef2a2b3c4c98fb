#include "studies/sweep/table_parts.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <fstream>
#include <utility>

#include "core/atomic_file.hpp"
#include "core/text.hpp"
#include "outputs/output_file.hpp"

namespace loam::studies {
namespace {

// No name holds a comma, so neither does a field.
std::vector<std::string> read_header(std::istream& part) {
  std::string line;
  std::getline(part, line);
  return split(line, ',');
}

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
  return folder_ / folder_name / fmt::format("{}-{}", run, files_.at(table));
}

void TableParts::keep(const TablePiece& piece) const {
  create_directories(folder_ / folder_name);
  const std::filesystem::path path = part_of(piece.run, piece.table);
  OutputFile file = piece.offset == 0 ? OutputFile(path) : OutputFile::appended(path);
  file.write(piece.bytes);
  file.flush();
}

bool TableParts::are_joined() const {
  return std::ranges::all_of(files_, [&](const std::string& name) { return exists(folder_ / name); }) &&
         !exists(folder_ / folder_name);
}

bool TableParts::has(const RunResult& result) const {
  if (files_.empty() || are_joined()) return true;
  std::vector<std::uint64_t> lengths;
  lengths.reserve(files_.size());
  std::error_code missing;
  for (std::size_t table = 0; table < files_.size(); ++table)
    lengths.push_back(file_size(part_of(result.run, table), missing));
  return lengths == result.table_lengths;
}

void TableParts::join(std::span<const std::optional<RunResult>> results) const {
  if (files_.empty() || are_joined()) return;
  std::vector<std::size_t> runs;
  for (const auto& result : results) {
    if (!result->failed()) runs.push_back(result->run);
  }
  for (std::size_t table = 0; table < files_.size(); ++table) join_table(table, runs);
  if (runs.size() < results.size()) return;
  for (const std::size_t run : runs) {
    for (std::size_t table = 0; table < files_.size(); ++table) remove(part_of(run, table));
  }
  std::error_code holds_a_users_file;
  remove(folder_ / folder_name, holds_a_users_file);
}

std::vector<std::string> TableParts::columns_of(std::size_t table, std::span<const std::size_t> runs) const {
  std::vector<std::string> all;
  for (const std::size_t run : runs) {
    std::ifstream part(part_of(run, table));
    for (std::string& name : read_header(part)) {
      if (std::ranges::find(all, name) == all.end()) all.push_back(std::move(name));
    }
  }
  return all;
}

void TableParts::join_table(std::size_t table, std::span<const std::size_t> runs) const {
  constexpr std::size_t piece_bytes = 1 << 20;
  const std::vector<std::string> columns = columns_of(table, runs);
  AtomicFile file(folder_ / files_[table]);
  std::string waiting = "seed";
  for (const VariedKey& it : plan_.keys()) waiting += ',' + csv_field(it.key);
  for (const std::string& name : columns) waiting += ',' + name;
  waiting += '\n';
  for (const std::size_t run : runs) {
    std::string opening = fmt::format("{},", plan_.seed_of(run));
    for (std::size_t key = 0; key < plan_.keys().size(); ++key)
      opening += csv_field(plan_.value_of(run, key)) + ',';
    std::ifstream part(part_of(run, table));
    const std::vector<std::string> own = read_header(part);
    const bool is_in_order = own == columns;
    for (std::string row; std::getline(part, row);) {
      ((waiting += opening) += is_in_order ? row : rearranged(row, own, columns)) += '\n';
      if (waiting.size() >= piece_bytes) file.append(std::exchange(waiting, {}));
    }
    if (!part.eof()) throw std::runtime_error("cannot read " + part_of(run, table).string());
  }
  file.append(waiting);
  file.commit();
}

}  // namespace loam::studies
