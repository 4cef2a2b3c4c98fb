// Joins the pieces that the chunks hold into bodies, and keeps the result while they sleep.
//
// Each tract is joined from two halves, up to the whole world. A changed chunk costs one join for each
// level, so a drip into an ocean never looks at the ocean. All of this is a cache.
//
// The levels are joined in tiers of three. A tier is a phase, and a job is a tract of its top level.

#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "jobs/block_pool.hpp"
#include "jobs/chunk_graph.hpp"
#include "jobs/marks.hpp"
#include "sim/particles/pressure/survey.hpp"

namespace loam {

// A body that is not level, and whose turn it is.
struct UnevenBody {
  PieceRef piece;
  CellCoord first;       // Of its lowest row, the leftmost.
  ChunkCoord low, high;  // Its moves are likely to stay within these.
};

class BodyTree {
 public:
  BodyTree(Ground& ground, Isa isa, unsigned hands);

  // Stages that look at a chunk again if it has changed: the last of a tick, and one for what was edited
  // since.
  bool survey(const jobs::Visit& visit) { return survey(visit, Since::this_tick); }
  bool survey_edits(const jobs::Visit& visit) { return survey(visit, Since::last_survey); }

  // The phases after those, for each tier from the lowest. The plan counts the jobs.
  std::size_t tier_count() const { return tiers_.size(); }
  std::size_t plan_joins(std::size_t tier);
  void join(std::size_t tier, std::size_t job, std::size_t hand);
  // Then these are the uneven bodies that lie in part in such a chunk. They last until the next join.
  void for_each_uneven(auto visit) const {
    for (const Hand& hand : hands_) {
      if (hand.tick == ground_.clock.tick) std::ranges::for_each(hand.uneven, visit);
    }
  }

  std::uint64_t held_bytes() const;

 private:
  static constexpr std::size_t levels_per_tier = 3;
  // What has happened to a tract since the one above it last looked.
  static constexpr std::uint8_t has_new_ports = 1;  // Or has lost some.
  static constexpr std::uint8_t holds_uneven = 2;   // Of a chunk: a whole body.

  struct Level {
    int x_shift;
    int y_shift;
    int columns;
    int rows;
    PageVector<Tract> tracts;  // All 0 is dry.
    std::vector<std::uint8_t> news;

    std::uint32_t index_of(int x, int y) const { return static_cast<std::uint32_t>(x * rows + y); }
    CellCoord corner_of(int x, int y) const { return cell_of({x << x_shift, y << y_shift}, 0, 0); }
    const Tract& at(int x, int y) const;
  };

  struct Tier {
    std::size_t bottom, top;  // Levels.
    jobs::Marks due;          // Tracts of the top one.
  };

  struct alignas(128) Hand {
    std::uint64_t tick = 0;  // In which it found these:
    List<UnevenBody, 256> uneven;
    TractDraft draft;
    List<std::uint32_t> parents;
    List<std::uint32_t> joined;
  };

  bool survey(const jobs::Visit& visit, Since since);
  void report(std::size_t tier, int x, int y, std::uint8_t news);
  bool rejoin(const Tier& tier, std::size_t height, int x, int y, Hand& hand);
  static void join_halves(const Tract& first, const Tract& second, bool side_by_side, Hand& hand);
  bool keep(const TractDraft& draft, Level& level, int x, int y);
  void add_uneven(const Tract& tract, Hand& hand) const;

  Ground& ground_;
  Survey* survey_;
  jobs::BlockPool pool_;
  std::vector<Level> levels_;  // From single chunks up.
  std::vector<Tier> tiers_;
  List<std::uint32_t> jobs_;
  std::vector<Hand> hands_;
};

}  // namespace loam
