#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "core/bitmap.hpp"
#include "core/chunk_coord.hpp"

namespace loam::jobs {

// A set of chunks, cut into jobs. It is listed column by column, which gives each thread an upright strip
// of the world: under gravity those hold similar work.
class ChunkSet {
 public:
  ChunkSet(int columns, int rows);

  bool contains(ChunkCoord chunk) const { return members_.contains(index(chunk)); }
  std::size_t size() const { return size_; }
  void insert(ChunkCoord chunk);
  void erase(ChunkCoord chunk);

  // Lists the members and returns the number of jobs. The two views below then hold until the next call.
  std::size_t cut_into_jobs();
  std::span<const ChunkCoord> chunks(std::size_t job) const;
  // The same jobs, with their bounds moved so that no column of chunks is split. Some are then empty.
  std::span<const ChunkCoord> whole_columns(std::size_t job) const;

 private:
  static constexpr std::size_t chunks_per_job = 4;

  std::size_t index(ChunkCoord chunk) const {
    return static_cast<std::size_t>(chunk.x) << row_bits_ | static_cast<std::size_t>(chunk.y);
  }

  int row_bits_;
  Bitmap members_;
  std::size_t size_ = 0;
  std::vector<ChunkCoord> list_;
  bool list_is_stale_ = false;
};

// A set of chunks in four colors. No two of a color touch, even at a corner, so while one color runs, a
// job may read the neighbors of its chunk.
//
//   2 3 2 3
//   0 1 0 1
class Checkerboard {
 public:
  static constexpr int colors = 4;

  Checkerboard(int columns, int rows) : all_(columns, rows), by_color_{all_, all_, all_, all_} {}

  bool contains(ChunkCoord chunk) const { return all_.contains(chunk); }
  std::size_t size() const { return all_.size(); }

  void insert(ChunkCoord chunk) {
    all_.insert(chunk);
    by_color_[color_of(chunk)].insert(chunk);
  }

  void erase(ChunkCoord chunk) {
    all_.erase(chunk);
    by_color_[color_of(chunk)].erase(chunk);
  }

  ChunkSet& all() { return all_; }
  ChunkSet& color(int color) { return by_color_[color]; }

  static int color_of(ChunkCoord chunk) { return (chunk.x & 1) + 2 * (chunk.y & 1); }

 private:
  ChunkSet all_;
  std::array<ChunkSet, colors> by_color_;
};

}  // namespace loam::jobs
