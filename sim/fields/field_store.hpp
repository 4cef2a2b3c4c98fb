// The values of all fields, as a page table. A chunk in which a field is 0 has no page for it.
//
// A pass reads pages and writes *drafts*, and only when all its jobs are done do the drafts that differ take
// the pages' places. So no job sees what another has written.

#pragma once

#include <span>
#include <vector>

#include "core/function_ref.hpp"
#include "loam/frame.hpp"
#include "sim/fields/grid_shape.hpp"
#include "sim/fields/page_pool.hpp"

namespace loam {

// Anything smaller would soon be subnormal, which is slow, and would keep a fading field awake for long.
inline constexpr double least_field_value = 0x1p-100;

inline float as_stored(double value) {
  const auto single = static_cast<float>(value);
  return std::abs(single) >= least_field_value ? single : 0;
}

class FieldStore {
 public:
  // All 0.
  explicit FieldStore(const Settings& settings);

  bool is_blank(std::size_t field, ChunkCoord chunk) const { return slot(field, chunk).page == nullptr; }
  // Whether no chunk that the box touches has a page.
  bool is_blank(std::size_t field, const CellBox& box) const;
  const float* values(std::size_t field, ChunkCoord chunk) const {
    const Page* page = slot(field, chunk).page;
    return (page ? page : blank_)->values.data();
  }
  const float& at(std::size_t field, CellCoord cell) const {
    return values(field, cell.chunk())[Page::index_of(cell)];
  }

  // Jobs may take these steps in different chunks at the same time.

  // For a change outside a pass.
  float* values_to_change(std::size_t field, ChunkCoord chunk);
  // Its caller writes every cell that is in the world.
  float* draft(std::size_t field, ChunkCoord chunk);
  // In whole rows of one chunk.
  bool draft_differs(std::size_t field, const CellBox& rows) const;
  // Where the draft differs, to within a rim of this width. If that is nowhere, it is dropped.
  CellBox review_draft(std::size_t field, ChunkCoord chunk, int rim);

  // Of a draft that differs. The old page is the next draft.
  void commit_draft(std::size_t field, ChunkCoord chunk);
  void drop_draft(std::size_t field, ChunkCoord chunk) { pool_.give_back(slot(field, chunk).draft); }

  // value_at(cell) gives each cell of a box that lies in the world.
  void set(std::size_t field, const CellBox& box, auto value_at) {
    shape.for_each_part(box, [&](const CellBox& part, CellCoord first) {
      float* changed = nullptr;
      for (int y = part.bottom; y < part.top; ++y) {
        for (int x = part.left; x < part.right; ++x) {
          const float value = as_stored(value_at(CellCoord{x, y}));
          if (changed == nullptr && value != at(field, {x, y}))
            changed = values_to_change(field, first.chunk());
          if (changed != nullptr) changed[Page::index_of({x, y})] = value;
        }
      }
      if (changed != nullptr && is_all_zero(changed)) pool_.give_back(slot(field, first.chunk()).page);
    });
  }

  // Those that are not all 0, by chunk and then by field.
  void for_each_page(FunctionRef<void(std::size_t field, ChunkCoord, std::span<const float>)> visit) const;
  // The pages of a field among the chunks from `first` to before `end`, row by row.
  std::vector<FieldChunk> views(std::size_t field, ChunkCoord first, ChunkCoord end) const;
  // values[y * width + x].
  std::vector<float> listed(std::size_t field) const;
  std::vector<FieldSummary> summaries() const;
  std::vector<Violation> validate(const Settings& settings) const;
  std::uint64_t held_bytes() const { return pool_.held_bytes() + resident_bytes_of(slots_); }

  const GridShape shape;
  const std::size_t field_count;

 private:
  struct Slot {
    Page* page;
    Page* draft;
  };

  static bool is_all_zero(const float* values);
  Slot& slot(std::size_t field, ChunkCoord chunk) {
    return slots_[shape.index_of(chunk) * field_count + field];
  }
  const Slot& slot(std::size_t field, ChunkCoord chunk) const {
    return slots_[shape.index_of(chunk) * field_count + field];
  }

  PagePool pool_;
  Page* blank_;
  PageVector<Slot> slots_;
};

}  // namespace loam
