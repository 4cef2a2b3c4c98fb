#include "sim/fields/pass.hpp"

#include <numeric>

#include "core/bitmap.hpp"

namespace loam {

using language::only_layer;
using language::Strip;

void Pass::Shared::announce(language::LayerSet changed, const CellBox& box) const {
  for (Pass* it : listeners) {
    if ((it->layers_ & changed) == 0) continue;
    grid.shape.for_each_part(box.grown_by(it->reach_), [&](const CellBox& /*part*/, CellCoord first) {
      it->due_.mark(grid.shape.index_of(first.chunk()));
    });
  }
}

Pass::Pass(Shared& shared, std::vector<Diffusion> diffusions, std::optional<CellRoutine> routine)
    : shared_(shared),
      diffusions_(std::move(diffusions)),
      routine_(std::move(routine)),
      due_(shared.grid.shape.chunk_count()) {
  constexpr std::uint64_t cost_of_moving_a_layer = 5;
  cost_ = cost_of_moving_a_layer * diffusions_.size();
  if (routine_) {
    cost_ += cost_of_moving_a_layer + routine_->code(false).cost();
    layers_ = routine_->program.layers_read;
    reach_ = routine_->program.reach;
    for (const std::uint32_t layer : routine_->program.assigned)
      assigned_ |= static_cast<FieldSet>(only_layer(layer) >> layers::first_field);
  }
  for (const Diffusion& it : diffusions_) {
    layers_ |= it.layers();
    reach_ = std::max(reach_, it.reach());
  }
}

bool Pass::assigns_material() const {
  return routine_ && std::ranges::count(routine_->program.assigned, layers::material) > 0;
}

// A new value of a parameter or a measure wakes all.
void Pass::set_globals(std::span<const double> globals) {
  const std::vector<double>& before = routine_->globals();
  for (const std::uint32_t it : routine_->program.globals_read) {
    if (it <= language::globals::time || before.empty() || before[it] == globals[it]) continue;
    is_all_due_ = true;
    keeps_blanks_ = false;
  }
  routine_->set_globals(globals);
}

std::size_t Pass::plan() {
  const GridShape& shape = shared_.grid.shape;
  chunks_.resize(0);
  due_.take([&](std::size_t chunk) { chunks_.push_back(static_cast<std::uint32_t>(chunk)); });
  if (std::exchange(is_all_due_, !shared_.may_sleep)) {
    chunks_.resize(shape.chunk_count());
    std::iota(chunks_.begin(), chunks_.end(), 0);
  }
  changed_.resize(chunks_.size());
  if (assigns_material()) shared_.transmutations.prepare(chunks_.size());
  return chunks_.size();
}

void Pass::visit(std::size_t job, std::size_t worker) {
  const GridView& grid = shared_.grid;
  const ChunkCoord chunk = grid.shape.chunk_at(chunks_[job]);
  const CellBox own = grid.shape.box_of(chunk);
  const CellBox seen = own.grown_by(std::max(reach_, 1));
  const bool is_among_blanks = shared_.may_sleep && grid.shape.holds(seen) && grid.is_blank(layers_, seen);
  changed_[job] = 0;
  if (is_among_blanks && keeps_blanks_.load(std::memory_order_relaxed)) return;

  const Outcome outcome = compute(job, chunk, shared_.workers[worker]);
  if (outcome.has_failed) return;
  FieldSet changed = 0;
  CellBox where;
  for_each_bit(outcome.drafted, [&](int field) {
    const CellBox box = shared_.store.review_draft(field, chunk, shared_.rim);
    if (!box.is_empty()) changed |= FieldSet{1} << field;
    where = where | box;
  });
  changed_[job] = changed;
  shared_.announce(language::LayerSet{changed} << layers::first_field, where);
  if (outcome.is_due_again) due_.mark(chunks_[job]);
  if (is_among_blanks && changed == 0 && !outcome.is_due_again) {
    keeps_blanks_.store(true, std::memory_order_relaxed);
  } else {
    const std::uint64_t cells = static_cast<std::uint64_t>(own.width()) * own.height();
    shared_.workers[worker].work.updates += cells;
    shared_.workers[worker].work.operations += cells * cost_;
  }
}

Pass::Outcome Pass::compute(std::size_t job, ChunkCoord chunk, Shared::Worker& worker) {
  constexpr std::size_t strip_size = std::size_t{Strip::most_rows} * chunk_side;
  FieldStore& store = shared_.store;
  const CellBox box = store.shape.box_of(chunk);
  FieldSet spreading = 0;
  for (const Diffusion& it : diffusions_) {
    if (!store.is_blank(it.field, chunk) || !store.is_blank(it.field, box.grown_by(it.reach())))
      spreading |= FieldSet{1} << it.field;
  }
  Outcome outcome{spreading | assigned_};
  worker.diffused.resize(store.field_count * strip_size);
  CellRunner::Fresh fresh{};
  const int at_once = routine_ ? Strip::most_rows : chunk_side;
  for (int y = box.bottom; y < box.top && !outcome.has_failed; y += at_once) {
    const CellBox rows{box.left, y, box.right, std::min(y + at_once, box.top)};
    for (const Diffusion& it : diffusions_) {
      if ((spreading >> it.field & 1) == 0) continue;
      float* const results = (assigned_ >> it.field & 1) != 0
                                 ? &worker.diffused[it.field * strip_size]
                                 : store.draft(it.field, chunk) + Page::index_of({0, y});
      it.apply(rows, results);
      fresh[it.field] = results;
    }
    if (!routine_) continue;
    outcome.has_failed = !worker.runner.run(*routine_, rows, fresh, !outcome.is_due_again) ||
                         !store_outputs(job, rows, worker.runner);
    if (outcome.has_failed || outcome.is_due_again) continue;
    outcome.is_due_again = worker.runner.is_restless();
    for_each_bit(outcome.drafted,
                 [&](int field) { outcome.is_due_again |= store.draft_differs(field, rows); });
  }
  return outcome;
}

bool Pass::store_outputs(std::size_t job, const CellBox& rows, CellRunner& runner) {
  const CellCoord first{rows.left, rows.bottom};
  for (std::size_t output = 0; const std::uint32_t layer : routine_->program.assigned) {
    if (layer == layers::material) {
      for (int row = 0; row < rows.height(); ++row)
        shared_.transmutations.ask(job, first + Offset{0, row},
                                   std::span(runner.output(output, row), rows.width()));
    } else if (!runner.store(output, shared_.store.draft(layer - layers::first_field, first.chunk()) +
                                         Page::index_of(first))) {
      return false;
    }
    ++output;
  }
  return true;
}

void Pass::commit() {
  for (std::size_t job = 0; job < chunks_.size(); ++job) {
    for_each_bit(changed_[job], [&](int field) {
      shared_.store.commit_draft(field, shared_.grid.shape.chunk_at(chunks_[job]));
    });
  }
}

double Pass::estimate_pages() {
  constexpr std::size_t samples = 1000;
  FieldStore& store = shared_.store;
  double pages = 0;
  for (std::size_t i = 0; i < samples; ++i) {
    const ChunkCoord chunk = store.shape.chunk_at(Dice(i).bits() % store.shape.chunk_count());
    if (assigns_material()) shared_.transmutations.prepare(1);
    if (compute(0, chunk, shared_.workers[0]).has_failed) return 0;
    for_each_bit(assigned_, [&](int field) {
      if (store.is_blank(field, chunk) && !store.review_draft(field, chunk, 0).is_empty()) ++pages;
      store.drop_draft(field, chunk);
    });
  }
  return pages / samples * static_cast<double>(store.shape.chunk_count());
}

void Pass::drop_drafts() {
  for (std::size_t job = 0; job < chunks_.size(); ++job) {
    for_each_bit(changed_[job], [&](int field) {
      shared_.store.drop_draft(field, shared_.grid.shape.chunk_at(chunks_[job]));
    });
  }
}

}  // namespace loam
