#include "studies/sweep/run_tables.hpp"

#include <fmt/format.h>

#include <sstream>

namespace loam::studies {

std::vector<std::string> TableChoice::files() const {
  std::vector<std::string> names;
  if (metrics_every > 0) names.emplace_back("metrics.csv");
  if (organisms_every > 0) names.emplace_back("organisms.csv");
  if (lineage) names.emplace_back("lineage.csv");
  return names;
}

std::string TablePiece::to_message() const { return fmt::format("{} {} {}\n{}", run, table, offset, bytes); }

TablePiece TablePiece::from_message(std::string_view message) {
  const std::size_t end_of_head = message.find('\n');
  TablePiece piece{.bytes = message.substr(end_of_head + 1)};
  std::istringstream(std::string(message.substr(0, end_of_head))) >> piece.run >> piece.table >> piece.offset;
  return piece;
}

RunTables::RunTables(const TableChoice& choice, std::size_t run, KeepPiece keep) : run_(run), keep_(keep) {
  if (choice.metrics_every > 0) tables_.push_back({&metrics_table, choice.metrics_every});
  if (choice.organisms_every > 0) tables_.push_back({&organisms_table, choice.organisms_every});
  if (choice.lineage) tables_.push_back({nullptr, 1});
}

EventListener RunTables::listener() {
  return !tables_.empty() && tables_.back().sampled == nullptr ? lineage_.listener() : nullptr;
}

void RunTables::start(const World& world) {
  lineage_.watch(world);
  for (Table& it : tables_) add(it, it.sampled ? it.sampled->header(world) : std::string(Lineage::header));
  record(world);
}

void RunTables::record(const World& world) {
  for (Table& it : tables_) {
    const auto add_row = [&](std::string_view row) { add(it, row); };
    if (it.sampled == nullptr) {
      lineage_.take_dead(add_row);
    } else if (is_sampled(world, it.every) && world.tick() < world.settings().ticks) {
      it.sampled->rows(world, add_row);
    }
  }
}

std::vector<std::uint64_t> RunTables::finish(const World& world) {
  std::vector<std::uint64_t> lengths;
  for (Table& it : tables_) {
    const auto add_row = [&](std::string_view row) { add(it, row); };
    if (it.sampled) {
      it.sampled->rows(world, add_row);
    } else {
      lineage_.list_living(add_row);
    }
    send(it);
    lengths.push_back(it.sent);
  }
  return lengths;
}

void RunTables::add(Table& table, std::string_view row) {
  constexpr std::size_t piece_bytes = 1 << 20;
  (table.waiting += row) += '\n';
  if (table.waiting.size() >= piece_bytes) send(table);
}

void RunTables::send(Table& table) {
  keep_({run_, static_cast<std::size_t>(&table - tables_.data()), table.sent, table.waiting});
  table.sent += table.waiting.size();
  table.waiting.clear();
}

}  // namespace loam::studies
