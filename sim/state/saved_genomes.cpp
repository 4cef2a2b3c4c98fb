#include "sim/state/saved_genomes.hpp"

#include <fmt/format.h>

#include "loam/error.hpp"

namespace loam::saved_genomes {
namespace {

constexpr const char* field_name = "number";

std::size_t numbers_in(const Life& life) {
  std::size_t count = 0;
  for (const Population& it : life.populations) count += it.organisms.size() * it.genome.size();
  return count;
}

}  // namespace

void declare(const Settings& settings, WorldState& state) {
  if (row_limits(StateTable::genomes, settings).most == 0) return;
  state.fields.push_back(
      {section_named("species"), StateTable::genomes, field_name, std::vector<std::int16_t>(1)});
}

void write(const Life& life, WorldState& state) {
  SavedField* field = state.find(StateTable::genomes, field_name);
  if (field == nullptr) return;
  std::vector<std::int16_t>& numbers = field->as<std::int16_t>();
  numbers.resize(numbers_in(life));
  auto next = numbers.begin();
  life.for_each_row([&](const Population& it, RowRef ref) {
    const ReadsGenomes genomes = it.organisms.genomes(ref.block);
    for (std::size_t i = 0; i < it.genome.size(); ++i) *next++ = genomes[i][ref.lane];
  });
}

void read(const WorldState& state, Life& life) {
  const SavedField* field = state.find(StateTable::genomes, field_name);
  if (field == nullptr) return;
  const std::vector<std::int16_t>& numbers = field->as<std::int16_t>();
  if (numbers.size() != numbers_in(life)) {
    throw InputError(fmt::format("the saved world is invalid: its organisms' genomes have {} numbers, not {}",
                                 numbers_in(life), numbers.size()));
  }
  auto next = numbers.begin();
  life.for_each_row([&](const Population& it, RowRef ref) {
    const WritesGenomes genomes = life.populations[it.index].organisms.genomes(ref.block);
    for (std::size_t i = 0; i < it.genome.size(); ++i) genomes[i][ref.lane] = *next++;
  });
}

}  // namespace loam::saved_genomes
