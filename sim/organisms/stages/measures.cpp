#include "sim/organisms/stages/measures.hpp"

#include "sim/language/evaluator.hpp"

namespace loam {
namespace {

using language::Reduction;

constexpr double no_value = std::numeric_limits<double>::quiet_NaN();

class WorldAsSubject final : public language::Subject {
 public:
  explicit WorldAsSubject(const GridView& grid) : grid_(grid) {}

  double own(std::uint32_t /*variable*/) const override {
    return -1;
  }  // Its id in a draw, which no organism has.
  double grid_at(std::uint32_t layer, double x, double y) const override { return grid_.at(layer, x, y); }

 private:
  const GridView& grid_;
};

}  // namespace

Measures::Measures(const Settings& settings, const Rulebook& rulebook, Life* life, const GridView& grid,
                   KernelChoice choice, std::size_t workers, bool only_for_stages)
    : settings_(settings),
      rulebook_(rulebook),
      life_(life),
      grid_(grid),
      runners_(workers, Runner(choice)),
      values_(rulebook.measures.size(), no_value) {
  while (cell_runners_.size() < workers) cell_runners_.emplace_back(grid, choice);
  std::vector<std::optional<std::size_t>> rounds(values_.size());
  for (std::uint32_t measure = 0; measure < values_.size(); ++measure) {
    if (!only_for_stages || rulebook.reads(rulebook.first_measure() + measure, true)) place(measure, rounds);
  }
}

// Returns its round.
std::size_t Measures::place(std::size_t measure, std::vector<std::optional<std::size_t>>& rounds) {
  if (rounds[measure]) return *rounds[measure];
  const language::MeasureProgram& program = rulebook_.measures[measure];
  std::size_t round = 0;
  for (const std::uint32_t global : program.result.globals_read) {
    if (global >= rulebook_.first_measure())
      round = std::max(round, 1 + place(global - rulebook_.first_measure(), rounds));
  }
  if (round == rounds_.size()) rounds_.emplace_back();
  Measure& placed = rounds_[round].emplace_back(Measure{measure});
  for (const language::MeasureProgram::Aggregate& it : program.aggregates) {
    Aggregate& aggregate = placed.aggregates.emplace_back(Aggregate{it});
    if (it.term.is_of_cells) {
      aggregate.cells.emplace(grid_, it.term);
    } else {
      aggregate.bytecode = std::move(language::compile(std::array{&it.term}).programs[0]);
    }
  }
  return *(rounds[measure] = round);
}

jobs::TaskGraph::Node Measures::add_phases(jobs::TaskGraph& graph, jobs::TaskGraph::Node last,
                                           std::function<std::uint64_t()> tick) {
  if (rounds_.empty()) return last;
  last = graph.serial("begin measures", last, [this, tick = std::move(tick)] {
    rulebook_.set_globals(globals_, tick(), settings_.timestep,
                          Dice(settings_.seed).with(LifePurpose::measure, tick()));
  });
  for (Round& round : rounds_) {
    last = graph.parallel(
        "find terms of measures", last, [&] { return plan_terms(round); },
        [&](auto job, auto worker) { find_terms(jobs_[job], worker); });
    last = graph.parallel(
        "add up measures", last, [&] { return plan_sums(round); }, [&](auto job) { add_up(jobs_[job]); });
    last = graph.serial("finish measures", last, [&] { finish(round); });
  }
  return last;
}

std::size_t Measures::plan_terms(Round& round) {
  jobs_.clear();
  std::size_t terms = 0;
  for (Measure& measure : round) {
    for (Aggregate& it : measure.aggregates) {
      it.first_job = jobs_.size();
      if (it.cells) {
        for (std::size_t job = 0, count = it.cells->plan(globals_); job < count; ++job)
          jobs_.push_back({&it, {}, job});
      } else {
        Population& population = life_->populations[std::countr_zero(it.source.species)];
        for (std::size_t block = 0; const OrganismBlock& organisms : population.organisms.blocks())
          jobs_.push_back({&it, {&population, block++}, std::exchange(terms, terms + organisms.count)});
      }
      it.end_job = jobs_.size();
    }
  }
  terms_.resize(terms);
  return jobs_.size();
}

void Measures::find_terms(Job& job, std::size_t worker) {
  if (job.aggregate->cells) {
    job.totals = job.aggregate->cells->of_job(job.first_term, cell_runners_[worker], job.cell_operations);
    return;
  }
  Runner& runner = runners_[worker];
  const Runner::Outputs outputs = runner.run({job.aggregate->source.term, job.aggregate->bytecode},
                                             {globals_, grid_, nullptr}, job.block);
  Totals totals{.has_failed = std::exchange(runner.failure, std::nullopt).has_value()};
  double* const terms = terms_.data() + job.first_term;
  for (std::size_t lane = 0, count = job.block.organisms().count; lane < count; ++lane) {
    terms[totals.count] = outputs[1][lane];
    totals.count += outputs[0][lane] != 0 ? 1 : 0;
  }
  for (const double term : std::span(terms, totals.count)) {
    totals.least = std::min(totals.least, term);
    totals.most = std::max(totals.most, term);
  }
  job.totals = totals;
}

std::size_t Measures::plan_sums(Round& round) {
  for (Measure& measure : round) {
    for (Aggregate& it : measure.aggregates) {
      const auto jobs = std::span(jobs_).subspan(it.first_job, it.end_job - it.first_job);
      Totals& all = it.totals = {};
      for (const Job& job : jobs) {
        all += job.totals;
        cell_operations_ += job.cell_operations;
      }
      if (it.cells || all.has_failed || all.count == 0 ||
          (it.source.reduction != Reduction::sum && it.source.reduction != Reduction::mean))
        continue;
      for (Job& job : jobs) job.sum.emplace(std::max(-all.least, all.most), all.count);
    }
  }
  return jobs_.size();
}

void Measures::add_up(Job& job) const {
  if (!job.sum) return;
  language::OrderFreeSum sum = *job.sum;
  for (const double term : std::span(terms_).subspan(job.first_term, job.totals.count)) sum.add(term);
  job.sum = sum;
}

double Measures::value_of(const Aggregate& aggregate) const {
  const auto [count, plain_sum, least, most, has_failed] = aggregate.totals;
  if (has_failed) return no_value;
  switch (aggregate.source.reduction) {
    case Reduction::count: return static_cast<double>(count);
    case Reduction::any: return most > 0 ? 1 : 0;
    case Reduction::all: return least > 0 ? 1 : 0;
    case Reduction::minimum: return count > 0 ? least + 0.0 : no_value;
    case Reduction::maximum: return count > 0 ? most + 0.0 : no_value;
    default: break;
  }
  const bool is_mean = aggregate.source.reduction == Reduction::mean;
  if (count == 0) return is_mean ? no_value : 0;
  if (aggregate.cells) return plain_sum / (is_mean ? static_cast<double>(count) : 1);
  language::OrderFreeSum sum = *jobs_[aggregate.first_job].sum;
  for (std::size_t job = aggregate.first_job + 1; job < aggregate.end_job; ++job) sum.add(*jobs_[job].sum);
  return std::isinf(sum.value()) ? no_value : sum.value() / (is_mean ? static_cast<double>(count) : 1);
}

// A measure that Python would raise on has no value, since only looking at a world must not stop it.
void Measures::finish(const Round& round) {
  for (const Measure& measure : round) {
    const language::MeasureProgram& program = rulebook_.measures[measure.number];
    globals_.resize(program.first_global);
    for (const Aggregate& it : measure.aggregates) globals_.push_back(value_of(it));
    std::array<double, 2> report{};
    try {
      evaluate(program.result, globals_, WorldAsSubject(grid_), report);
    } catch (const language::Fault&) {
      report[1] = no_value;
    }
    globals_[rulebook_.first_measure() + measure.number] = values_[measure.number] = report[1] + 0.0;
  }
}

std::uint64_t Measures::held_bytes() const {
  std::uint64_t bytes = resident_bytes_of(jobs_, terms_);
  for (const Runner& it : runners_) bytes += it.held_bytes();
  for (const CellRunner& it : cell_runners_) bytes += it.held_bytes();
  return bytes;
}

}  // namespace loam
