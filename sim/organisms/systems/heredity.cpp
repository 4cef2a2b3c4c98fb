#include "sim/organisms/systems/heredity.hpp"

#include <algorithm>
#include <cmath>

namespace loam::heredity {
namespace {

// gene_at(i) may lie outside the range, and counts in a gene's steps.
void write_tape(Population& population, Seat seat, auto gene_at) {
  const WritesTapes tapes = population.organisms.tapes(seat.block);
  const TapeLayout& layout = population.tape;
  for (std::size_t i = 0; i < layout.genes(); ++i)
    tapes[i][seat.lane] = static_cast<std::int16_t>(std::clamp(gene_at(i), -largest_gene, largest_gene));
  for (std::size_t i = layout.genes(); i < layout.size(); ++i) tapes[i][seat.lane] = 0;
}

Dice dice_for(const Population& population, Seat seat) {
  return population.rules.dice(LifePurpose::genes, population.organisms.blocks()[seat.block].id[seat.lane]);
}

}  // namespace

void draw_genes(Population& population, Seat newcomer) {
  const Dice dice = dice_for(population, newcomer);
  write_tape(population, newcomer,
             [&](std::size_t i) { return dice.with(i).between(-largest_gene, largest_gene); });
}

void give_genes(Population& population, Seat newcomer, std::span<const double> genes) {
  write_tape(population, newcomer,
             [&](std::size_t i) { return static_cast<int>(std::round(genes[i] * 0x1p15)); });
}

void pass_on_genes(Population& population, Seat parent, Seat child) {
  if (population.rules.is_neutral()) {
    draw_genes(population, child);
    return;
  }
  const Dice dice = dice_for(population, child);
  const ReadsTapes inherited = population.organisms.tapes(parent.block);
  const auto most = static_cast<int>(std::round(population.rules.reproduction.mutation * 0x1p15));
  write_tape(population, child,
             [&](std::size_t i) { return inherited[i][parent.lane] + dice.with(i).between(-most, most); });
}

}  // namespace loam::heredity
