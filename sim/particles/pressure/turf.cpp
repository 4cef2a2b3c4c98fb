#include "sim/particles/pressure/turf.hpp"

#include <atomic>

namespace loam {

bool Turf::claim_another(ChunkCoord chunk) {
  const std::atomic_ref holder(deeds_[chunk].holder);
  GroupNumber found = holder.load(std::memory_order_relaxed);
  if (found == 0 && holder.compare_exchange_strong(found, group_ + 1, std::memory_order_relaxed)) {
    chunks_.push_back(chunk);
  } else if (found != group_ + 1) {
    clashed.insert(clashed.end(), {group_, found - 1});
    return false;
  }
  last_ = chunk;
  return true;
}

void Turf::keep(Stay stay) const {
  for (std::uint32_t i = stay.first_chunk; i < stay.end_chunk; ++i) {
    const Deed& deed = deeds_[chunks_[i]];
    ground_.activity.record(chunks_[i], deed.changed, deed.new_kinds);
    ground_.activity.note(chunks_[i], deed.noted);
    give_up(chunks_[i]);
  }
}

void Turf::undo(Stay stay) const {
  for (std::uint32_t i = stay.end_write; i-- > stay.first_write;) {
    const auto [cell, material, pace] = writes_[i];
    ground_.cells[cell] = material;
    ground_.paces[cell.chunk()].set(cell.row(), bit(cell.column()), pace);
  }
  for (std::uint32_t i = stay.first_chunk; i < stay.end_chunk; ++i) give_up(chunks_[i]);
}

}  // namespace loam
