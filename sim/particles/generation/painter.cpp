#include "sim/particles/generation/painter.hpp"

#include <algorithm>
#include <bit>
#include <tuple>
#include <utility>

#include "core/bitmap.hpp"
#include "core/hash.hpp"

namespace loam {
namespace {

constexpr std::size_t strokes_per_job = 8;

bool is_due(const Fill& fill, std::uint64_t tick) {
  return tick == fill.at || (tick > fill.at && fill.every != 0 && (tick - fill.at) % fill.every == 0);
}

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

void Painter::Plan::clear() {
  strokes.clear();
  job_starts.clear();
}

void Painter::Plan::add(const Brush& brush) {
  const Fill& fill = brush.fill;
  const ChunkCoord first = CellCoord{fill.x, fill.y}.chunk();
  const ChunkCoord last = CellCoord{fill.x + fill.width - 1, fill.y + fill.height - 1}.chunk();
  for (int x = first.x; x <= last.x; ++x) {
    for (int y = first.y; y <= last.y; ++y) strokes.push_back({{x, y}, &brush});
  }
}

void Painter::Plan::cut_into_jobs() {
  std::ranges::stable_sort(strokes, {}, [](const Stroke& s) { return std::tuple(s.chunk.x, s.chunk.y); });
  job_starts.push_back(0);
  for (std::size_t i = 1; i <= strokes.size(); ++i) {
    const bool is_full = i - job_starts.back() >= strokes_per_job;
    if (i == strokes.size() || (is_full && strokes[i].chunk != strokes[i - 1].chunk)) job_starts.push_back(i);
  }
}

Painter::Painter(Ground& ground, std::span<const Fill> fills) : ground_(ground) {
  for (const Fill& fill : fills) brushes_.push_back(brush_for(fill, brushes_.size()));
  for (const Brush& brush : brushes_) {
    if (brush.fill.every == 0) {
      once_.push_back(&brush);
    } else {
      repeating_.add(brush);
    }
  }
  std::ranges::stable_sort(once_, {}, [](const Brush* brush) { return brush->fill.at; });
  repeating_.cut_into_jobs();
}

Painter::Brush Painter::brush_for(const Fill& fill, std::uint64_t key) const {
  const MaterialTable& materials = ground_.materials;
  return {fill, materials.find(fill.material),
          fill.only.empty() ? std::nullopt : std::optional(materials.find(fill.only)),
          ground_.dice.with(Purpose::fill, key)};
}

std::size_t Painter::plan() {
  const std::uint64_t tick = ground_.clock.tick;
  if (!std::ranges::binary_search(once_, tick, {}, [](const Brush* brush) { return brush->fill.at; })) {
    return start(repeating_);
  }
  special_.clear();
  for (const Brush& brush : brushes_) {
    if (is_due(brush.fill, tick)) special_.add(brush);
  }
  special_.cut_into_jobs();
  return start(special_);
}

std::size_t Painter::start(const Plan& plan) {
  planned_ = &plan;
  const std::size_t jobs = plan.job_starts.size() - 1;
  replaced_.prepare(jobs);
  return jobs;
}

void Painter::paint(std::size_t job) {
  for (std::size_t i = planned_->job_starts[job]; i < planned_->job_starts[job + 1]; ++i) {
    const Stroke& stroke = planned_->strokes[i];
    if (!is_due(stroke.brush->fill, ground_.clock.tick)) continue;
    ground_.activity.record_edit(stroke.chunk, apply(stroke, replaced_[job]),
                                 ground_.materials.kind(stroke.brush->material));
  }
}

Change Painter::apply(const Stroke& stroke, std::vector<Replacement>& replaced) {
  const Brush& brush = *stroke.brush;
  const Cell paint = brush.material;
  const auto [left, right] = clip(brush.fill.x, brush.fill.width, stroke.chunk.x);
  const auto [bottom, top] = clip(brush.fill.y, brush.fill.height, stroke.chunk.y);
  const Dice dice = brush.dice.with(ground_.clock.tick, stroke.chunk.x, stroke.chunk.y);
  const Mask columns = all_bits >> (chunk_side - (right - left)) << left;
  const bool has_paces =
      ground_.materials.is(paint, kinds::mobile) || ground_.activity[stroke.chunk].may_hold(kinds::mobile);
  Change change;
  Replacement run{paint, paint, 0};
  for (int y = bottom; y < top; ++y) {
    CellRow& row = ground_.cells.chunk(stroke.chunk)[y];
    Mask touched = columns & ~cells_of(row, paint) & (brush.only ? cells_of(row, *brush.only) : all_bits);
    if (touched != 0) touched &= dice.with(y).chances(brush.fill.fraction);
    if (touched == 0) continue;
    change |= {bit(y), touched};
    if (has_paces) ground_.paces[stroke.chunk].set(y, touched, ground_.new_pace(paint));
    for_each_bit(touched, [&](int x) {
      if (row[x] != run.before && run.count != 0) replaced.push_back(std::exchange(run, {row[x], paint, 0}));
      run.before = std::exchange(row[x], paint);
      ++run.count;
    });
  }
  if (run.count != 0) replaced.push_back(run);
  return change;
}

void Painter::book() {
  replaced_.drain(
      [&](const Replacement& run) { ground_.book(&Account::filled, run.before, run.after, run.count); });
}

void Painter::finish(std::size_t jobs, jobs::Executor& executor) {
  executor.for_each(jobs, [&](std::size_t job) { paint(job); });
  book();
}

void Painter::paint_due(jobs::Executor& executor) { finish(plan(), executor); }

void Painter::paint_now(const Fill& fill, jobs::Executor& executor) {
  Brush brush = brush_for(fill, hash_text(fill.material));
  brush.fill.at = ground_.clock.tick;
  special_.clear();
  special_.add(brush);
  special_.cut_into_jobs();
  finish(start(special_), executor);
}

}  // namespace loam
