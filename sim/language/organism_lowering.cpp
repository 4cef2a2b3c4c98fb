// An organism's group is a search, and each aggregate a reduction over the pairs that it finds.

#include <algorithm>
#include <utility>

#include "core/bitmap.hpp"
#include "sim/language/lowering.hpp"

namespace loam::language {
namespace {

class OrganismLowering final : public Lowering {
 public:
  using Lowering::Lowering;

 private:
  struct Group {
    SpeciesSet species;
    Id squared_reach;
    Id filter;
  };

  // Why a visit was made.
  struct Search {
    Id squared_reach;
    Id guard;
  };

  Id theirs(std::uint32_t variable) { return graph_.variable(Dataflow::of_member, variable); }
  Id before_stage(std::uint32_t variable) override { return graph_.variable(Dataflow::of_row, variable); }

  Id draw(Id key) override {
    const Id own_draw = op(Op::draw, key, own(variables::id));
    return is_in_generator_ ? op(Op::draw, own_draw, theirs(variables::id)) : own_draw;
  }

  Id visited_member() override {
    return graph_.add({.code = Code::member, .level = Dataflow::of_pair, .known = Known::finite});
  }

  void set_group(std::uint32_t local, const Term& it) override {
    const Group members = group(it);
    groups_[local] = either_group(guard(), members, groups_[local].value_or(members));
  }

  Id of(Id member, std::uint32_t variable) override {
    if (graph_[member].code == Code::member) return theirs(variable);
    return graph_.add({.code = Code::fetch,
                       .index = theirs(variable),
                       .arguments = {member},
                       .level = Dataflow::of_row,
                       .known = Known::finite});
  }

  Id offset_of_pair(std::uint32_t which) {
    return graph_.add(
        {.code = Code::offsets, .index = which, .level = Dataflow::of_pair, .known = Known::finite});
  }

  Id where(Id member, Term::Kind kind) override {
    const bool is_of_pair = graph_[member].code == Code::member;
    const auto along = [&](std::uint32_t axis, double side) {
      if (is_of_pair) return offset_of_pair(axis - variables::x);
      const Id offset = op(Op::subtract, of(member, axis), own(axis));
      return program_.geometry.wraps ? op(Op::shortest, offset, graph_.constant(side)) : offset;
    };
    const Id dx = along(variables::x, program_.geometry.width);
    const Id dy = along(variables::y, program_.geometry.height);
    if (kind == Term::Kind::bearing) return op(Op::bearing, dx, dy, own(variables::heading));
    if (kind != Term::Kind::distance) return kind == Term::Kind::dx ? dx : dy;
    if (is_of_pair) return op(Op::root, offset_of_pair(2));
    const Id across = op(Op::square, dx);
    return op(Op::root, op(Op::add, across, op(Op::square, dy)));
  }

  Group group(const Term& it) {
    const std::vector<Term>& parts = it.arguments;
    if (it.kind == Term::Kind::local) return *groups_[it.index];
    if (it.kind == Term::Kind::near) return {it.type.species, op(Op::squared_reach, value(parts[0])), one};
    if (it.kind == Term::Kind::conditional) {
      const Id test = holds(parts[0]);
      const Group yes = only_if(test, [&] { return group(parts[1]); });
      return either_group(test, yes, only_if(graph_.negation(test), [&] { return group(parts[2]); }));
    }
    Group members = group(parts[0]);
    members.filter = op(Op::both, members.filter, for_each_of(members, [&] { return holds(parts[1]); }));
    return members;
  }

  Group either_group(Id test, const Group& yes, const Group& no) {
    if (test == one) return yes;
    const auto filter_of = [&](const Group& it) {
      Id is_listed = it.species == (yes.species | no.species) ? one : zero;
      for_each_bit(it.species, [&](int species) {
        is_listed =
            op(Op::either, is_listed, op(Op::equal, theirs(variables::species), graph_.constant(species)));
      });
      return op(Op::both, it.filter, is_listed);
    };
    const Id filter = filter_of(yes);
    return {yes.species | no.species, op(Op::select, test, yes.squared_reach, no.squared_reach),
            op(Op::select, test, filter, filter_of(no))};
  }

