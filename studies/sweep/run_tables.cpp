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

RunTables::RunTables(const TableChoice& choice, std::size_t run, KeepPiece keep) {
  const auto next_buffer = [&] { return RowBuffer(run, samples_.size(), keep); };
  if (choice.metrics_every > 0) samples_.push_back({&metrics_table, choice.metrics_every, next_buffer()});
  if (choice.organisms_every > 0)
    samples_.push_back({&organisms_table, choice.organisms_every, next_buffer()});
  if (choice.lineage) lineage_buffer_ = next_buffer();
}

EventListener RunTables::listener() { return lineage_buffer_ ? lineage_.listener() : nullptr; }

void RunTables::start(const World& world) {
  lineage_.watch(world);
  for (Samples& it : samples_) it.buffer.add(it.table->header(world));
  if (lineage_buffer_) lineage_buffer_->add(lineage_.header());
  record(world);
}

void RunTables::record(const World& world) {
  for (Samples& it : samples_) {
    if (is_sampled(world, it.every) && world.tick() < world.settings().ticks)
      it.table->rows(world, it.buffer.adder());
  }
  if (lineage_buffer_) lineage_.take_dead(lineage_buffer_->adder());
}

std::vector<std::uint64_t> RunTables::finish(const World& world) {
  std::vector<std::uint64_t> lengths;
  for (Samples& it : samples_) {
    it.table->rows(world, it.buffer.adder());
    lengths.push_back(it.buffer.send());
  }
  if (lineage_buffer_) {
    lineage_.list_living(lineage_buffer_->adder());
    lengths.push_back(lineage_buffer_->send());
  }
  return lengths;
}

void RunTables::RowBuffer::add(std::string_view row) {
  constexpr std::size_t piece_bytes = 1 << 20;
  (waiting_ += row) += '\n';
  if (waiting_.size() >= piece_bytes) send();
}

std::uint64_t RunTables::RowBuffer::send() {
  next_.bytes = waiting_;
  keep_(next_);
  next_.offset += waiting_.size();
  waiting_.clear();
  return next_.offset;
}

}  // namespace loam::studies
