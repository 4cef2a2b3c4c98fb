// A copy of one species by place, made anew in each tick. It is a cache: its shape never shows in a result.
//
// The world is cut into strips. Each strip is cut into as many buckets as it has organisms, from its leftmost
// to its rightmost, so a crowd gets fine buckets and an empty stretch gets none. A window is then one run of
// entries in each strip that it crosses.
//
//   strip 2   | |o|o| |oo|o|
//   strip 1       |o      |    o  |      o|
//   strip 0                            |o|
//
// On a well filled lattice, a strip may be a row of cells instead, and a bucket a cell.

#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/list.hpp"
#include "core/pages.hpp"
#include "sim/organisms/senses/lattice.hpp"
#include "sim/organisms/stores/band_partition.hpp"
#include "sim/organisms/stores/population.hpp"

namespace loam {

// An organism in the index.
struct IndexEntry {
  Point at;
  double sight;
  std::uint32_t block;
  std::uint16_t lane;
  std::uint16_t place;  // Among those that its block has added.
};

class PlaceIndex {
 public:
  struct Strip {
    std::uint32_t first, end;  // Its entries.
    std::uint32_t first_bucket, bucket_count;
    double left, right;
    double buckets_per_unit;
    double bucket_width;  // Or a little more. No entry lies further than this to the left of an earlier one.
  };

  static constexpr std::size_t spare_marks = 16;  // Vector code may read so many beyond the last.

  // With a lattice it also keeps what the sense of kin reads.
  PlaceIndex(const Population& population, std::optional<Lattice> lattice, std::size_t workers)
      : population_(population), space_(population.rules.space()), lattice_(lattice), workers_(workers) {}

  // The steps, in order. The plan is serial, and strips get about this height. The others may be repeated.
  void plan(double strip_height, std::size_t entries_per_band);
  void plan_cells(std::size_t entries_per_band);
  // Only the sense of kin needs the headings.
  void add_block(std::size_t block, const Vectors* ahead);
  // What a block has added, by place. Each has its `lane`.
  auto added_by(std::size_t block) const { return partition_.sent_by(block); }
  std::size_t band_count() const { return bands_in_use_; }
  // Returns its entries.
  std::span<const IndexEntry> sort_band(std::size_t band, std::size_t worker);

  const Population& population() const { return population_; }
  const Space& space() const { return space_; }
  const Lattice& lattice() const { return *lattice_; }
  std::span<const IndexEntry> entries() const { return entries_; }
  // One for each entry, and then the spare ones.
  std::span<const Lattice::Mark> marks() const { return marks_; }
  EntityId id_of(const IndexEntry& it) const { return population_.organisms.blocks()[it.block].id[it.lane]; }

  double strip_height() const { return 1 / strips_per_unit_; }
  int strip_of(double y) const {
    return static_cast<int>(std::clamp(y * strips_per_unit_, 0.0, last_strip_));
  }
  const Strip& strip(int number) const { return strips_[number]; }
  // In a strip that is not empty: the first entry of the bucket that x falls in, or of the next.
  [[gnu::always_inline]] std::uint32_t bucket_start(int number, double x, int later = 0) const {
    const Strip& it = strips_[number];
    return starts_[it.first_bucket + bucket_of(it, x) + later];
  }
  // If buckets are cells: row by row, the first entry of each, and then the row's end.
  const std::uint32_t* cell_starts() const { return starts_.data(); }

  // Calls visit(strip, first, end) with runs of entries that hold all in this window.
  template <class Visit>
  [[gnu::always_inline]] void for_each_run(Point low, Point high, Visit visit) const {
    for (int number = strip_of(low.y), last = strip_of(high.y); number <= last; ++number) {
      const Strip& it = strips_[number];
      if (high.x >= it.left && low.x <= it.right)
        visit(it, bucket_start(number, low.x), bucket_start(number, high.x, 1));
    }
  }

  // Asks for the buckets of the strip above these entries. Returns how many entries later that part of it
  // lies, roughly.
  std::size_t prefetch_above(std::size_t first, std::size_t end) const;
  // These entries, and the marks above them. Those of the strips below have just been read.
  void prefetch_around(std::size_t first, std::size_t end) const;

  std::uint64_t held_bytes() const;

 private:
  // An entry on its way from its block to its band. Each of the two is half a cache line.
  struct alignas(32) Arrival {
    Point at;
    double sight;
    std::uint16_t lane, place;
    std::int16_t ahead_x, ahead_y;  // Its unit heading, if the species senses kin.
  };

  struct Member {
    const Arrival* arrival;
    std::uint32_t block;
    std::uint32_t bucket;
  };

  struct alignas(64) Worker {
    List<Member, 1024> members;
  };

  static std::uint32_t bucket_of(const Strip& it, double x) {
    const auto bucket =
        static_cast<std::int64_t>((std::min(std::max(x, it.left), it.right) - it.left) * it.buckets_per_unit);
    return static_cast<std::uint32_t>(std::min<std::int64_t>(bucket, it.bucket_count - 1));
  }
  void cut_into(std::size_t strips, std::size_t buckets, std::size_t entries_per_band);
  void measure_strips(std::span<const Member> members, std::uint32_t first_entry, std::span<Strip> strips);
  void sort_by_bucket(std::size_t band, std::uint32_t first_entry, std::span<Strip> strips,
                      std::vector<Member>& members);
  void sort_by_cell(std::size_t band, std::uint32_t first_entry, std::span<Strip> strips);

  const Population& population_;
  Space space_;
  std::optional<Lattice> lattice_;
  bool has_cells_ = false;
  double strips_per_unit_ = 0;
  double last_strip_ = 0;
  int band_shift_ = 0;  // A band has two to this power of strips.
  std::size_t bands_in_use_ = 0;
  BandPartition<Arrival> partition_;
  std::vector<Worker> workers_;
  HugeVector<Strip> strips_;
  HugeVector<std::uint32_t> starts_;  // For each strip, those of its buckets and then its end.
  HugeVector<IndexEntry> entries_;
  HugeVector<Lattice::Mark> marks_;
};

}  // namespace loam
