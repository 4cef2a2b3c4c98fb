#include "loam/frame.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstring>

#include "core/float_mode.hpp"
#include "sim/fields/fields.hpp"
#include "sim/organisms/life.hpp"
#include "sim/particles/terrain.hpp"
#include "sim/settings/named.hpp"
#include "sim/simulation.hpp"
#include "sim/state/checkpoint.hpp"

namespace loam {
namespace {

using ChunkCells = std::array<Cell, std::size_t{chunk_side} * chunk_side>;

// Most chunks of a large world hold one material, and all of those share one copy.
class ChunkCopier {
 public:
  std::shared_ptr<const ChunkCells> copy(std::span<const CellRow, chunk_side> rows) {
    const auto* cells = reinterpret_cast<const Cell*>(rows.data());
    const bool is_uniform = std::memcmp(cells, cells + 1, rows.size_bytes() - 1) == 0;
    if (is_uniform && uniform_[cells[0]]) return uniform_[cells[0]];
    auto copied = std::make_shared<ChunkCells>();
    std::memcpy(copied->data(), cells, rows.size_bytes());
    if (is_uniform) uniform_[cells[0]] = copied;
    return copied;
  }

 private:
  PerCell<std::shared_ptr<const ChunkCells>> uniform_;
};

// The first chunk that a stretch of an axis touches, and the one after the last.
std::pair<int, int> chunks_along(double start, double length, int side) {
  const auto within = [&](double place) { return static_cast<int>(std::clamp<double>(place, 0, side)); };
  const int first = within(std::floor(start));
  const int end = within(std::ceil(start + length));
  return length > 0 && first < end ? std::pair(first / chunk_side, chunks_to_cover(end)) : std::pair(0, 0);
}

void check_region(const Region& it) {
  if (std::isfinite(it.x + it.width) && std::isfinite(it.y + it.height) && it.width >= 0 && it.height >= 0)
    return;
  throw InputError(fmt::format("a region needs finite numbers and sides of 0 or more, not {},{},{},{}", it.x,
                               it.y, it.width, it.height));
}

}  // namespace

struct Frame::Content {
  struct HeldChunk {
    ChunkCoord place;
    std::uint64_t version;
    bool is_awake;
    std::shared_ptr<const ChunkCells> cells;
  };

  // Null if it lies outside the region.
  const HeldChunk* find(ChunkCoord place) const {
    if (chunks.empty()) return nullptr;
    const ChunkCoord first = chunks.front().place;
    const ChunkCoord last = chunks.back().place;
    if (place.x < first.x || place.x > last.x || place.y < first.y || place.y > last.y) return nullptr;
    return &chunks[static_cast<std::size_t>(place.y - first.y) * (last.x - first.x + 1) +
                   (place.x - first.x)];
  }

  // The same chunk, if it is the same world's and its cells have not changed.
  const HeldChunk* find_equal(const Content& other, const HeldChunk& chunk) const {
    const HeldChunk* found = world == other.world ? find(chunk.place) : nullptr;
    return found != nullptr && found->version == chunk.version ? found : nullptr;
  }

  void copy_chunks(const Terrain& terrain, const Region& region, const Content* earlier) {
    const CellGrid& cells = terrain.grid.cells;
    const auto [left, right] = chunks_along(region.x, region.width, cells.width());
    const auto [bottom, top] = chunks_along(region.y, region.height, cells.height());
    palette = terrain.materials().all();
    ChunkCopier copier;
    for (int y = bottom; y < top; ++y) {
      for (int x = left; x < right; ++x) {
        HeldChunk& chunk =
            chunks.emplace_back(HeldChunk{{x, y}, terrain.version({x, y}), terrain.is_awake({x, y})});
        const HeldChunk* equal = earlier ? earlier->find_equal(*this, chunk) : nullptr;
        chunk.cells = equal ? equal->cells : copier.copy(cells.chunk(chunk.place));
      }
    }
  }

