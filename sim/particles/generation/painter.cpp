#include "sim/particles/generation/painter.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "core/bitmap.hpp"
#include "core/hash.hpp"

namespace loam {
namespace {

// The part of [start, start + length) that lies in a chunk, counted from the chunk's own start.
std::pair<int, int> clip(int start, int length, int chunk) {
  const int first = start - chunk * chunk_side;
  return {std::max(first, 0), std::min(first + length, chunk_side)};
}

// Eight cells at a time: a byte's top bit says whether it is 0, and a product gathers those bits.
Mask cells_of(const CellRow& row, Cell cell) {
  constexpr std::uint64_t ones = 0x0101010101010101;
  static_assert(std::endian::native == std::endian::little);
  Mask found = 0;
  for (int first = 0; const std::uint64_t word : std::bit_cast<std::array<std::uint64_t, 8>>(row)) {
    const std::uint64_t unlike = word ^ cell * ones;
    const std::uint64_t alike = ~(((unlike & 0x7f * ones) + 0x7f * ones) | unlike) & 0x80 * ones;
    found |= alike * 0x0002040810204081 >> 56 << std::exchange(first, first + 8);
  }
  return found;
}

}  // namespace

Painter::Painter(ParticleGrid& grid, std::span<const Fill> fills)
    : grid_(grid),
      schedule_(fills, grid.clock.tick),
      painted_columns_(grid.cells.chunk_columns()),
      cursors_(grid.cells.chunk_columns()) {
  brushes_.reserve(fills.size());
  for (const Fill& fill : fills) brushes_.push_back(brush_for(fill, brushes_.size()));
}

Painter::Brush Painter::brush_for(const Fill& fill, std::uint64_t key) const {
  const MaterialTable& materials = grid_.materials;
  return {{fill.x, fill.y},
          fill.width,
          fill.height,
          fill.fraction,
          materials.find(fill.material),
          fill.only.empty() ? std::nullopt : std::optional(materials.find(fill.only)),
          grid_.dice.with(Purpose::fill, key)};
}

// A counting sort by column.
void Painter::lay_out(std::span<const Brush> brushes, std::span<const std::uint32_t> due) {
  const auto for_each_stroke = [&](auto visit) {
    for (const std::uint32_t index : due) {
      const Brush& it = brushes[index];
      for (int x = it.corner.x >> chunk_shift; x * chunk_side < it.corner.x + it.width; ++x) visit(it, x);
    }
  };
  for (const Column& column : columns_) cursors_[column.x] = 0;
  columns_.clear();
  for_each_stroke([&](const Brush& /*brush*/, int x) {
    if (cursors_[x]++ == 0) painted_columns_.insert(x);
  });
  std::size_t strokes = 0;
  painted_columns_.for_each([&](std::size_t x) {
    columns_.push_back({static_cast<int>(x), strokes, strokes + cursors_[x]});
    cursors_[x] = std::exchange(strokes, strokes + cursors_[x]);
  });
  painted_columns_.clear();
  strokes_.resize(strokes);
  for_each_stroke([&](const Brush& brush, int x) { strokes_[cursors_[x]++] = &brush; });
}

std::size_t Painter::plan() {
  const bool has_changed = schedule_.advance(grid_.clock.tick);
  if (!std::exchange(is_laid_out_, true) || has_changed) lay_out(brushes_, schedule_.due());
  replaced_.prepare(columns_.size());
  return columns_.size();
}

void Painter::paint(std::size_t job) {
  const auto [x, first, end] = columns_[job];
  for (const Brush* it : std::span(strokes_).subspan(first, end - first)) {
    for (int y = it->corner.y >> chunk_shift; y * chunk_side < it->corner.y + it->height; ++y)
      grid_.activity.record({x, y}, apply(*it, {x, y}, replaced_[job]), grid_.materials.kind(it->material));
  }
}

Change Painter::apply(const Brush& brush, ChunkCoord chunk, std::vector<Replacement>& replaced) {
  const Cell paint = brush.material;
  const auto [left, right] = clip(brush.corner.x, brush.width, chunk.x);
  const auto [bottom, top] = clip(brush.corner.y, brush.height, chunk.y);
  const Dice dice = brush.dice.with(grid_.clock.tick, chunk.x, chunk.y);
  const Mask columns = all_bits >> (chunk_side - (right - left)) << left;
  const bool has_motions =
      grid_.materials.is(paint, kinds::mobile) || grid_.activity[chunk].may_hold(kinds::mobile);
  Change change;
  Replacement run{paint, paint, 0};
  // A serial phase reads the list, and a column's fills mostly repeat.
  const auto end_run = [&] {
    const auto recent = std::span(replaced).last(std::min<std::size_t>(replaced.size(), 4));
    const auto same = std::ranges::find_if(
        recent, [&](const Replacement& it) { return it.before == run.before && it.after == paint; });
    if (same == recent.end()) {
      replaced.push_back(run);
    } else {
      same->count += run.count;
    }
    run.count = 0;
  };
  for (int y = bottom; y < top; ++y) {
    CellRow& row = grid_.cells.chunk(chunk)[y];
    Mask touched = columns & ~cells_of(row, paint) & (brush.only ? cells_of(row, *brush.only) : all_bits);
    if (touched != 0) touched &= dice.with(y).chances(brush.fraction);
    if (touched == 0) continue;
    change |= {bit(y), touched};
    if (has_motions) grid_.motions[chunk].set(y, touched, grid_.new_motion(paint));
    for_each_bit(touched, [&](int x) {
      if (row[x] != run.before && run.count != 0) end_run();
      run.before = std::exchange(row[x], paint);
      ++run.count;
    });
  }
  if (run.count != 0) end_run();
  return change;
}

void Painter::book() {
  replaced_.drain(
      [&](const Replacement& run) { grid_.book(&Account::filled, run.before, run.after, run.count); });
}

void Painter::finish(jobs::Executor& executor) {
  replaced_.prepare(columns_.size());
  executor.for_each(columns_.size(), [&](std::size_t job) { paint(job); });
  book();
}

void Painter::paint_due(jobs::Executor& executor) {
  plan();
  finish(executor);
}

void Painter::paint_now(const Fill& fill, jobs::Executor& executor) {
  const std::array brush{brush_for(fill, hash_text(fill.material))};
  lay_out(brush, std::array{0U});
  is_laid_out_ = false;
  finish(executor);
}

}  // namespace loam
