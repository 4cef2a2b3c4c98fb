#include "sim/state/state_hash.hpp"

#include <cmath>
#include <map>

#include "core/hash.hpp"
#include "sim/state/tables.hpp"

namespace loam {
namespace {

void write_numbers(FieldWriter& out, std::same_as<double> auto... numbers) {
  if (!(std::isfinite(numbers) && ...))
    throw SimulationError("the state holds a number that is not finite, so it has no hash");
  (out.f64(numbers + 0.0), ...);  // -0 becomes +0.
}

void write_low_halves(FieldWriter& out, std::integral auto... counts) {
  (out.u32(static_cast<std::uint32_t>(counts)), ...);
}

// Straight from the world's stores, since a copy of a large state would double its memory.
auto table_writer(const Settings& settings, FieldWriter& out) {
  return [&]<class Table>(Table /*table*/, std::size_t rows, auto for_each_record) {
    const auto counted_records = [&](auto add) {
      out.u64(rows);
      for_each_record(add);
    };
    Table::for_each_hashed(settings, counted_records, [&]<class Value>(const Value& value) {
      if constexpr (std::is_same_v<Value, double>) {
        write_numbers(out, value);
      } else {
        write_stored(out, value);
      }
    });
  };
}

// Only materials that the world has ever held count, in the order of their names. So a new built-in material
// moves no hash.
void write_matter(const ParticleGrid& grid, const Settings& settings, FieldWriter& out) {
  std::map<std::string_view, Cell> used;
  for (Cell cell = 0; cell < grid.materials.wall(); ++cell) {
    if (grid.ledger[cell] != Account{}) used[grid.materials[cell].name] = cell;
  }
  PerCell<std::uint8_t> rank{};
  table_writer(settings, out)(SavedAccounts{}, used.size(), [&](auto add) {
    for (std::uint8_t next = 1; const auto& [name, cell] : used) {
      rank[cell] = next++;
      out.text(name);
      add(grid.ledger[cell]);
    }
  });
  write_low_halves(out, grid.cells.width(), grid.cells.height());
  for_each_row(grid.cells, [&](CellCoord /*start*/, std::span<const Cell> row) {
    CellRow ranks;
    std::ranges::transform(row, ranks.begin(), [&](Cell cell) { return rank[cell]; });
    out.bytes(std::span(ranks).first(row.size()));
  });
}

// Evo has four more streams, which it never draws from.
void write_streams(const Life& life, FieldWriter& out) {
  const auto unused = [&](const char* name) { return RandomStream::named(life.rules.seed, name); };
  for (const RandomStream& stream : {life.totals.world_stream, unused("genetics"), unused("reproduction"),
                                     life.totals.environment_stream, unused("learning"), unused("events")}) {
    for (const std::uint32_t word : stream.words) out.u32(word);
    out.u8(0);
    out.f64(0);
  }
}

void write_as_evo(const Life& life, FieldWriter& out) {
  const LifeTotals& totals = life.totals;
  write_low_halves(out, totals.next_id);
  write_streams(life, out);

  write_low_halves(out, life.population());
  life.for_each_organism([&](const OrganismRow& it) {
    write_low_halves(out, it.id);
    write_numbers(out, it.x, it.y, it.vx, it.vy, it.heading, it.age, it.energy);
  });
  write_low_halves(out, life.food.store.size());
  life.food.store.for_each([&](const ResourceRow& it) {
    write_low_halves(out, it.id);
    write_numbers(out, it.x, it.y, it.remaining);
  });

  const Metrics& metrics = totals.metrics;
  write_low_halves(out, metrics.organisms_born, metrics.deaths_by_starvation, metrics.deaths_by_age,
                   metrics.resources_spawned, metrics.resources_consumed);
  write_numbers(out, metrics.energy_consumed, metrics.energy_wasted);
  out.u8(totals.extinction_tick ? 1 : 0);
  out.f64(static_cast<double>(totals.extinction_tick.value_or(0)));
  out.f64(static_cast<double>(totals.events_emitted));
}

std::string life_hash(const Layers& layers) {
  return hash_fields([&](FieldWriter& out) {
    for_each_table_of(*layers.life, layers.settings, table_writer(layers.settings, out));
  });
}

std::string terrain_hash(const Layers& layers) {
  return hash_fields([&](FieldWriter& out) {
    write_matter(layers.terrain->grid, layers.settings, out);
    for_each_table_of(layers.terrain->grid, table_writer(layers.settings, out));
  });
}

std::string fields_hash(const Layers& layers) {
  return hash_fields([&](FieldWriter& out) {
    write_low_halves(out, layers.fields->shape.width, layers.fields->shape.height,
                     layers.fields->field_count);
    for_each_table_of(*layers.fields, table_writer(layers.settings, out));
  });
}

}  // namespace

StateHashes hashes_of(const Layers& layers) {
  StateHashes hashes{.life = layers.life ? life_hash(layers) : "",
                     .terrain = layers.terrain ? terrain_hash(layers) : "",
                     .fields = has_fields(layers.settings) ? fields_hash(layers) : ""};
  hashes.whole = hash_fields([&](FieldWriter& out) {
    out.u32(layers.settings.seed);
    out.u64(layers.clock.tick);
    out.f64(layers.clock.dt);
    out.text(hashes.life);
    out.text(hashes.terrain);
    if (!hashes.fields.empty()) out.text(hashes.fields);
  });
  return hashes;
}

std::string kernel_hash(const Layers& layers) {
  return hash_fields([&](FieldWriter& out) {
    for (const char letter : std::string_view("EVOH")) out.u8(letter);
    out.u32(1);
    out.u32(layers.settings.seed);
    for (const double value : {static_cast<double>(layers.clock.tick), layers.clock.time(), layers.clock.dt})
      out.f64(value);
    write_as_evo(*layers.life, out);
  });
}

}  // namespace loam
