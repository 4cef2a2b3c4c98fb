#include "viewer/scene.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "sim/fields/fields.hpp"
#include "sim/organisms/life.hpp"
#include "sim/particles/terrain.hpp"
#include "sim/simulation.hpp"

namespace loam::viewer {
namespace {

// The first square on an axis, and how many there are.
std::pair<double, double> squares_along(double start, double length, double step, double side) {
  constexpr double stride = 64;
  const double all = std::ceil(side / step);
  const double first = std::clamp(std::floor(start / step / stride) * stride, 0.0, all);
  const double end = std::clamp(std::ceil((start + length) / step / stride) * stride, first, all);
  return {first, end - first};
}

Region widened(const Region& it, double margin) {
  return {it.x - margin, it.y - margin, it.width + 2 * margin, it.height + 2 * margin};
}

int cell_at_center(double start, int square, double step, int side) {
  return static_cast<int>(std::min(start + (square + 0.5) * step, side - 1.0));
}

Raster sampled(const Grid& grid, const CellGrid& cells, auto value_at) {
  Raster raster(grid);
  std::vector<int> xs(grid.columns);
  for (int column = 0; int& x : xs) x = cell_at_center(grid.left, column++, grid.step, cells.width());
  std::uint8_t* out = raster.values.data();
  for (int row = 0; row < grid.rows; ++row) {
    const int y = cell_at_center(grid.bottom, row, grid.step, cells.height());
    for (const int x : xs) *out++ = value_at(CellCoord{x, y});
  }
  return raster;
}

Raster cells_on(const Grid& grid, const CellGrid& cells) {
  const CellGrid::Reader reader = cells.reader();
  if (grid.step > 1) return sampled(grid, cells, [reader](CellCoord cell) { return reader[cell]; });
  Raster raster(grid);
  for (int row = 0; row < grid.rows; ++row) {
    for (int column = 0; column < grid.columns; column += chunk_side) {
      const CellCoord first{static_cast<int>(grid.left) + column, static_cast<int>(grid.bottom) + row};
      std::memcpy(&raster.values[static_cast<std::size_t>(row) * grid.columns + column],
                  cells.row(first.chunk(), first.row()).data(), std::min(chunk_side, grid.columns - column));
    }
  }
  return raster;
}

void look_at_terrain(const Terrain& terrain, const Settings& settings, const Window& window, Scene& scene) {
  const CellGrid& cells = terrain.grid.cells;
  if (!scene.field || scene.field->look == palette::FieldLook::glow) {
    scene.cells = cells_on(
        Grid::over(widened(window.region, palette::deepest), std::max(window.pixel, 1.0), settings), cells);
  }
  if (!window.shows_awake) return;
  scene.awake =
      sampled(Grid::over(window.region, std::max<double>(window.pixel, chunk_side), settings), cells,
              [&](CellCoord cell) -> std::uint8_t { return terrain.is_awake(cell.chunk()) ? 1 : 0; });
}

// A page may still name a field of the last world.
std::optional<std::size_t> field_for(const Window& window, const Settings& settings) {
  if (window.field == "") return std::nullopt;
  const auto found = std::ranges::find(settings.fields, window.field, &Field::name);
  return found == settings.fields.end() ? shown_field({}, settings) : found - settings.fields.begin();
}

// Views of those under the grid that are not all 0.
std::vector<FieldChunk> chunks_under(const Grid& grid, const FieldStore& store, std::size_t field) {
  const auto end_of = [&](double start, int squares, int side) {
    return chunks_to_cover(static_cast<int>(std::min<double>(start + squares * grid.step, side)));
  };
  const ChunkCoord first = CellCoord{static_cast<int>(grid.left), static_cast<int>(grid.bottom)}.chunk();
  const ChunkCoord end{end_of(grid.left, grid.columns, store.shape.width),
                       end_of(grid.bottom, grid.rows, store.shape.height)};
  return store.views(field, first, end);
}

// A sparse field is read in full, so that no lone cell is lost. One that fills a vast view is sampled.
Scene::ShownField look_at_field(const FieldStore& store, std::size_t field, const Settings& settings,
                                const Window& window) {
  constexpr std::size_t most_cells_read = 1 << 22;
  const Grid grid = Grid::over(window.region, std::max(window.pixel, 1.0), settings);
  const std::vector<FieldChunk> chunks = chunks_under(grid, store, field);
  int stride = 1;
  while (stride < std::min<double>(grid.step, chunk_side) &&
         chunks.size() * Page::size / stride / stride > most_cells_read)
    stride *= 2;
  return {
      settings.fields[field].name, field_look(window.is_field_alone, settings), grid,
      peaks_of(chunks, {grid.left, grid.step, grid.columns}, {grid.bottom, grid.step, grid.rows}, stride)};
}

// How far from its place the page may draw something.
double reach_of_drawings(const Life& life) {
  constexpr double tail_length = 3;
  double radius = life.rules.resources.radius;
  for (const Population& it : life.populations) radius = std::max(radius, it.rules.organisms.radius);
  return tail_length * radius;
}

// A page may still name a choice of the last world.
std::optional<ColorChoice> choice_for(const std::string& name, const Settings& settings) {
  const std::vector<ColorChoice> all = color_choices(settings);
  const auto found = std::ranges::find(all, name, &ColorChoice::name);
  return found == all.end() ? default_color_choice(settings) : *found;
}

std::optional<Scene::Spot> spot_in(const Grid& grid, double x, double y) {
  const double column = grid.column_of(x);
  const double row = grid.row_of(y);
  if (column < 0 || row < 0 || column > grid.columns || row > grid.rows || grid.size() == 0)
    return std::nullopt;
  return Scene::Spot{static_cast<float>(column), static_cast<float>(row)};
}

void look_at_species(const Population& population, Scene& scene) {
  const Species& species = population.species;
  const ColorChoice choice = scene.color_by.value_or(ColorChoice{ColorBy::energy});
  const std::size_t variable =
      std::ranges::find(species.state, choice.name, &StateVariable::name) - species.state.begin();
  const bool is_neutral = is_state(choice.by) && variable == species.state.size();
  const OrganismStore& store = population.organisms;
  const auto value_at = [&](RowRef ref, const OrganismRow& it) -> double {
    if (is_state(choice.by)) return is_neutral ? std::nan("") : population.state(ref, variable);
    if (choice.by != ColorBy::founder) return value_of(it.published(), choice.by);
    return palette::family_index(scene.founders.emplace_back(store.ancestry(ref).founder));
  };
  const Grid grid = species.exclusive ? scene.lattice : scene.life;
  std::vector<Scene::Sprite>& sprites = species.exclusive ? scene.exclusives : scene.sprites;
  std::optional<ColorRange> values = scene.values;
  for (RowRef ref{}; ref.block < store.blocks().size(); ++ref.block) {
    const OrganismBlock& block = store.blocks()[ref.block];
    for (ref.lane = 0; ref.lane < block.count; ++ref.lane) {
      const OrganismRow it = block.at(ref.lane);
      const double value = value_at(ref, it);
      values = spanning(values, {value, value});
      if (const auto spot = spot_in(grid, it.x, it.y))
        sprites.push_back({it.id, *spot, value, static_cast<float>(it.heading), population.index});
    }
  }
  scene.has_neutrals |= is_neutral;
  if (scene.color_by && has_scale(choice.by) && !is_neutral) scene.values = values;
}

void look_at_life(const Life& life, const Settings& settings, const Window& window, Scene& scene) {
  scene.life = Grid::over(widened(window.region, reach_of_drawings(life)), window.pixel, settings);
  if (std::ranges::any_of(settings.life->species, &Species::exclusive))
    scene.lattice = Grid::over(window.region, std::max(window.pixel, 1.0), settings);
  scene.color_by = choice_for(window.color_by, settings);
  life.food.store.for_each([&, grid = scene.life](const ResourceRow& it) {
    if (const auto spot = spot_in(grid, it.x, it.y)) scene.food.push_back(*spot);
  });
  for (const Population& it : life.populations) look_at_species(it, scene);
  if (!scene.color_by && settings.life->species.empty())
    scene.values = {0, settings.life->organisms.max_energy};
}

}  // namespace

Grid Grid::over(const Region& region, double finest, const Settings& settings) {
  constexpr double most_squares = 2.5e6;
  constexpr double longest_side = 8192;
  for (double step = std::exp2(std::ceil(std::log2(finest)));; step *= 2) {
    const auto [column, columns] = squares_along(region.x, region.width, step, settings.width);
    const auto [row, rows] = squares_along(region.y, region.height, step, settings.height);
    if (columns * rows == 0) return {.step = step};
    if (columns * rows <= most_squares && std::max(columns, rows) <= longest_side)
      return {column * step, row * step, step, static_cast<int>(columns), static_cast<int>(rows)};
  }
}

Scene::Scene(const World& world, const Window& window) : tick(world.tick()) {
  const Simulation& simulation = Simulation::of(world);
  if (const auto index = field_for(window, world.settings()))
    field = look_at_field(simulation.fields->store, *index, world.settings(), window);
  if (simulation.terrain) look_at_terrain(*simulation.terrain, world.settings(), window, *this);
  if (simulation.life) look_at_life(*simulation.life, world.settings(), window, *this);
}

}  // namespace loam::viewer
