// A cell's group is written out, a neighbor at a time. Each neighbor's layer is an input of its own, which
// the caller finds by shifting a pointer.

#include <cmath>

#include "sim/language/lowering.hpp"
#include "sim/language/neighbors.hpp"

namespace loam::language {
namespace {

class CellLowering final : public Lowering {
 public:
  CellLowering(const Program& program, Dataflow& graph, bool is_at_edge)
      : Lowering(program, graph), is_at_edge_(is_at_edge), groups_(program.locals) {}

 private:
  using Group = std::vector<Id>;  // For each of the first neighbors, whether it is a member.

  Id input(std::uint32_t layer, std::size_t neighbor) {
    if (layer == layers::inside && !is_at_edge_) return one;
    return graph_.add({.code = Code::load,
                       .index = CellInput{layer, neighbor}.variable(),
                       .level = Dataflow::of_row,
                       .known = layer == layers::inside ? Known::truth : Known::finite});
  }

  Id before_stage(std::uint32_t layer) override { return input(layer, neighbors.size() - 1); }
  Id visited_member() override { return visited_; }

  Id draw(Id key) override {
    return graph_.add({.code = Code::cell_draw,
                       .arguments = {visited_ == zero ? key : op(Op::draw, key, visited_)},
                       .level = Dataflow::of_row,
                       .known = Known::finite});
  }

  Id look_up(Id member, auto value_of_neighbor) {
    if (member != zero && graph_[member].code == Code::constant)
      return value_of_neighbor(neighbor_of(graph_[member].number));
    Id found = zero;
    for (std::size_t i = 0; i < count_around(program_.reach); ++i) {
      const Id is_it = op(Op::equal, member, graph_.constant(member_of(i)));
      found = op(Op::select, is_it, value_of_neighbor(i), found);
    }
    return found;
  }

  Id of(Id member, std::uint32_t layer) override {
    return look_up(member, [&](std::size_t i) { return input(layer, i); });
  }

  Id where(Id member, Term::Kind kind) override {
    return look_up(member, [&](std::size_t i) {
      if (kind == Term::Kind::distance) return graph_.constant(std::sqrt(squared_distance(i)));
      return graph_.constant(kind == Term::Kind::dx ? neighbors[i].dx : neighbors[i].dy);
    });
  }

  // Otherwise a neutral value.
  Id if_member(const Group& members, std::size_t neighbor, auto term, Id neutral = zero) {
    if (members[neighbor] == zero) return neutral;
    visited_ = graph_.constant(member_of(neighbor));
    const Id result = only_if(members[neighbor], term);
    visited_ = zero;
    if (neutral == zero && graph_[result].known == Known::truth)
      return op(Op::both, members[neighbor], result);
    return op(Op::select, members[neighbor], result, neutral);
  }

  Group either_group(Id test, Group yes, Group no) {
    yes.resize(std::max(yes.size(), no.size()), zero);
    no.resize(yes.size(), zero);
    for (std::size_t i = 0; i < yes.size(); ++i) yes[i] = op(Op::select, test, yes[i], no[i]);
    return yes;
  }

  void set_group(std::uint32_t local, const Term& it) override {
    const Group members = group(it);
    const bool replaces = guard() == one || groups_[local].empty();
    groups_[local] = replaces ? members : either_group(guard(), members, groups_[local]);
  }

  Group group(const Term& it) {
    const std::vector<Term>& parts = it.arguments;
    if (it.kind == Term::Kind::local) return groups_[it.index];
    if (it.kind == Term::Kind::conditional) {
      const Id test = holds(parts[0]);
      const Group yes = only_if(test, [&] { return group(parts[1]); });
      return either_group(test, yes, only_if(graph_.negation(test), [&] { return group(parts[2]); }));
    }
    const bool is_whole = it.kind == Term::Kind::around;
    Group members = is_whole ? Group(it.index) : group(parts[0]);
    for (std::size_t i = 0; i < members.size(); ++i)
      members[i] =
          is_whole ? input(layers::inside, i) : if_member(members, i, [&] { return holds(parts[1]); });
    return members;
  }

  Id sum_of(const Group& members, auto term) {
    return symmetric_sum(
        members.size(), zero, [&](std::size_t i) { return if_member(members, i, term); },
        [&](Id a, Id b) { return op(Op::single, op(Op::add, a, b)); });
  }

  Id count_of(const Group& members) {
    return sum_of(members, [] { return one; });
  }

  Id fold(Op which, const Group& members, auto term, Id neutral) {
    Id result = neutral;
    for (std::size_t i = 0; i < members.size(); ++i)
      result = op(which, result, if_member(members, i, term, neutral));
    return result;
  }

  Group nearest_of(Group members) {
    const auto squared = [&] {
      return graph_.constant(squared_distance(neighbor_of(graph_[visited_].number)));
    };
    const Id least = fold(Op::minimum, members, squared, graph_.constant(HUGE_VAL));
    for (std::size_t i = 0; i < members.size(); ++i)
      members[i] = if_member(members, i, [&] { return op(Op::equal, squared(), least); });
    return members;
  }

  // The last member before which no more have come than the draw's share of all.
  Id pick(const Group& members, Id own_draw) {
    const Id share = op(Op::multiply, own_draw, count_of(members));
    Id picked = zero;
    Id before = zero;
    for (std::size_t i = 0; i < members.size(); ++i) {
      const Id is_next = op(Op::both, members[i], op(Op::less_equal, before, share));
      picked = op(Op::select, is_next, graph_.constant(member_of(i)), picked);
      before = op(Op::add, before, members[i]);
    }
    return picked;
  }

  Id aggregate(const Term& it) override {
    const Group members = group(it.arguments[0]);
    const auto term = [&] { return value(it.arguments[1]); };
    const auto truth = [&] { return holds(it.arguments[1]); };
    switch (it.reduction) {
      case Reduction::count: return count_of(members);
      case Reduction::sum: return sum_of(members, term);
      case Reduction::any: return fold(Op::either, members, truth, zero);
      case Reduction::all: return fold(Op::both, members, truth, one);
      case Reduction::nearest: return pick(nearest_of(members), term());
      case Reduction::choice: return pick(members, term());
      default: break;
    }
    const Id count = count_of(members);
    fail_if(graph_.negation(count));
    if (it.reduction == Reduction::mean) return op(Op::divide, sum_of(members, term), count);
    const bool is_least = it.reduction == Reduction::minimum;
    return fold(is_least ? Op::minimum : Op::maximum, members, term,
                graph_.constant(is_least ? HUGE_VAL : -HUGE_VAL));
  }

  bool is_at_edge_;
  std::vector<Group> groups_;
  Id visited_ = zero;  // The member that a generator is at.
};

}  // namespace

Lowered lower_for_cells(const Program& program, Dataflow& graph, bool is_at_edge) {
  std::vector<Dataflow::Id> outputs = CellLowering(program, graph, is_at_edge).outputs();
  outputs.push_back(restlessness_of(outputs, graph));
  return {std::move(outputs), 0, 0};
}

}  // namespace loam::language
