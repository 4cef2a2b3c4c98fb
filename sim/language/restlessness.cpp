// Whether a cell must run again although its neighborhood is as it was. This is taint tracking: draws, the
// clock and reads of far cells are the sources, and a value is clean where no source could change it.

#include "sim/language/dataflow.hpp"

namespace loam::language {
namespace {

class Taint {
 public:
  using Id = Dataflow::Id;

  explicit Taint(Dataflow& graph) : graph_(graph) {
    const std::size_t count = graph.size();
    for (Id id = 0; id < count; ++id)
      tells_zeros_apart_ = tells_zeros_apart_ || graph[id].op == Op::arctangent;
    for (Id id = 0; id < count; ++id) taints_.push_back(taint_of(graph[id]));
  }

  Id of_any(std::span<const Id> values) {
    Id any = Dataflow::zero;
    for (const Id it : values) any = either(any, taints_[it]);
    return any;
  }

 private:
  Id either(Id a, Id b) { return graph_.operation(Op::either, a, b); }
  Id both(Id a, Id b) { return graph_.operation(Op::both, a, b); }

  // The node is a copy, since the graph grows.
  Id taint_of(Dataflow::Node node) {
    if (node.code == Code::cell_draw || node.code == Code::grid_at) return Dataflow::one;
    if (node.code == Code::global)
      return node.index == globals::tick || node.index == globals::time ? Dataflow::one : Dataflow::zero;
    if (node.code != Code::operation) return Dataflow::zero;
    const Id any = of_any(node.arguments);
    if (any == Dataflow::zero) return any;

    const auto [a, b, c, unused] = node.arguments;
    if (node.op == Op::select) {
      const Id differ = tells_zeros_apart_ ? Dataflow::one : graph_.operation(Op::unequal, b, c);
      return graph_.operation(Op::select, taints_[a], either(differ, either(taints_[b], taints_[c])),
                              graph_.operation(Op::select, a, taints_[b], taints_[c]));
    }
    if (node.op == Op::both || node.op == Op::either) {
      const auto leaves_open = [&](Id it) {
        return either(taints_[it], node.op == Op::both ? it : graph_.negation(it));
      };
      const Id by_first = both(taints_[a], leaves_open(b));
      return either(by_first, both(taints_[b], leaves_open(a)));
    }
    if ((node.op == Op::chance || node.op == Op::less) && graph_[a].code == Code::cell_draw) {
      const Id is_possible = graph_.operation(Op::greater, b, Dataflow::zero);
      return either(taints_[b], both(is_possible, graph_.operation(Op::less, b, Dataflow::one)));
    }
    return any;
  }

  Dataflow& graph_;
  bool tells_zeros_apart_ = false;
  std::vector<Id> taints_;  // For each node.
};

}  // namespace

Dataflow::Id restlessness_of(std::span<const Dataflow::Id> outputs, Dataflow& graph) {
  return Taint(graph).of_any(outputs);
}

}  // namespace loam::language
