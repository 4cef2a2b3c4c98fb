// The stream has two parts. What the first release hashed is spelled out here and never changes. The fields
// of later sections follow it, as they are declared.

#include "sim/state/state_hash.hpp"

#include <cmath>
#include <map>

#include "core/hash.hpp"
#include "loam/error.hpp"
#include "sim/organisms/life.hpp"
#include "sim/particles/terrain.hpp"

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

void write_counts(FieldWriter& out, std::integral auto... counts) { (out.u64(counts), ...); }

void write_opening(const Layers& layers, FieldWriter& out) {
  for (const char letter : std::string_view("EVOH")) out.u8(letter);
  out.u32(1);
  out.u32(layers.settings.seed);
  for (const double value : {static_cast<double>(layers.clock.tick), layers.clock.time(), layers.clock.dt})
    out.f64(value);
}

void write_streams(const Life& life, FieldWriter& out) {
  const auto unused = [&](const char* name) { return RandomStream::named(life.rules.seed, name); };
  for (const RandomStream& stream : {life.totals.world_stream, unused("genetics"), unused("reproduction"),
                                     life.totals.environment_stream, unused("learning"), unused("events")}) {
    for (const std::uint32_t word : stream.words) out.u32(word);
    out.u8(0);
    out.f64(0);
  }
}

void write_kernel(const Life& life, FieldWriter& out) {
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

void write_rest_of_life(const Life& life, FieldWriter& out) {
  const Metrics& metrics = life.totals.metrics;
  const EnergyLedger& ledger = life.totals.ledger;
  write_numbers(out, life.totals.spawn_carry);
  write_counts(out, life.totals.next_id, life.totals.events_emitted);
  write_counts(out, metrics.organisms_born, metrics.deaths_by_starvation, metrics.deaths_by_age,
               metrics.resources_spawned, metrics.resources_consumed, metrics.deaths_by_hazard,
               metrics.deaths_by_burial, metrics.resources_lost, metrics.cells_dug);
  write_counts(out, ledger.founded, ledger.eaten, ledger.inherited, ledger.passed_on, ledger.spent,
               ledger.lost);
  life.for_each_organism([&](const OrganismRow& it) {
    write_low_halves(out, it.id >> 32);
    write_numbers(out, it.speed, it.sight, it.turn_rate, it.wander);
    out.u64(it.generation);
  });
  life.food.store.for_each([&](const ResourceRow& it) { write_low_halves(out, it.id >> 32); });
}

// Only materials that the world has ever held count, in the order of their names. So a new built-in material
// moves no hash.
void write_terrain(const ParticleGrid& grid, FieldWriter& out) {
  std::map<std::string_view, Cell> used;
  for (Cell cell = 0; cell < grid.materials.wall(); ++cell) {
    if (grid.ledger[cell] != Account{}) used[grid.materials[cell].name] = cell;
  }
  write_low_halves(out, grid.cells.width(), grid.cells.height());
  out.u64(grid.activity.settled_tick());
  write_low_halves(out, used.size());
  PerCell<std::uint8_t> rank{};
  for (std::uint8_t next = 1; const auto& [name, cell] : used) {
    const Account& account = grid.ledger[cell];
    rank[cell] = next++;
    out.text(name);
    write_counts(out, account.generated, account.filled, account.reacted, account.decayed, account.dug);
  }
  for_each_row(grid.cells, [&](CellCoord /*start*/, std::span<const Cell> row) {
    CellRow ranks;
    std::ranges::transform(row, ranks.begin(), [&](Cell cell) { return rank[cell]; });
    out.bytes(std::span(ranks).first(row.size()));
  });
}

void write_later_sections(const Layers& layers, FieldWriter& out) {
  const auto is_later = [&](const Section& it) {
    return !it.is_of_first_release && it.is_hashed && it.is_on(layers.settings);
  };
  if (std::ranges::none_of(sections, is_later)) return;
  for_each_captured(layers, is_later, [&](const SavedField& field) {
    const bool has_its_layer =
        is_of_terrain(field.table) ? layers.terrain != nullptr : layers.life != nullptr;
    if (field.section->is_quiet && field.is_all_zero()) return;
    if (has_its_layer && is_hashed(field.table)) hash_declared(field, layers.settings, out);
  });
}

// By name, and only those that are not 0, for the same reason as in write_terrain().
template <class Value>
std::map<std::string_view, Value> by_material(const std::vector<Value>& values, const Settings& settings) {
  std::map<std::string_view, Value> named;
  for (std::size_t row = 0; row < values.size(); ++row) {
    if (values[row] != Value{}) named[settings.terrain->matter.materials[row].name] = values[row];
  }
  return named;
}

}  // namespace

void hash_declared(const SavedField& field, const Settings& settings, FieldWriter& out) {
  const auto write_value = [&]<class Value>(const Value& value) {
    if constexpr (std::is_same_v<Value, double>) {
      write_numbers(out, value);
    } else if (!field.names_materials) {
      write_stored(out, value);
    } else if constexpr (std::is_same_v<Value, std::uint8_t>) {
      out.text(value == no_material ? "" : settings.terrain->matter.materials[value].name);
    }
  };
  const auto write_values = [&](const auto& values) {
    if (field.table != StateTable::materials) {
      out.u64(values.size());
      std::ranges::for_each(values, write_value);
      return;
    }
    const auto named = by_material(values, settings);
    out.u64(named.size());
    for (const auto& [name, value] : named) {
      out.text(name);
      write_value(value);
    }
  };
  out.text(name_of(field.table));
  out.text(field.name);
  std::visit(write_values, field.values);
}

std::string state_hash(const Layers& layers) {
  return hash_fields([&](FieldWriter& out) {
    write_opening(layers, out);
    if (layers.life) write_kernel(*layers.life, out);
    out.u32(1);
    out.u8((layers.life ? 1 : 0) | (layers.terrain ? 2 : 0));
    if (layers.life) write_rest_of_life(*layers.life, out);
    if (layers.terrain) write_terrain(layers.terrain->grid, out);
    write_later_sections(layers, out);
  });
}

std::string life_hash(const Layers& layers) {
  return hash_fields([&](FieldWriter& out) {
    write_kernel(*layers.life, out);
    write_rest_of_life(*layers.life, out);
    write_later_sections({layers.settings, layers.clock, layers.life, nullptr}, out);
  });
}

std::string terrain_hash(const Layers& layers) {
  return hash_fields([&](FieldWriter& out) {
    write_terrain(layers.terrain->grid, out);
    write_later_sections({layers.settings, layers.clock, nullptr, layers.terrain}, out);
  });
}

std::string kernel_hash(const Layers& layers) {
  return hash_fields([&](FieldWriter& out) {
    write_opening(layers, out);
    write_kernel(*layers.life, out);
  });
}

}  // namespace loam