  void copy_fields(const FieldStore& store, const Region& region) {
    const auto [left, right] = chunks_along(region.x, region.width, store.shape.width);
    const auto [bottom, top] = chunks_along(region.y, region.height, store.shape.height);
    for (std::size_t field = 0; field < store.field_count; ++field) {
      for (FieldChunk& it : fields.emplace_back(store.views(field, {left, bottom}, {right, top})))
        it.values = pages.emplace_back(it.values.begin(), it.values.end());
    }
  }

  std::vector<Chunk> views_where(FunctionRef<bool(const HeldChunk&)> is_wanted) const {
    std::vector<Chunk> views;
    for (const HeldChunk& chunk : chunks) {
      if (!is_wanted(chunk)) continue;
      const auto [x, y] = cell_of(chunk.place, 0, 0);
      views.push_back({x, y, std::min(chunk_side, static_cast<int>(settings->width) - x),
                       std::min(chunk_side, static_cast<int>(settings->height) - y), *chunk.cells, palette});
    }
    return views;
  }

  std::shared_ptr<const void> world;  // Its address tells worlds apart.
  std::shared_ptr<const Settings> settings;
  std::uint64_t tick = 0;
  std::vector<Organism> organisms;
  std::vector<Ancestry> ancestry;
  std::vector<StateColumn> state;
  std::vector<Resource> resources;
  std::vector<Material> palette;
  std::vector<HeldChunk> chunks;                // A rectangle, row by row.
  std::vector<std::vector<FieldChunk>> fields;  // Views of the next.
  std::vector<std::vector<float>> pages;
};

Frame World::frame(std::optional<Region> region, const Frame* earlier) const {
  simulation_->require_whole();
  const DefaultFloatMode mode;
  if (region) check_region(*region);
  auto content = std::make_shared<Frame::Content>(
      Frame::Content{simulation_->identity, simulation_->present_settings, tick()});
  if (const auto& life = simulation_->life) {
    content->organisms = life->published();
    content->ancestry = life->ancestry();
    content->state = state();
    content->resources = life->food.store.published();
  }
  const Region wanted = region.value_or(Region{0, 0, settings().width, settings().height});
  if (const auto& terrain = simulation_->terrain)
    content->copy_chunks(*terrain, wanted, earlier ? earlier->content_.get() : nullptr);
  if (const auto& layer = simulation_->fields) content->copy_fields(layer->store, wanted);
  return Frame(std::move(content));
}

Frame::Frame(std::shared_ptr<const Content> content) : content_(std::move(content)) {}

Frame Frame::load(const std::filesystem::path& path) {
  const Origin origin = checkpoint::read(path);
  Setup setup;
  setup.controller = stand_in_for(origin);
  setup.options.threads = 1;
  return Simulation::start(origin, setup).frame();
}

const Settings& Frame::settings() const& { return *content_->settings; }
std::uint64_t Frame::tick() const { return content_->tick; }
std::span<const Organism> Frame::organisms() const& { return content_->organisms; }
std::span<const Resource> Frame::resources() const& { return content_->resources; }
std::span<const Ancestry> Frame::ancestry() const& { return content_->ancestry; }
std::span<const StateColumn> Frame::state() const& { return content_->state; }

std::vector<Chunk> Frame::chunks() const& {
  return content_->views_where([](const auto& /*any*/) { return true; });
}

std::vector<Chunk> Frame::chunks_changed_since(const Frame& earlier) const& {
  return content_->views_where(
      [&](const auto& it) { return earlier.content_->find_equal(*content_, it) == nullptr; });
}

std::vector<Chunk> Frame::awake_chunks() const& {
  return content_->views_where([](const auto& it) { return it.is_awake; });
}

std::vector<FieldChunk> Frame::field_chunks(std::string_view name) const& {
  return content_->fields[field_named(name, settings())];
}

const Material& Frame::material_at(int x, int y) const& {
  const CellCoord cell{x, y};
  const auto* chunk = content_->find(cell.chunk());
  if (chunk == nullptr || x >= settings().width || y >= settings().height)
    throw InputError(fmt::format("this frame has no cell ({}, {})", x, y));
  return content_->palette[(*chunk->cells)[cell.row() * chunk_side + cell.column()]];
}

}  // namespace loam
