#include "sim/particles/pressure/transaction.hpp"

#include <atomic>

namespace loam {

bool Transaction::claim_another(ChunkCoord chunk) {
  const std::atomic_ref owner(claims_[chunk].owner);
  GroupNumber found = owner.load(std::memory_order_relaxed);
  if (found == 0 && owner.compare_exchange_strong(found, group_ + 1, std::memory_order_relaxed)) {
    chunks_.push_back(chunk);
  } else if (found != group_ + 1) {
    conflicts.insert(conflicts.end(), {group_, found - 1});
    return false;
  }
  last_ = chunk;
  return true;
}

void Transaction::commit(Record record) const {
  for (std::uint32_t i = record.first_chunk; i < record.end_chunk; ++i) {
    const Claim& held = claims_[chunks_[i]];
    grid_.activity.record(chunks_[i], held.changed, held.new_kinds);
    grid_.activity.note(chunks_[i], held.noted);
    release(chunks_[i]);
  }
}

void Transaction::roll_back(Record record) const {
  for (std::uint32_t i = record.end_write; i-- > record.first_write;) {
    const auto [cell, material, motion] = writes_[i];
    grid_.cells[cell] = material;
    grid_.motions[cell.chunk()].set(cell.row(), bit(cell.column()), motion);
  }
  for (std::uint32_t i = record.first_chunk; i < record.end_chunk; ++i) release(chunks_[i]);
}

}  // namespace loam
