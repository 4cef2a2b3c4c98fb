#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "jobs/job_buffers.hpp"
#include "sim/particles/motion/kernel.hpp"

namespace loam {

// The phases in which particles move: four turns of the checkerboard, the steps that cross a border, and
// the seams, where each chunk's bottom row falls into the chunk beneath.
class Mover {
 public:
  static constexpr int turns = jobs::Checkerboard::colors;

  Mover(Ground& ground, const ParticleKernel& kernel) : ground_(ground), kernel_(kernel) {}

  std::size_t plan_turn(int turn);
  void move_chunks(int turn, std::size_t job);

  void apply_crossings();

  std::size_t plan_seams();
  void drop_seams(std::size_t job);

  std::uint64_t cell_moves() const;
  std::uint64_t awake_chunk_ticks() const { return awake_chunk_ticks_; }
  std::uint64_t held_bytes() const;

 private:
  struct alignas(64) Tally {
    std::uint64_t moves = 0;
  };

  std::size_t plan(jobs::ChunkSet& chunks);
  std::uint64_t move_chunk(ChunkCoord chunk, std::size_t job, std::vector<DeferredStep>& deferred);
  bool still_has_cause(const DeferredStep& step) const;

  Ground& ground_;
  ParticleKernel kernel_;
  jobs::ChunkSet* planned_ = nullptr;
  // One for each turn, so that their order does not depend on which chunks sleep.
  std::array<jobs::JobBuffers<DeferredStep>, turns> crossings_;
  std::vector<Tally> tallies_ = std::vector<Tally>(1);
  std::uint64_t awake_chunk_ticks_ = 0;
};

}  // namespace loam
