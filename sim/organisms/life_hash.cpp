#include "sim/organisms/life_hash.hpp"

#include <cmath>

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

void write_streams(const Ecosystem& world, FieldWriter& out) {
  const auto unused = [&](const char* name) { return RandomStream::named(world.rules.seed, name); };
  for (const RandomStream& stream : {world.totals.world_stream, unused("genetics"), unused("reproduction"),
                                     world.totals.environment_stream, unused("learning"), unused("events")}) {
    for (const std::uint32_t word : stream.words) out.u32(word);
    out.u8(0);
    out.f64(0);
  }
}

}  // namespace

void write_kernel_sections(const Ecosystem& world, FieldWriter& out) {
  const LifeTotals& totals = world.totals;
  const ResourceStore& resources = world.food.store;
  write_low_halves(out, totals.next_id);
  write_streams(world, out);

  write_low_halves(out, world.organisms.size());
  world.organisms.for_each([&](const Organism& it) {
    write_low_halves(out, it.id);
    write_numbers(out, it.x, it.y, it.vx, it.vy, it.heading, it.age, it.energy);
  });
  write_low_halves(out, resources.size());
  resources.for_each([&](const Resource& it) {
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

void write_life_extension(const Ecosystem& world, FieldWriter& out) {
  write_numbers(out, world.totals.spawn_carry);
  for_each_field(
      [&]<class Field>(const char* /*name*/, const Field& field) {
        if constexpr (std::is_same_v<Field, std::uint64_t>) out.u64(field);
      },
      world.totals);
  world.organisms.for_each([&](const Organism& it) {
    write_low_halves(out, it.id >> 32);
    write_numbers(out, it.traits.speed, it.traits.sight, it.traits.turn_rate, it.traits.wander);
    out.u64(it.generation);
  });
  world.food.store.for_each([&](const Resource& it) { write_low_halves(out, it.id >> 32); });
}

}  // namespace loam
