// Joins the pieces that the chunks hold into bodies, and keeps the result while they sleep.
//
// Each tract is joined from two halves, up to the whole world. A changed chunk costs one join for each
// level, so a drip into an ocean never looks at the ocean. All of this is a cache.

#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "jobs/chunk_graph.hpp"
#include "sim/particles/pressure/survey.hpp"

namespace loam {

class BodyTree {
 public:
  BodyTree(Ground& ground, Isa isa, unsigned hands);

  // Stages that look at a chunk again if it has changed: the last of a tick, and one for what was edited
  // since.
  bool survey(const jobs::Visit& visit) { return survey(visit, Since::this_tick); }
  bool survey_edits(const jobs::Visit& visit) { return survey(visit, Since::last_survey); }
  // For a serial phase after those. Adds those bodies that are not level and lie in part in such a chunk.
  void join(std::vector<PieceRef>& uneven);

  std::uint64_t held_bytes() const;

 private:
  struct Level {
    int x_shift;
    int y_shift;
    int columns;
    int rows;
    std::vector<std::unique_ptr<Tract>> tracts;  // Made when first needed.

    std::uint32_t index_of(int x, int y) const { return static_cast<std::uint32_t>(x * rows + y); }
    const Tract& at(int x, int y) const;
    Tract& make(std::uint32_t index);
  };

  struct alignas(128) Findings {
    std::vector<std::uint32_t> changed;  // Chunks that have or had ports.
    std::vector<std::uint32_t> uneven;   // Chunks that hold a whole body that is not level.
  };

  bool survey(const jobs::Visit& visit, Since since);
  void gather(std::vector<std::uint32_t> Findings::* chunks);
  void join_halves(const Tract& first, const Tract& second, bool side_by_side, Tract& whole);

  Ground& ground_;
  Survey* survey_;
  std::vector<Level> levels_;       // From single chunks up.
  std::vector<Findings> findings_;  // By hand.
  std::vector<std::uint32_t> changed_;
  std::vector<std::uint32_t> parents_;
  std::vector<std::uint32_t> joined_;
};

}  // namespace loam
