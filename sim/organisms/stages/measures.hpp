#pragma once

#include <optional>
#include <vector>

#include "jobs/task_graph.hpp"
#include "sim/fields/cell_totals.hpp"
#include "sim/language/order_free_sum.hpp"
#include "sim/organisms/life.hpp"
#include "sim/organisms/stages/runner.hpp"

namespace loam {

// Computes measures from the state between two ticks. An aggregate takes two passes over its species: one for
// the terms and their range, and one for their sum. One over cells takes only the first.
class Measures {
 public:
  // Of all measures, or of those that stages read. There may be no life.
  Measures(const Settings& settings, const Rulebook& rulebook, Life* life, const GridView& grid,
           KernelChoice choice, std::size_t workers, bool only_for_stages);

  // `tick` says which has ended last.
  jobs::TaskGraph::Node add_phases(jobs::TaskGraph& graph, jobs::TaskGraph::Node last,
                                   std::function<std::uint64_t()> tick);

  // No number for one that has no value, or is not computed.
  const std::vector<double>& values() const { return values_; }

  // What those over cells have cost so far, in the measure of CellWork.
  std::uint64_t cell_operations() const { return cell_operations_; }

  std::uint64_t held_bytes() const;

 private:
  struct Aggregate {
    const language::MeasureProgram::Aggregate& source;
    language::Bytecode bytecode;  // It has this for organisms, or the next for cells.
    std::optional<CellTotals> cells;
    std::size_t first_job = 0;
    std::size_t end_job = 0;
    Totals totals;
  };

  struct alignas(64) Job {
    Aggregate* aggregate;
    SpeciesBlock block;
    std::size_t first_term;  // For cells, the job's number among its aggregate's.
    Totals totals;
    std::optional<language::OrderFreeSum> sum;
    std::uint64_t cell_operations = 0;
  };

  struct Measure {
    std::size_t number;
    std::vector<Aggregate> aggregates;
  };

  // Measures that read only those of earlier rounds.
  using Round = std::vector<Measure>;

  std::size_t place(std::size_t measure, std::vector<std::optional<std::size_t>>& rounds);
  std::size_t plan_terms(Round& round);
  void find_terms(Job& job, std::size_t worker);
  std::size_t plan_sums(Round& round);
  void add_up(Job& job) const;
  double value_of(const Aggregate& aggregate) const;
  void finish(const Round& round);

  const Settings& settings_;
  const Rulebook& rulebook_;
  Life* life_;
  const GridView& grid_;
  std::vector<Round> rounds_;
  std::vector<Runner> runners_;
  std::vector<CellRunner> cell_runners_;
  std::vector<double> globals_;
  std::vector<double> values_;
  List<Job> jobs_;
  HugeVector<double> terms_;
  std::uint64_t cell_operations_ = 0;
};

}  // namespace loam
