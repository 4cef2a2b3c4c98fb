// Programs as one graph of pure values, in which each is computed once (global value numbering), and only as
// often as what it depends on changes: for the world, a member, a row, or a pair of the two.

#pragma once

#include <map>
#include <optional>
#include <tuple>

#include "sim/language/bytecode.hpp"

namespace loam::language {

class Dataflow {
 public:
  using Id = std::uint32_t;  // A node's arguments come before it.
  using Arguments = std::array<Id, 4>;
  static constexpr Id zero = 0;
  static constexpr Id one = 1;

  enum Level : std::uint8_t { of_world = 0, of_row = 1, of_member = 2, of_pair = of_row | of_member };

  struct Node {
    Code code;
    Op op{};
    std::uint32_t index =
        0;  // A global, an offset's target, a reduction's visit, a fetched node or a variable.
    Arguments arguments{};
    double number = 0;
    Level level = of_world;
    Known known = Known::any;
    std::uint32_t visits_before = 0;  // Those of its program that must be over.

    bool is_variable() const { return code == Code::load; }
    bool is_reduction() const { return code >= Code::size; }
  };

  // One search for neighbors, which all reductions over them share.
  struct Visit {
    SpeciesSet species;
    Id squared_reach;  // Negative for the rows that skip it.
  };

  Dataflow() {
    constant(0);
    constant(1);
  }

  const Node& operator[](Id id) const { return nodes_[id]; }
  std::size_t size() const { return nodes_.size(); }

  // Finds or adds it. What it depends on is added to its level and visits.
  Id add(Node node);
  Id constant(double number);
  Id variable(Level whose, std::uint32_t index);
  Id operation(Op op, Id a, Id b = zero, Id c = zero);
  Id truth(Id it) { return nodes_[it].known == Known::truth ? it : operation(Op::unequal, it, zero); }
  Id negation(Id it) { return operation(Op::equal, it, zero); }

  // What the same expression of a row's own values is for a member, if the graph has it. Otherwise zero.
  std::vector<Id> twins_among_members() const;

  std::vector<Visit> visits;

 private:
  using Key = std::tuple<Code, Op, std::uint32_t, Arguments, std::uint64_t, bool>;

  static Key key_of(const Node& it);
  std::optional<Id> simplified(Op op, Id a, Id b, Id c);
  std::optional<Id> without_root(Op comparison, Id a, Id b);
  std::optional<Id> as_a_choice(Op op, std::array<Id, 3> arguments);

  std::vector<Node> nodes_;
  std::map<Key, Id> numbers_;
};

// A program in the graph.
struct Lowered {
  std::vector<Dataflow::Id> outputs;  // Then whether the row would fail.
  std::size_t first_visit, end_visit;
};

Lowered lower_for_organisms(const Program& program, Dataflow& graph);
// It has one more output, which is the next. Only at an edge may a neighbor be outside the world.
Lowered lower_for_cells(const Program& program, Dataflow& graph, bool is_at_edge);
// Whether another draw, another tick or a change in a far cell could change any of these.
Dataflow::Id restlessness_of(std::span<const Dataflow::Id> outputs, Dataflow& graph);

}  // namespace loam::language
