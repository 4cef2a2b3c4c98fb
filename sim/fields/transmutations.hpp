#pragma once

#include <array>
#include <span>
#include <vector>

#include "core/chunk_coord.hpp"
#include "core/list.hpp"

namespace loam {

class Terrain;

// The materials that cells assign. They wait until all have read their neighbors. A job is one chunk.
class Transmutations {
 public:
  // Without terrain, nobody asks.
  Transmutations(Terrain* terrain, std::size_t workers) : terrain_(terrain), gains_(workers) {}

  // The steps, in order. The first and the last are serial.
  void prepare(std::size_t jobs);
  // For cells of one row, each with its material's index among the settings'.
  void ask(std::size_t job, CellCoord first, std::span<const float> materials);
  std::size_t job_count() const { return job_count_; }
  void apply(std::size_t job, std::size_t worker);
  // Returns whether any cell has changed.
  bool book();

  std::uint64_t held_bytes() const;

 private:
  struct Request {
    std::uint8_t column, row, material;
  };

  struct alignas(64) Requests {
    ChunkCoord chunk;
    List<Request, 32> list;
  };

  struct alignas(128) Gains {
    bool has_any = false;
    std::array<std::int64_t, 256> of_material{};
  };

  Terrain* terrain_;
  std::size_t job_count_ = 0;
  std::vector<Requests> requests_;
  std::vector<Gains> gains_;  // By worker.
};

}  // namespace loam
