#include "jobs/checkerboard.hpp"

#include <algorithm>
#include <bit>

namespace loam::jobs {

ChunkSet::ChunkSet(int columns, int rows)
    : row_bits_(static_cast<int>(std::bit_width(static_cast<unsigned>(rows - 1)))),
      members_(static_cast<std::size_t>(columns) << row_bits_) {}

void ChunkSet::insert(ChunkCoord chunk) {
  if (contains(chunk)) return;
  members_.insert(index(chunk));
  ++size_;
  list_is_stale_ = true;
}

void ChunkSet::erase(ChunkCoord chunk) {
  if (!contains(chunk)) return;
  members_.erase(index(chunk));
  --size_;
  list_is_stale_ = true;
}

std::size_t ChunkSet::cut_into_jobs() {
  if (list_is_stale_) {
    const std::size_t row_mask = (std::size_t{1} << row_bits_) - 1;
    list_.clear();
    members_.for_each([&](std::size_t member) {
      list_.push_back({static_cast<int>(member >> row_bits_), static_cast<int>(member & row_mask)});
    });
    list_is_stale_ = false;
  }
  return (list_.size() + chunks_per_job - 1) / chunks_per_job;
}

std::span<const ChunkCoord> ChunkSet::chunks(std::size_t job) const {
  const std::size_t first = job * chunks_per_job;
  return std::span(list_).subspan(first, std::min(chunks_per_job, list_.size() - first));
}

std::span<const ChunkCoord> ChunkSet::whole_columns(std::size_t job) const {
  const auto continues_column = [&](std::size_t i) { return i > 0 && list_[i].x == list_[i - 1].x; };
  std::size_t first = job * chunks_per_job;
  std::size_t end = first + chunks(job).size();
  while (first < end && continues_column(first)) ++first;
  while (first < end && end < list_.size() && continues_column(end)) ++end;
  return std::span(list_).subspan(first, end - first);
}

}  // namespace loam::jobs
