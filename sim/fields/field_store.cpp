#include "sim/fields/field_store.hpp"

#include <fmt/format.h>

#include <cstring>
#include <utility>

#include "sim/fields/totals.hpp"
#include "sim/settings/memory.hpp"

namespace loam {

FieldStore::FieldStore(const Settings& settings)
    : shape(settings),
      field_count(settings.fields.size()),
      pool_(bytes_of_full_fields(settings)),
      blank_(pool_.take()),
      slots_(shape.chunk_count() * field_count) {
  *blank_ = {};
}

// Stored values have no -0, so bytes can be compared. That ends at the first difference, which in a busy
// chunk is at once.
bool FieldStore::is_all_zero(const float* values) {
  const auto bytes = std::as_bytes(std::span(values, Page::size));
  return values[0] == 0 &&
         std::memcmp(bytes.data(), &bytes[sizeof(float)], bytes.size() - sizeof(float)) == 0;
}

bool FieldStore::is_blank(std::size_t field, const CellBox& box) const {
  bool is_so = true;
  shape.for_each_part(box, [&](const CellBox& /*part*/, CellCoord first) {
    is_so = is_so && is_blank(field, first.chunk());
  });
  return is_so;
}

float* FieldStore::values_to_change(std::size_t field, ChunkCoord chunk) {
  Page*& page = slot(field, chunk).page;
  if (page == nullptr) (page = pool_.take())->values = {};
  return page->values.data();
}

float* FieldStore::draft(std::size_t field, ChunkCoord chunk) {
  Page*& page = slot(field, chunk).draft;
  if (page == nullptr) {
    page = pool_.take();
    std::fill(page->values.begin() + std::ptrdiff_t{chunk_side} * shape.box_of(chunk).height(),
              page->values.end(), 0);
  }
  return page->values.data();
}

bool FieldStore::draft_differs(std::size_t field, const CellBox& rows) const {
  const CellCoord first{rows.left, rows.bottom};
  const auto bytes_from = [&](const float& value) {
    return std::as_bytes(std::span(&value, rows.height() * std::size_t{chunk_side}));
  };
  const auto drafted = bytes_from(slot(field, first.chunk()).draft->values[Page::index_of(first)]);
  return std::memcmp(bytes_from(at(field, first)).data(), drafted.data(), drafted.size()) != 0;
}

CellBox FieldStore::review_draft(std::size_t field, ChunkCoord chunk, int rim) {
  const float* const before = values(field, chunk);
  const float* const after = slot(field, chunk).draft->values.data();
  const CellBox whole = shape.box_of(chunk);
  const auto rows_are_equal = [&](int first, int count) {
    return !draft_differs(field,
                          {whole.left, whole.bottom + first, whole.right, whole.bottom + first + count});
  };
  CellBox box = whole;
  const int rows = box.height();
  const int columns = box.width();
  const bool is_same = rows_are_equal(0, rows);
  if (!is_same && rim > 0 && std::min(rows, columns) > rim) {
    const auto columns_are_equal = [&](int first) {
      for (int at = first; at < rows * chunk_side; at += chunk_side) {
        if (!std::equal(before + at, before + at + rim, after + at)) return false;
      }
      return true;
    };
    box.left += columns_are_equal(0) ? rim : 0;
    box.right -= columns_are_equal(columns - rim) ? rim : 0;
    box.bottom += rows_are_equal(0, rim) ? rim : 0;
    box.top -= rows_are_equal(rows - rim, rim) ? rim : 0;
  }
  if (is_same || is_all_zero(after)) drop_draft(field, chunk);
  return is_same ? CellBox{} : box;
}

void FieldStore::commit_draft(std::size_t field, ChunkCoord chunk) {
  Slot& it = slot(field, chunk);
  std::swap(it.page, it.draft);
  if (it.page == nullptr) pool_.give_back(it.draft);
}

void FieldStore::for_each_page(
    FunctionRef<void(std::size_t, ChunkCoord, std::span<const float>)> visit) const {
  for (std::size_t i = 0; i < slots_.size(); ++i) {
    const Page* page = slots_[i].page;
    if (page != nullptr && !is_all_zero(page->values.data()))
      visit(i % field_count, shape.chunk_at(i / field_count), page->values);
  }
}

std::vector<FieldChunk> FieldStore::views(std::size_t field, ChunkCoord first, ChunkCoord end) const {
  std::vector<FieldChunk> all;
  for (ChunkCoord it = first; it.y < end.y; ++it.y) {
    for (it.x = first.x; it.x < end.x; ++it.x) {
      if (is_blank(field, it)) continue;
      const CellBox box = shape.box_of(it);
      all.push_back({box.left, box.bottom, box.width(), box.height(), {values(field, it), Page::size}});
    }
  }
  return all;
}

std::vector<float> FieldStore::listed(std::size_t field) const {
  std::vector<float> all(shape.cell_count());
  shape.for_each_part({0, 0, shape.width, shape.height}, [&](const CellBox& part, CellCoord /*first*/) {
    for (int y = part.bottom; y < part.top; ++y)
      std::copy_n(&at(field, {part.left, y}), part.width(),
                  &all[static_cast<std::size_t>(y) * shape.width + part.left]);
  });
  return all;
}

std::vector<FieldSummary> FieldStore::summaries() const {
  std::vector<Totals> of_pages(field_count);
  for_each_page([&](std::size_t field, ChunkCoord chunk, std::span<const float> page) {
    const CellBox box = shape.box_of(chunk);
    ColumnTotals totals;
    for (int row = 0; row < box.height(); ++row)
      totals.add(&page[Page::index_of({0, row})], [](std::size_t /*any*/) { return true; });
    of_pages[field] += totals.of_first(box.width());
  });
  std::vector<FieldSummary> all;
  for (Totals& it : of_pages) {
    if (it.count < shape.cell_count()) it += {shape.cell_count() - it.count, 0, 0, 0};
    all.push_back({it.least, it.sum / static_cast<double>(it.count), it.most});
  }
  return all;
}

std::vector<Violation> FieldStore::validate(const Settings& settings) const {
  std::vector<Violation> broken;
  for_each_page([&](std::size_t field, ChunkCoord chunk, std::span<const float> page) {
    for (std::size_t i = 0; i < page.size() && broken.empty(); ++i) {
      const CellCoord cell =
          cell_of(chunk, static_cast<int>(i % chunk_side), static_cast<int>(i / chunk_side));
      const double size = std::abs(page[i]);
      const bool is_in_range =
          size >= least_field_value && size <= max_field_value && shape.holds(CellBox::of(cell));
      if (is_in_range || std::bit_cast<std::uint32_t>(page[i]) == 0) continue;
      broken.push_back(
          {"a field is 0, or within its range and the world",
           fmt::format("{} is {} at ({}, {})", settings.fields[field].name, page[i], cell.x, cell.y)});
    }
  });
  return broken;
}

}  // namespace loam