  // The row fails if the term does for any member.
  Id for_each_of(const Group& members, auto term) {
    std::vector<Id> guards = std::exchange(guards_, {one});
    const Id fails = std::exchange(fails_, zero);
    is_in_generator_ = true;
    const Id result = term();
    is_in_generator_ = false;
    guards_ = std::move(guards);
    const Id term_fails = std::exchange(fails_, fails);
    if ((graph_[term_fails].level & Dataflow::of_member) != 0) {
      fail_if(graph_.truth(total_of(members, term_fails)));
    } else if (term_fails != zero) {
      fail_if(op(Op::both, term_fails, graph_.truth(total_of(members, one))));
    }
    return result;
  }

  // It joins an earlier visit, if that covers its rows and it needs no result of that one or a later.
  Id reduce(Code code, const Group& members, Dataflow::Arguments arguments) {
    std::uint32_t ordinal = 0;
    for (const Id argument : arguments) ordinal = std::max(ordinal, graph_[argument].visits_before);
    const auto suits = [&](std::size_t i) {
      return graph_.visits[first_visit_ + i].species == members.species &&
             searches_[i].squared_reach == members.squared_reach &&
             std::ranges::find(guards_, searches_[i].guard) != guards_.end();
    };
    while (ordinal < searches_.size() && !suits(ordinal)) ++ordinal;
    if (ordinal == searches_.size()) {
      searches_.push_back({members.squared_reach, guard()});
      graph_.visits.push_back(
          {members.species, op(Op::select, guard(), members.squared_reach, graph_.constant(-1))});
    }
    return graph_.add({.code = code,
                       .index = static_cast<std::uint32_t>(first_visit_ + ordinal),
                       .arguments = arguments,
                       .level = Dataflow::of_row,
                       .visits_before = ordinal + 1});
  }

  Id total_of(const Group& members, Id term) {
    const bool is_count = graph_[term].known == Known::truth;
    Id kept = is_count ? op(Op::both, members.filter, term) : op(Op::select, members.filter, term, zero);
    if (kept == one) return reduce(Code::size, members, {});
    if ((graph_[kept].level & Dataflow::of_member) == 0)
      kept = graph_.add(
          {.code = Code::operation, .op = Op::copy, .arguments = {kept}, .level = Dataflow::of_pair});
    return is_count ? reduce(Code::count, members, {kept})
                    : reduce(Code::sum, members, {kept, members.filter});
  }

  Id aggregate(const Term& it) override {
    const Group members = group(it.arguments[0]);
    const Term& element = it.arguments[1];
    switch (it.reduction) {
      case Reduction::count: return total_of(members, one);
      case Reduction::any:
        return graph_.truth(total_of(members, for_each_of(members, [&] { return holds(element); })));
      case Reduction::all:
        return graph_.negation(
            total_of(members, graph_.negation(for_each_of(members, [&] { return holds(element); }))));
      case Reduction::nearest:
        return reduce(Code::pick, members, {offset_of_pair(2), members.filter, value(element)});
      case Reduction::choice: return reduce(Code::pick, members, {zero, members.filter, value(element)});
      default: break;
    }
    // A term that is not finite shows in the result, and so does the least or the most of nobody.
    const Id term = for_each_of(members, [&] { return value(element); });
    const bool is_extreme = it.reduction == Reduction::minimum || it.reduction == Reduction::maximum;
    const Code extreme = it.reduction == Reduction::minimum ? Code::minimum : Code::maximum;
    Id result = is_extreme ? reduce(extreme, members, {term, members.filter}) : total_of(members, term);
    if (it.reduction == Reduction::mean) result = op(Op::divide, result, total_of(members, one));
    fail_if(op(Op::is_not_finite, result));
    return result;
  }

  std::size_t first_visit_ = graph_.visits.size();
  std::vector<Search> searches_;
  std::vector<std::optional<Group>> groups_{program_.locals};
  bool is_in_generator_ = false;
};

}  // namespace

Lowered lower_for_organisms(const Program& program, Dataflow& graph) {
  const std::size_t first_visit = graph.visits.size();
  return {OrganismLowering(program, graph).outputs(), first_visit, graph.visits.size()};
}

}  // namespace loam::language
