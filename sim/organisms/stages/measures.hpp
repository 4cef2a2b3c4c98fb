#pragma once

#include <optional>
#include <vector>

#include "jobs/task_graph.hpp"
#include "sim/language/order_free_sum.hpp"
#include "sim/organisms/life.hpp"
#include "sim/organisms/stages/runner.hpp"

namespace loam {

// Computes measures from the state between two ticks. An aggregate takes two passes over its species: one for
// the terms and their range, and one for their sum.
class Measures {
 public:
  // Of all measures, or of those that stages read. The layers may be null.
  Measures(const Settings& settings, const Rulebook& rulebook, Life* life, const Terrain* terrain,
           KernelChoice choice, std::size_t workers, bool only_for_stages);

  // `tick` says which has ended last.
  jobs::TaskGraph::Node add_phases(jobs::TaskGraph& graph, jobs::TaskGraph::Node last,
                                   std::function<std::uint64_t()> tick);

  // No number for one that has no value, or is not computed.
  const std::vector<double>& values() const { return values_; }

  std::uint64_t held_bytes() const;

 private:
  // Of the terms of one block, or of all.
  struct Range {
    std::uint64_t count = 0;
    std::uint64_t truths = 0;
    double least = std::numeric_limits<double>::infinity();
    double most = -std::numeric_limits<double>::infinity();
    bool has_failed = false;
  };

  struct Aggregate {
    const language::MeasureProgram::Aggregate& source;
    language::Bytecode bytecode;
    std::size_t first_job = 0;
    std::size_t end_job = 0;
    Range range;
  };

  struct alignas(64) Job {
    Aggregate* aggregate;
    SpeciesBlock block;
    std::size_t first_term;
    Range range;
    std::optional<language::OrderFreeSum> sum;
  };

  struct Measure {
    std::size_t number;
    std::vector<Aggregate> aggregates;
  };

  // Measures that read only those of earlier rounds.
  using Round = std::vector<Measure>;

  std::size_t place(std::size_t measure, std::vector<std::optional<std::size_t>>& rounds);
  std::size_t plan_terms(Round& round);
  void find_terms(Job& job, Runner& runner);
  std::size_t plan_sums(Round& round);
  void add_up(Job& job) const;
  double value_of(const Aggregate& aggregate) const;
  void finish(const Round& round);

  const Settings& settings_;
  const Rulebook& rulebook_;
  Life* life_;
  const Terrain* terrain_;
  std::vector<Round> rounds_;
  std::vector<Runner> runners_;
  std::vector<double> globals_;
  std::vector<double> values_;
  List<Job> jobs_;
  HugeVector<double> terms_;
};

}  // namespace loam
