#include "sim/state/saved_tapes.hpp"

#include <fmt/format.h>

#include "loam/error.hpp"

namespace loam::saved_tapes {
namespace {

constexpr const char* field_name = "number";

std::size_t numbers_in(const Life& life) {
  std::size_t count = 0;
  for (const Population& it : life.populations) count += it.organisms.size() * it.tape.size();
  return count;
}

}  // namespace

void declare(const Settings& settings, WorldState& state) {
  if (row_limits(StateTable::tapes, settings).most == 0) return;
  state.fields.push_back(
      {section_named("species"), StateTable::tapes, field_name, std::vector<std::int16_t>(1)});
}

void write(const Life& life, WorldState& state) {
  SavedField* field = state.find(StateTable::tapes, field_name);
  if (field == nullptr) return;
  std::vector<std::int16_t>& numbers = field->as<std::int16_t>();
  numbers.resize(numbers_in(life));
  auto next = numbers.begin();
  life.for_each_seat([&](const Population& it, Seat seat) {
    const ReadsTapes tapes = it.organisms.tapes(seat.block);
    for (std::size_t i = 0; i < it.tape.size(); ++i) *next++ = tapes[i][seat.lane];
  });
}

void read(const WorldState& state, Life& life) {
  const SavedField* field = state.find(StateTable::tapes, field_name);
  if (field == nullptr) return;
  const std::vector<std::int16_t>& numbers = field->as<std::int16_t>();
  if (numbers.size() != numbers_in(life)) {
    throw InputError(fmt::format("the saved world is invalid: its organisms' tapes have {} numbers, not {}",
                                 numbers_in(life), numbers.size()));
  }
  auto next = numbers.begin();
  life.for_each_seat([&](const Population& it, Seat seat) {
    const WritesTapes tapes = life.populations[it.index].organisms.tapes(seat.block);
    for (std::size_t i = 0; i < it.tape.size(); ++i) tapes[i][seat.lane] = *next++;
  });
}

}  // namespace loam::saved_tapes
