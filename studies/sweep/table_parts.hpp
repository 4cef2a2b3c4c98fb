#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "studies/sweep/run_result.hpp"

namespace loam::studies {

// The tables of a sweep's runs. Each has a file of its own until all are there, and then they are joined.
// When seeds are added later, the joined table stands in for the parts that it was made of.
class TableParts {
 public:
  static constexpr std::string_view folder_name = "table-parts";

  TableParts(std::filesystem::path folder, const SweepPlan& plan);

  // Different runs may do so at the same time.
  void keep(const TablePiece& piece) const;
  // Whether the run's tables are there, whole.
  bool has(const RunResult& result) const;
  // Writes one file for each table, with the runs in order, and with their seed and varied keys in front.
  // Unless a run has failed and so will be tried again, the parts then go. Throws if any run is not whole.
  void join(std::span<const std::optional<RunResult>> results) const;

 private:
  std::filesystem::path part_of(std::size_t run, std::size_t table) const;
  bool has_joined_tables() const;
  // What stands before a run's rows in a joined table, and before their names.
  std::string opening_of(std::size_t run) const;
  std::string heading() const;
  std::vector<std::string> columns_of(std::size_t table, std::span<const RunResult* const> results,
                                      const std::vector<std::string>& joined) const;
  void join_table(std::size_t table, std::span<const RunResult* const> results) const;

  std::filesystem::path folder_;
  const SweepPlan& plan_;
  std::vector<std::string> files_;
};

}  // namespace loam::studies
