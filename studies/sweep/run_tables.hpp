#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "outputs/lifetimes.hpp"
#include "outputs/tables.hpp"

namespace loam::studies {

// Which tables a sweep keeps for every run. An interval of 0 means none.
struct TableChoice {
  std::uint64_t metrics_every = 0;
  std::uint64_t organisms_every = 0;
  bool lineage = false;

  // Those of the chosen ones, such as "metrics.csv". A table's number is its place here.
  std::vector<std::string> files() const;
};

// Some bytes of one run's table.
struct TablePiece {
  std::size_t run = 0;
  std::size_t table = 0;
  std::uint64_t offset = 0;
  std::string_view bytes;

  // As ranks send it.
  std::string to_message() const;
  static TablePiece from_message(std::string_view message);
};

using KeepPiece = FunctionRef<void(const TablePiece&)>;

// Makes the tables of one run, as `loam run` would, and hands them on in pieces of about a megabyte.
class RunTables {
 public:
  RunTables(const TableChoice& choice, std::size_t run, KeepPiece keep);

  // For Options::on_event. Empty if none is needed.
  EventListener listener();
  void start(const World& world);
  // After each tick.
  void record(const World& world);
  // Returns the length of each table.
  std::vector<std::uint64_t> finish(const World& world);

 private:
  // Gathers the rows of one table.
  class RowBuffer {
   public:
    RowBuffer(std::size_t run, std::size_t table, KeepPiece keep) : next_{run, table}, keep_(keep) {}

    void add(std::string_view row);
    auto adder() {
      return [this](std::string_view row) { add(row); };
    }
    // Returns the table's length so far.
    std::uint64_t send();

   private:
    TablePiece next_;
    KeepPiece keep_;
    std::string waiting_;
  };

  struct Samples {
    const SampledTable* table;
    std::uint64_t every;
    RowBuffer buffer;
  };

  std::vector<Samples> samples_;
  Lineage lineage_;
  std::optional<RowBuffer> lineage_buffer_;
};

}  // namespace loam::studies
