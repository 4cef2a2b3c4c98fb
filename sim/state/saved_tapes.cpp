#include "sim/state/saved_tapes.hpp"

#include <fmt/format.h>

#include "loam/error.hpp"

namespace loam::saved_tapes {
namespace {

std::string gene_name(std::size_t number) { return fmt::format("gene_{}", number); }
std::string memory_name(std::size_t number) { return fmt::format("memory_{}", number); }

// Calls visit(field, place), where place(layout) is the field's place in such a tape, if it has one.
void for_each_tape_field(auto& state, auto visit) {
  using Place = std::optional<std::size_t>;
  for (std::size_t i = 0; auto* field = state.find(StateTable::organisms, gene_name(i)); ++i)
    visit(*field, [i](const TapeLayout& it) { return i < it.genes() ? Place(i) : Place(); });
  for (std::size_t i = 0; auto* field = state.find(StateTable::organisms, memory_name(i)); ++i)
    visit(*field, [i](const TapeLayout& it) { return i < it.hidden ? Place(it.genes() + i) : Place(); });
}

struct Row {
  std::size_t species;
  Seat seat;
};

std::vector<Row> rows_of(const Life& life) {
  std::vector<Row> rows;
  if (std::ranges::all_of(life.populations, [](const Population& it) { return it.tape.size() == 0; }))
    return rows;
  life.for_each_seat([&](const Population& it, Seat seat) { rows.push_back({it.index, seat}); });
  return rows;
}

}  // namespace

void declare(const Settings& settings, WorldState& state) {
  std::size_t genes = 0;
  std::size_t memories = 0;
  for (const Species& it : settings.life->species) {
    const TapeLayout layout(it, has_terrain(settings));
    genes = std::max(genes, layout.genes());
    memories = std::max(memories, layout.hidden);
  }
  const auto add = [&](std::string name) {
    state.fields.push_back(
        {section_named("species"), StateTable::organisms, std::move(name), std::vector<std::int16_t>(1)});
  };
  for (std::size_t i = 0; i < genes; ++i) add(gene_name(i));
  for (std::size_t i = 0; i < memories; ++i) add(memory_name(i));
}

void write(const Life& life, WorldState& state) {
  const std::vector<Row> rows = rows_of(life);
  for_each_tape_field(state, [&](SavedField& field, auto place_in) {
    std::vector<std::int16_t>& values = field.as<std::int16_t>();
    values.assign(rows.size(), 0);
    for (std::size_t row = 0; row < rows.size(); ++row) {
      const Population& it = life.populations[rows[row].species];
      if (const auto place = place_in(it.tape))
        values[row] = it.organisms.tapes(rows[row].seat.block)[*place][rows[row].seat.lane];
    }
  });
}

void read(const WorldState& state, Life& life) {
  const std::vector<Row> rows = rows_of(life);
  for_each_tape_field(state, [&](const SavedField& field, auto place_in) {
    for (std::size_t row = 0; row < rows.size(); ++row) {
      const std::int16_t value = field.as<std::int16_t>()[row];
      Population& it = life.populations[rows[row].species];
      const auto place = place_in(it.tape);
      if (place ? value < -largest_gene : value != 0)
        throw InputError(
            fmt::format("the saved world is invalid: {} cannot be {}", field.full_name(), value));
      if (place) it.organisms.tapes(rows[row].seat.block)[*place][rows[row].seat.lane] = value;
    }
  });
}

}  // namespace loam::saved_tapes
