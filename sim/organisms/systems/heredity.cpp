#include "sim/organisms/systems/heredity.hpp"

#include <algorithm>
#include <cmath>

namespace loam::heredity {
namespace {

// Genes count in steps of 2^-15, and weights in steps of 2^-7.
int steps_in_one(const GenomeLayout& layout, std::size_t gene) {
  return gene < layout.own_genes ? 1 << 15 : 1 << 7;
}

int read_gene(const Population& population, RowRef ref, std::size_t gene) {
  const ReadsGenomes genomes = population.organisms.genomes(ref.block);
  const std::size_t own = population.genome.own_genes;
  if (gene < own) return genomes[gene][ref.lane];
  const std::int16_t pair = genomes[own + (gene - own) / 2][ref.lane];
  return static_cast<std::int8_t>((gene - own) % 2 == 0 ? pair >> 8 : pair);
}

// gene_at(i, one) is in steps, of which `one` make 1. It may lie outside the range.
void write_genome(Population& population, RowRef ref, auto gene_at) {
  const WritesGenomes genomes = population.organisms.genomes(ref.block);
  const GenomeLayout& layout = population.genome;
  const auto gene = [&](std::size_t i) {
    const int one = steps_in_one(layout, i);
    return i < layout.genes() ? std::clamp(gene_at(i, one), 1 - one, one - 1) : 0;
  };
  std::size_t place = 0;
  for (; place < layout.own_genes; ++place) genomes[place][ref.lane] = static_cast<std::int16_t>(gene(place));
  for (std::size_t i = place; place < layout.size(); ++place, i += 2)
    genomes[place][ref.lane] = static_cast<std::int16_t>(gene(i) * 256 + (gene(i + 1) & 255));
}

Dice dice_for(const Population& population, RowRef ref) {
  return population.rules.dice(LifePurpose::genes, population.organisms.blocks()[ref.block].id[ref.lane]);
}

double mutated(const Rules& rules, double trait, double founders, double change) {
  const double changed = change < 0 ? trait / (1 - change) : trait * (1 + change);
  const bool is_in_range =
      change < 0 ? changed >= founders / trait_range : changed <= rules.most_of(founders);
  return is_in_range ? changed : trait;
}

}  // namespace

void draw_genes(Population& population, RowRef newcomer) {
  if (population.genome.size() == 0) return;
  const Dice dice = dice_for(population, newcomer);
  write_genome(population, newcomer,
               [&](std::size_t i, int one) { return dice.with(i).between(1 - one, one - 1); });
}

void give_genes(Population& population, RowRef newcomer, std::span<const double> genes) {
  write_genome(population, newcomer,
               [&](std::size_t i, int one) { return static_cast<int>(std::round(genes[i] * one)); });
}

void inherit(Population& population, RowRef parent, RowRef child) {
  const Rules& rules = population.rules;
  const Dice dice = dice_for(population, child);
  std::int64_t number = 0;  // Below those of the genes.
  const auto mutate = [&](const char* /*name*/, Column<double>& traits, Reads inherited, double founders) {
    traits[child.lane] = mutated(rules, inherited[parent.lane], founders,
                                 (dice.with(--number).unit() * 2 - 1) * rules.trait_mutation);
  };
  const auto blocks = population.organisms.blocks();
  for_each_trait(mutate, blocks[child.block], blocks[parent.block], rules.founder);

  pass_on({population, parent}, {population, parent}, {population, child});
}

void pass_on(const Individual& parent, const Individual& mate, const Individual& child) {
  Population& population = child.population;
  const StridedColumns<double> state = population.organisms.states(child.row.block);
  for (std::size_t i = 0; i < population.code.stored.size(); ++i)
    state[i][child.row.lane] = i < population.code.saved ? parent.population.state(parent.row, i) : 0;

  const Rules& rules = population.rules;
  if (population.genome.size() == 0) return;
  if (rules.is_neutral()) {
    draw_genes(population, child.row);
    return;
  }
  const Dice dice = dice_for(population, child.row);
  const bool has_two_parents = mate.id() != parent.id();
  // A change is rounded up or down by chance, so that even one below a step has its effect in the mean.
  write_genome(population, child.row, [&](std::size_t i, int one) {
    const double change = (dice.with(i).unit() * 2 - 1) * rules.reproduction.mutation * one;
    const Individual& source = has_two_parents && dice.with(i, 2).coin() ? mate : parent;
    const int inherited = read_gene(source.population, source.row, i);
    const int gene = inherited + static_cast<int>(std::floor(change + dice.with(i, 1).unit()));
    return std::abs(gene) < one ? gene : inherited;
  });
}

std::vector<double> genes_of(const Population& population, RowRef ref) {
  std::vector<double> genes(population.genome.genes());
  for (std::size_t i = 0; i < genes.size(); ++i)
    genes[i] = read_gene(population, ref, i) / static_cast<double>(steps_in_one(population.genome, i));
  return genes;
}

}  // namespace loam::heredity
