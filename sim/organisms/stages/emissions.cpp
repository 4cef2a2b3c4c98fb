#include "sim/organisms/stages/emissions.hpp"

#include <fmt/format.h>

#include "loam/error.hpp"
#include "sim/fields/fields.hpp"
#include "sim/language/order_free_sum.hpp"

namespace loam {

void Emissions::begin(std::size_t blocks) {
  band_count_ = std::min({blocks / 2 + 1, fields_.store.shape.chunk_count(), most_bands});
  make_room_for(senders_, blocks);
  make_room_for(bands_, band_count_);
  partition_.prepare(blocks, band_count_);
}

void Emissions::ask(std::size_t job, Positions positions, const Calls& calls) {
  const FieldStore& store = fields_.store;
  Sender& own = senders_[job];
  own.list.clear();
  own.bands.clear();
  calls.for_each(is_one_of(Calls::Kind::emit), [&](const Calls::Call& call) {
    const CellCoord cell = store.shape.cell_at(positions[call.lane].x, positions[call.lane].y);
    const std::uint64_t chunk = store.shape.index_of(cell.chunk());
    const std::uint64_t page = chunk * max_fields + call.action.named[0] - layers::first_field;
    own.list.push_back({page * Page::size + Page::index_of(cell), call[0]});
    own.bands.push_back(
        static_cast<std::uint8_t>(static_cast<std::uint32_t>(chunk * 0x9e3779b9) * band_count_ >> 32));
  });
  partition_.send(job, own.bands,
                  [&](std::size_t i, std::uint16_t /*place*/, Emission& sent) { sent = own.list[i]; });
}

std::pair<std::size_t, CellCoord> Emissions::field_and_cell_of(std::uint64_t place) const {
  const auto index = static_cast<int>(place % Page::size);
  const std::uint64_t page = place / Page::size;
  return {page % max_fields,
          cell_of(fields_.store.shape.chunk_at(page / max_fields), index % chunk_side, index / chunk_side)};
}

void Emissions::add(std::size_t band) {
  Band& own = bands_[band];
  own.list.clear();
  partition_.for_each_in(band, [&](std::size_t /*sender*/, const Emission& it) { own.list.push_back(it); });
  // No ties that matter: a cell's sum depends on no order.
  std::ranges::sort(own.list, {}, &Emission::place);

  CellBox changed;
  for (auto first = own.list.begin(), end = first; first != own.list.end(); first = end) {
    double largest = 0;
    for (; end != own.list.end() && end->place == first->place; ++end)
      largest = std::max(largest, std::abs(end->amount));
    language::OrderFreeSum sum(largest, end - first);
    for (const Emission& it : std::span(first, end)) sum.add(it.amount);

    const auto [field, cell] = field_and_cell_of(first->place);
    const double total = fields_.store.at(field, cell) + sum.value();
    if (std::abs(total) > max_field_value) {
      own.overflow = first->place;
      return;
    }
    if (as_stored(total) != fields_.store.at(field, cell)) {
      fields_.store.values_to_change(field, cell.chunk())[Page::index_of(cell)] = as_stored(total);
      changed = changed | CellBox::of(cell);
    }
    const bool ends_page = end == own.list.end() || end->place / Page::size != first->place / Page::size;
    if (ends_page && !changed.is_empty()) fields_.announce(field, std::exchange(changed, {}));
  }
}

void Emissions::raise_overflow() const {
  std::optional<std::uint64_t> first;
  for (const Band& it : std::span(bands_).first(band_count_)) {
    if (it.overflow && (!first || *it.overflow < *first)) first = it.overflow;
  }
  if (!first) return;
  const auto [field, cell] = field_and_cell_of(*first);
  throw SimulationError(
      fmt::format("fields.{}: at tick {}, emit() gives cell ({}, {}) more than the {:.2g} that a field holds",
                  settings_.fields[field].name, clock_.tick, cell.x, cell.y, max_field_value));
}

std::uint64_t Emissions::held_bytes() const {
  std::uint64_t bytes = partition_.held_bytes() + resident_bytes_of(senders_, bands_);
  for (const Sender& it : senders_) bytes += resident_bytes_of(it.list, it.bands);
  for (const Band& it : bands_) bytes += resident_bytes_of(it.list);
  return bytes;
}

}  // namespace loam
