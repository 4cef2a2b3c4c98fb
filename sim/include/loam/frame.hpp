#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "loam/settings.hpp"
#include "loam/snapshot.hpp"

namespace loam {

/// A view of up to 64 x 64 cells.
struct Chunk {
  static constexpr int side = 64;

  int x = 0;  ///< Of its bottom left cell.
  int y = 0;
  int width = 0;  ///< Less than `side` at the world's edge.
  int height = 0;
  /// cells[row * side + column] is an index into `palette`. Beyond `width` and `height` it is not.
  std::span<const std::uint8_t> cells;
  std::span<const Material> palette;  ///< In no promised order.

  const Material& at(int column, int row) const { return palette[cells[row * side + column]]; }
};

/// A view of one field in up to 64 x 64 cells.
struct FieldChunk {
  int x = 0;  ///< These four are as in Chunk.
  int y = 0;
  int width = 0;
  int height = 0;
  std::span<const float> values;

  float at(int column, int row) const { return values[row * Chunk::side + column]; }
};

/// What a picture of a world at one tick needs: every organism and resource, and the cells and fields of a
/// region. World::frame gives one. It owns its data and never changes, so it may outlive its world, and any
/// thread may read it. Copies share the data. Views are valid while a copy lives.
class Frame {
 public:
  /// The whole world of a checkpoint, even of one that needs a controller to go on. Throws as World::load.
  static Frame load(const std::filesystem::path& path);

  // There is no move, so no frame is ever empty.
  Frame(const Frame&) = default;
  Frame& operator=(const Frame&) = default;

  std::uint64_t tick() const;
  const Settings& settings() const&;
  /// By ascending id.
  std::span<const Organism> organisms() const&;
  std::span<const Resource> resources() const&;
  /// Of each of its organisms, in their order.
  std::span<const Ancestry> ancestry() const&;
  std::span<const StateColumn> state() const&;

  /// The chunks that touch the region, row by row from the bottom left.
  std::vector<Chunk> chunks() const&;
  /// Those of them that may differ in `earlier`: all, if that is of another world.
  std::vector<Chunk> chunks_changed_since(const Frame& earlier) const&;
  std::vector<Chunk> awake_chunks() const&;
  /// Throws InputError for a cell that is in none of its chunks.
  const Material& material_at(int x, int y) const&;
  /// The chunks of a field that touch the region, in the same order. It is 0 in those that are left out.
  /// Throws InputError unless the world has it.
  std::vector<FieldChunk> field_chunks(std::string_view name) const&;

  // A view of a temporary would dangle: give the frame a name first.
  void settings() const&& = delete;
  void organisms() const&& = delete;
  void resources() const&& = delete;
  void ancestry() const&& = delete;
  void state() const&& = delete;
  void chunks() const&& = delete;
  void chunks_changed_since(const Frame&) const&& = delete;
  void awake_chunks() const&& = delete;
  void material_at(int, int) const&& = delete;
  void field_chunks(std::string_view) const&& = delete;

 private:
  friend class World;
  struct Content;
  explicit Frame(std::shared_ptr<const Content> content);

  std::shared_ptr<const Content> content_;
};

}  // namespace loam
